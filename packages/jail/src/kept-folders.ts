// The folders in which what a program writes is kept. Between programs they hold no link, so that
// neither a script nor the agent itself can be led out of them.

import { mkdirSync, realpathSync, rmdirSync, statSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pace } from "@skapi/host/pace";
import { isWithin } from "@skapi/host/paths";
import { unlessThrown } from "@skapi/protocol/result";
import type { Cell, KeptLink } from "./jail.ts";
import { removeTree, type Tidied, tidy } from "./tidy.ts";

export interface LeftBehind {
  /** The files that it made or changed, in the workspace and in `tmp`. */
  written: string[];
  writtenInTmp: string[];
  /** What it left in the workspace that is neither a plain file nor a link, and so was deleted. */
  removed: string[];
  links: KeptLink[];
  /** What has been emptied for lack of room. With the workspace, `tmp` is too. */
  emptied: "workspace" | "tmp" | undefined;
}

const NOTHING: Tidied = { bytes: 0, written: [], removed: [], links: [] };

export function keptFolders({ workspace, tmp, project }: Cell): string[] {
  return [workspace, tmp, project?.cache].flatMap((one) => one?.source ?? []);
}

/** One whose place is gone or taken is left out. No program may be running. */
export async function putLinksBack(cell: Cell): Promise<void> {
  for (const { folder, name, target } of cell.links ?? []) {
    const mount = cell[folder];
    if (mount === undefined) continue;
    // bubblewrap would follow it as it makes the place for a mount.
    const seenAt = join(mount.at, name);
    if (cell.installations.some((one) => isWithin(seenAt, one))) continue;
    const path = join(realpathSync(mount.source), name);
    if (unlessThrown(() => realpathSync(dirname(path))) === dirname(path))
      unlessThrown(() => symlinkSync(target, path));
    await pace();
  }
}

async function empty(folder: string | undefined): Promise<void> {
  if (folder === undefined) return;
  await removeTree(folder);
  mkdirSync(folder, { mode: 0o700 });
}

/**
 * An interpreter that is installed under /tmp leaves the empty place of its mount there. Gives
 * those places. The folder must hold no link.
 */
function removeMountPlaces({ tmp, installations }: Cell): string[] {
  if (tmp === undefined) return [];
  const inTmp = installations.filter((one) => isWithin(tmp.at, one));
  const places = inTmp.map((one) => relative(tmp.at, one));
  for (const place of places) {
    for (let name = place; name !== "." && name !== ""; name = dirname(name)) {
      const path = join(tmp.source, name);
      unlessThrown(() => {
        const stats = statSync(path);
        if (stats.isFile() && stats.size === 0) unlinkSync(path);
        else rmdirSync(path);
      });
    }
  }
  return places;
}

/** `wasFull` if the program was stopped for lack of room. No program may be running. */
export async function tidyAfter(
  cell: Cell,
  most: number,
  sinceMs: number,
  wasFull: boolean,
): Promise<LeftBehind> {
  const { workspace, tmp } = cell;
  let work = await tidy(workspace.source, most, sinceMs);
  const room = most - work.bytes;
  let spare = tmp && room >= 0 ? await tidy(tmp.source, room, sinceMs) : NOTHING;
  // Where /tmp alone is to blame, the job can go on without it.
  const emptied =
    spare.bytes > room && room >= 0 ? "tmp" : room < 0 || wasFull ? "workspace" : undefined;
  if (emptied !== undefined) {
    await empty(tmp?.source);
    spare = NOTHING;
  }
  if (emptied === "workspace") {
    await empty(workspace.source);
    work = NOTHING;
  }
  const places = removeMountPlaces(cell);
  return {
    written: work.written,
    writtenInTmp: spare.written.filter((name) => !places.includes(name)),
    removed: work.removed,
    links: [
      ...work.links.map((link) => ({ folder: "workspace" as const, ...link })),
      ...spare.links.map((link) => ({ folder: "tmp" as const, ...link })),
    ],
    emptied,
  };
}
