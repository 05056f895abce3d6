// The skills' files, as the file tools give them.

import { isWithin } from "@skapi/host/paths";
import { readFromSnapshot } from "@skapi/skill/loader/folder";
import type { Frame } from "../call.ts";
import { broughtIn } from "../siblings.ts";
import { isForeign, isSourceKept, listedReferences } from "./authority.ts";
import { usageOf } from "./script-usage.ts";
import { folderPath, notBroughtIn, rootPath, type Shelved, SHELVES, shelfOf } from "./shelf.ts";

const INSTRUCTIONS = "SKILL.md";

/** Each use of a tool has a frame of its own, and a search reads many files with it. */
const shelves = new WeakMap<Frame, Map<string, Shelved>>();

/** For a model whose system prompt they are not. */
function showsInstructions({ isBroughtIn, actor, subagentDepth = 0 }: Frame): boolean {
  return isBroughtIn === true || (actor === "model" && subagentDepth > 0);
}

/** A model gets only the references, never the handler's source. */
function namesFor(frame: Frame): string[] {
  if (showsInstructions(frame)) return [INSTRUCTIONS, ...listedReferences(frame)];
  if (frame.actor === "model") return listedReferences(frame);
  return [...frame.skill.files.keys()].filter((name) => !isForeign(frame, name));
}

function shelfFor(frame: Frame): Map<string, Shelved> {
  if (!shelves.has(frame)) shelves.set(frame, shelfOf(frame, namesFor));
  return shelves.get(frame)!;
}

export function ownFiles(frame: Frame): string[] {
  return [...shelfFor(frame).keys()];
}

/** What instructions may mean by a relative path: the skill's file, a sibling's, or the plugin's. */
export function ownPathsOf(host: Frame, name: string): string[] {
  const frames = [host, ...broughtIn(host).toReversed()];
  const tops = new Set([...frames.map(folderPath), rootPath(host)]);
  const files = ownFiles(host);
  const paths = [...tops].map((top) => `${top}/${name}`);
  return paths.filter((path) => files.some((file) => isWithin(path, file)));
}

/** The likeliest of those. */
export function ownPathOf(host: Frame, name: string): string {
  return ownPathsOf(host, name)[0] ?? `${folderPath(host)}/${name}`;
}

/** Throws if the path lies in a skill that has not been brought in. */
export function ownFilesUnder(frame: Frame, path: string): [full: string, inner: string][] {
  const paths = ownFiles(frame).filter((one) => isWithin(path, one));
  const absent = paths.length === 0 ? notBroughtIn(frame, path) : undefined;
  if (absent) throw absent;
  // Some authors take `{baseDir}` for the plugin's folder.
  const inPlugin = rootPath(frame) + path.slice(SHELVES.own.length);
  if (paths.length === 0 && isWithin(SHELVES.own, path) && shelfFor(frame).has(inPlugin))
    throw new Error(`There is no ${path}. The plugin has ${inPlugin}.`);
  return paths.map((one) => [one, one.slice(path.length + 1)]);
}

/** One of those that `ownFilesUnder` lists. */
export function ownFile(host: Frame, path: string): Buffer {
  const { frame, name } = shelfFor(host).get(path)!;
  const { skill } = frame;
  // The guard does not know the front matter.
  if (showsInstructions(frame) && name === INSTRUCTIONS) return Buffer.from(skill.body);
  const content = Buffer.from(readFromSnapshot(skill.folder ?? "", skill, name));
  if (!isSourceKept(frame, name)) {
    frame.call.binding.guard.noteShown({ skill: skill.view.name, source: name });
    return content;
  }
  return Buffer.from(
    usageOf(content.toString(), skill.scripts.get(name)?.startsWith("python") === true),
  );
}
