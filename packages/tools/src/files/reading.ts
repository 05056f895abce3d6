// The tools that read files. A model's and a handler's are the same.

import { statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { resultLength } from "@skapi/agent/conversation";
import { unlessThrown } from "@skapi/protocol/result";
import { readFromSnapshot } from "@skapi/skill/loader/folder";
import type { Frame } from "../call.ts";
import type { Permit, Tool } from "../gate.ts";
import { checkSize, readPlainFile } from "./disk.ts";
import { fileVerdict, isReserved, isSourceKept, listedReferences } from "./authority.ts";
import type { SearchQuery } from "./finder.ts";
import { decidePath, MOUNTS, nothingAt, onDisk, type PathInput, type Placed } from "./places.ts";
import { usageOf } from "./script-usage.ts";
import { search } from "./search.ts";

const MAX_LISTED_FILES = 100_000;
/** Room for the line that says how to go on. */
export const FOOTER_LENGTH = 200;

export type FilePermit<More = unknown> = Permit<PathInput & More, Placed>;

export function statOf(path: string): ReturnType<typeof statSync> {
  return unlessThrown(() => statSync(path));
}

/** A program may be changing the workspace. */
export function hasWorkspace({ call }: Frame): boolean {
  return call.binding.workspace !== undefined;
}

export function realFile({ call, actor }: Frame, { place }: Placed): string {
  const { workspace } = call.binding;
  if (
    actor === "model" &&
    place.area === "workspace" &&
    workspace?.unsent?.files.includes(place.name)
  )
    throw new Error(
      `The caller has ${place.shown}, and held it back. It cannot be read or changed.`,
    );
  return onDisk(workspace, place);
}

/** Of the skill's own files a model gets only the references, never the handler's source. */
function ownFiles(frame: Frame): string[] {
  const { files, folder = "" } = frame.skill;
  if (frame.actor === "model") return listedReferences(frame);
  return [...files.keys()].filter((name) => !isReserved(frame, join(folder, name)));
}

function ownFilesUnder(frame: Frame, folder: string): [full: string, inner: string][] {
  const prefix = folder === "" ? "" : `${folder}/`;
  const names = ownFiles(frame).filter((name) => `${name}/`.startsWith(prefix));
  return names.map((name) => [name, name.slice(prefix.length)]);
}

function ownFile(frame: Frame, name: string): Buffer {
  const { skill } = frame;
  const content = Buffer.from(readFromSnapshot(skill.folder ?? "", skill, name));
  if (!isSourceKept(frame, name)) {
    frame.call.binding.guard.noteShown(skill.view.name, name);
    return content;
  }
  return Buffer.from(
    usageOf(content.toString(), skill.scripts.get(name)?.startsWith("python") === true),
  );
}

export async function bytesOf(permit: FilePermit): Promise<Buffer> {
  const { frame, decision, input } = permit;
  const { area, name, shown } = decision.place;
  const isMounted = input.start === "workspace";
  if (area === "skill") {
    if (!ownFiles(frame).includes(name))
      throw nothingAt(`file ${shown}`, isMounted ? ` Glob lists what is in ${MOUNTS.skill}.` : "");
    const content = await frame.call.transfer(async () => ownFile(frame, name));
    checkSize(frame, content.length, shown);
    return content;
  }
  const path = realFile(frame, decision);
  if (statOf(path) !== undefined)
    return frame.call.transfer(() => readPlainFile(permit, path, shown));
  if (!isMounted) throw nothingAt(`file ${shown}`, "");
  const isReference = listedReferences(frame).includes(name);
  throw isReference
    ? nothingAt(`${shown} in the workspace`, ` The skill has ${MOUNTS.skill}/${name}.`)
    : nothingAt(shown);
}

const READING = {
  decide: (frame: Frame, input: PathInput) => decidePath(frame, "read", input),
  isOrdered: hasWorkspace,
};

export interface ReadFile {
  bytes: Buffer;
  shown: string;
  /** It is one of the skill's. */
  isOwn: boolean;
}

export const READ: Tool<PathInput, Placed, ReadFile> = {
  ...READING,
  flows: () => ({ path: "stays", start: "stays" }),
  async run(permit) {
    const { area, shown } = permit.decision.place;
    return { bytes: await bytesOf(permit), shown, isOwn: area === "skill" };
  },
};

/** The plain files under a folder, relative to it, less those that the skill could not read. */
export const LIST: Tool<PathInput, Placed, string[]> = {
  ...READING,
  flows: () => ({ path: "stays", start: "stays" }),
  async run({ frame, decision }) {
    const { area, name, shown } = decision.place;
    if (area === "skill")
      return ownFilesUnder(frame, name)
        .flatMap(([, inner]) => inner || [])
        .sort();
    const [top, names]: [string, string[]] = [realFile(frame, decision), []];
    async function visit(folder: string): Promise<void> {
      frame.call.signal.throwIfAborted();
      for (const entry of await readdir(folder, { withFileTypes: true })) {
        const full = join(folder, entry.name);
        if (area === "owner" && fileVerdict(frame, "read", full).verdict === "halt") continue;
        if (entry.isDirectory()) await visit(full);
        else if (entry.isFile() && names.push(relative(top, full)) > MAX_LISTED_FILES)
          throw new Error(`${shown} has more than ${MAX_LISTED_FILES} files.`);
      }
    }
    await visit(top);
    return names.sort();
  },
};

export const SEARCH: Tool<PathInput & Pick<SearchQuery, "glob" | "grep">, Placed, string> = {
  ...READING,
  flows: () => ({ path: "stays", start: "stays", glob: "stays", grep: "stays" }),
  async run({ frame, decision, input: { glob, grep } }) {
    const { area, name, shown } = decision.place;
    // A search would not stop at skapi's home, nor at another skill's folder.
    if (area === "owner")
      throw new Error("Only the workspace and the skill's files can be searched.");
    const within =
      area === "skill"
        ? new Map(
            ownFilesUnder(frame, name).map(([full, inner]) => [
              inner,
              grep ? ownFile(frame, full) : new Uint8Array(),
            ]),
          )
        : realFile(frame, decision);
    if (typeof within === "string" && statOf(within) === undefined) throw nothingAt(shown);
    const maxLength = resultLength(frame.call.binding.config, frame.skill) - FOOTER_LENGTH;
    return search(
      { glob, grep, within, prefix: shown === "." ? "" : shown, maxLength },
      frame.call.signal,
    );
  },
};
