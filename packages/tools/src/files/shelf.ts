// Where a model and its programs find the files of the skill, of its plugin and of the skills that
// it has brought in.

import { join, posix, relative } from "node:path";
import { isWithin } from "@skapi/host/paths";
import { withinPlugin } from "@skapi/skill/needs/placeholders";
import { isPluginsFile, pathInPlugin } from "@skapi/skill/plugin";
import type { Frame } from "../call.ts";
import { allowedSiblings, broughtIn, noSuchSibling, siblingFrame } from "../siblings.ts";

export const SHELVES = { own: "/skill", siblings: "/skills", plugins: "/plugins" } as const;

/** A file, and the frame of the skill that has it. */
export interface Shelved {
  frame: Frame;
  name: string;
}

export function folderPath({ skill, isBroughtIn }: Frame): string {
  return isBroughtIn ? `${SHELVES.siblings}/${skill.view.name}` : SHELVES.own;
}

/** Its plugin's folder, or without one its own. */
export function rootPath(frame: Frame): string {
  const { plugin } = frame.skill;
  return plugin ? `${SHELVES.plugins}/${plugin.name}` : folderPath(frame);
}

function pathFromRoot(frame: Frame, name: string): string {
  return posix.join(rootPath(frame), pathInPlugin(frame.skill, name));
}

export function pathOfFile(frame: Frame, name: string): string {
  return isPluginsFile(name) ? pathFromRoot(frame, name) : posix.join(folderPath(frame), name);
}

/** As the skill's own model is to write it: in short, if it is in the skill's own folder. */
export function shortPath(frame: Frame, name: string): string {
  return frame.isBroughtIn || isPluginsFile(name) ? pathOfFile(frame, name) : name;
}

/** By path. In a plugin, a skill's own files have two. The called skill's copy of a shared one wins. */
export function shelfOf(host: Frame, namesOf: (frame: Frame) => string[]): Map<string, Shelved> {
  const shelf = new Map<string, Shelved>();
  for (const frame of [host, ...broughtIn(host)]) {
    for (const name of namesOf(frame))
      for (const path of [pathOfFile(frame, name), pathFromRoot(frame, name)])
        if (!shelf.has(path)) shelf.set(path, { frame, name });
  }
  return shelf;
}

/** Instructions name a plugin's files by a variable, or by steps up from their own folder. */
export function spelledOut(host: Frame, path: string): string {
  const inPlugin = host.skill.plugin && withinPlugin(path);
  if (inPlugin) return posix.join(rootPath(host), inPlugin);
  if (!path.includes("..")) return path;
  const frame = [host, ...broughtIn(host)].find((one) => path.startsWith(`${folderPath(one)}/`));
  const name = frame?.skill.plugin && posix.normalize(path.slice(folderPath(frame).length + 1));
  return name ? pathOfFile(frame, name) : path;
}

/** The error for a path that lies in a skill which has not been brought in, if it does. */
export function notBroughtIn(host: Frame, path: string): Error | undefined {
  const { call, skill } = host;
  const isIn = (frame: Frame): boolean =>
    [folderPath(frame), pathFromRoot(frame, ".")].some((folder) => isWithin(folder, path));
  const allowed = allowedSiblings(host).find((one) => isIn(siblingFrame(host, one)));
  if (allowed !== undefined) {
    const advice = `First bring in ${allowed.view.name} with the Skill tool.`;
    return call.ran.has(allowed) ? undefined : new Error(advice);
  }
  if (path.startsWith(`${SHELVES.siblings}/`)) return noSuchSibling(host, path.split("/")[2]!);
  if (!skill.plugin || !isWithin(rootPath(host), path) || isIn(host)) return undefined;
  const real = join(skill.plugin.root, relative(rootPath(host), path));
  const other = call.binding.served.values().find(({ folder }) => folder && isWithin(folder, real));
  return other && noSuchSibling(host, other.view.name);
}
