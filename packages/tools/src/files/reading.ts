// The tools that read files. A model's and a handler's are the same.

import { readdirSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { unlessThrown } from "@skapi/protocol/result";
import type { Frame } from "../call.ts";
import type { Permit, Tool } from "../gate.ts";
import { checkSize, readPlainFile } from "./disk.ts";
import { fileVerdict, isRelative, listedReferences } from "./authority.ts";
import { firstDifference, nearestAmong, nearestPath } from "./lookalikes.ts";
import {
  decidePath,
  MOUNTS,
  nothingAt,
  onDisk,
  type PathInput,
  type Place,
  type Placed,
} from "./places.ts";
import { ownFile, ownFiles, ownFilesUnder, ownPathOf, ownPathsOf } from "./own-files.ts";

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

function fileOf({ call }: Frame, place: Place): string {
  return onDisk(call.binding.workspace, place, place.area === "tmp" ? call.tmp.files : undefined);
}

/** A place, and what the model is told if it is not quite the one that it wrote. */
export interface Meant {
  place: Place;
  notes: string[];
}

/** A model cannot tell some characters apart, so it means the only name that looks like its own. */
export function meantPlace(frame: Frame, place: Place): Meant {
  const { workspace } = frame.call.binding;
  if (frame.actor === "code" || place.area === "owner") return { place, notes: [] };
  const namesIn = (name: string): string[] =>
    unlessThrown(() => readdirSync(fileOf(frame, { ...place, name }))) ?? [];
  const unsent = place.area === "workspace" ? (workspace?.unsent?.files ?? []) : [];
  const held = nearestAmong(place.name, unsent);
  const name =
    place.area === "skill"
      ? nearestAmong(place.name, ownFiles(frame))
      : unlessThrown(() => statSync(fileOf(frame, place)))
        ? place.name
        : unsent.includes(held)
          ? held
          : nearestPath(place.name, namesIn);
  if (name === place.name) return { place, notes: [] };
  const shown = place.shown.replace(place.name, () => name);
  const note = `[The name is ${shown}, with ${firstDifference(name, place.name)}.]`;
  return { place: { ...place, name, shown }, notes: [note] };
}

export function realFile(frame: Frame, decision: Pick<Placed, "place">): string {
  const { workspace } = frame.call.binding;
  const { place } = meantPlace(frame, decision.place);
  if (
    frame.actor === "model" &&
    place.area === "workspace" &&
    workspace?.unsent?.files.includes(place.name)
  )
    throw new Error(
      `The caller has ${place.shown}, and held it back. It cannot be read or changed.`,
    );
  return fileOf(frame, place);
}

/** A skill names its own files by relative paths. They are meant where the workspace has no such path. */
export function placeToRead(frame: Frame, { path, start }: PathInput, typed: Place): Meant {
  const given = meantPlace(frame, typed);
  const { area, name, shown } = given.place;
  if (start !== "workspace" || area !== "workspace" || name === "" || !isRelative(path))
    return given;
  const other = decidePath(frame, "read", { path: ownPathOf(frame, name), start });
  const own = meantPlace(frame, other.place).place;
  if (ownFilesUnder(frame, own.name).length === 0) return given;
  if (statOf(realFile(frame, given)) !== undefined) {
    const note = `[This is the workspace's ${shown}. The skill's own is ${own.shown}.]`;
    return { ...given, notes: [...given.notes, note] };
  }
  frame.call.trace(frame, other);
  const others = ownPathsOf(frame, name).slice(1);
  const also = others.length > 0 ? ` There is also ${others.join(" and ")}.` : "";
  return { place: own, notes: [`[The workspace has no ${shown}. This is ${own.shown}.${also}]`] };
}

export async function bytesOf(permit: FilePermit, place = permit.decision.place): Promise<Buffer> {
  const { frame, input } = permit;
  const { area, name, shown } = place;
  const isMounted = input.start === "workspace";
  if (area === "skill") {
    if (!ownFilesUnder(frame, name).some(([full]) => full === name))
      throw nothingAt(
        `file ${shown}`,
        isMounted ? ` Glob lists what is in /${name.split("/")[1]}.` : "",
      );
    const content = await frame.call.transfer(async () => ownFile(frame, name));
    checkSize(frame, content.length, shown);
    return content;
  }
  const path = realFile(frame, { place });
  if (statOf(path) !== undefined)
    return frame.call.transfer(() => readPlainFile(permit, path, shown));
  if (!isMounted) throw nothingAt(`file ${shown}`, "");
  const isReference = listedReferences(frame).includes(name);
  throw isReference
    ? nothingAt(`${shown} in the workspace`, ` The skill has ${MOUNTS.skill}/${name}.`)
    : nothingAt(shown);
}

export const READING = {
  decide: (frame: Frame, input: PathInput) => decidePath(frame, "read", input),
  isOrdered: hasWorkspace,
};

export interface ReadFile {
  bytes: Buffer;
  shown: string;
  /** It is one of the skill's. */
  isOwn: boolean;
  notes: string[];
}

export const READ: Tool<PathInput, Placed, ReadFile> = {
  ...READING,
  flows: () => ({ path: "stays", start: "stays" }),
  async run(permit) {
    const { place, notes } = placeToRead(permit.frame, permit.input, permit.decision.place);
    const { area, shown } = place;
    return { bytes: await bytesOf(permit, place), shown, isOwn: area === "skill", notes };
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
