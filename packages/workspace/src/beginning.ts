// How a work folder stood before its skill ran, in a form that a later process can lay out again.

import { chmodSync, lstatSync } from "node:fs";
import { pace } from "@skapi/host/pace";
import type { Blobs } from "./blobs.ts";
import { modeOf, setTime, type Stamps, timeNow, timeOf } from "./content.ts";
import { foldersIn, OWNER_MAY } from "./folder.ts";
import { type Manifest, NO_FILES } from "./manifest.ts";

export interface Beginning {
  /** The same for two beginnings only if their files are. */
  name: string;
  files: Manifest;
  /** Without the top one. */
  folders: ReadonlySet<string>;
  stamps: Stamps;
  blobs: Pick<Blobs, "copyOut"> | undefined;
  /** The modification time of every folder, and of every file but the odd ones. */
  time: number;
  /** Files of a reused folder that were laid out at another time, or that an earlier call touched. */
  odd: string[];
}

export function emptyBeginning(): Beginning {
  const nothing = { files: NO_FILES, folders: new Set<string>(), odd: [] };
  return { ...nothing, name: "", stamps: new Map(), blobs: undefined, time: 0 };
}

function commonestTime(stamps: Stamps): number {
  const counts = new Map<number, number>();
  for (const { laidAt } of stamps.values())
    if (laidAt !== undefined) counts.set(laidAt, (counts.get(laidAt) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0] ?? timeNow();
}

/** For a folder that `layOut` has just brought to these files. */
export async function beginningOf(
  dir: string,
  laidOut: Pick<Beginning, "name" | "files" | "stamps" | "blobs">,
): Promise<Beginning> {
  const { files, stamps } = laidOut;
  const [time, folders] = [commonestTime(stamps), foldersIn(files)];
  folders.delete("");
  for (const folder of folders) {
    const path = `${dir}/${folder}`;
    const stats = lstatSync(path);
    if (modeOf(stats) !== OWNER_MAY.folder) chmodSync(path, OWNER_MAY.folder);
    if (timeOf(stats) !== time) setTime(path, time);
    await pace();
  }
  const odd = files
    .keys()
    .filter((path) => stamps.get(path)?.laidAt !== time)
    .toArray();
  return { ...laidOut, folders, time, odd };
}
