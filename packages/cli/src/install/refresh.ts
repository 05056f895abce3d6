// An installed skill states a price and a schema, so it is written anew when its peer's card is seen.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, unlessErrno, writePrivateFile } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import type { Discovery } from "@skapi/protocol/control/calls";
import { localFiles } from "./local-skill.ts";
import { readRecord, rewriteSkill } from "./skills-folder.ts";

function listPath({ dir }: Home): string {
  return join(dir, "installed.json");
}

/** The folders of skills that this home has installed into. */
function knownFolders(home: Home): string[] {
  const text = unlessErrno(["ENOENT"], () => readFileSync(listPath(home), "utf8"));
  return (JSON.parse(text ?? "[]") as string[]).filter((dir) => existsSync(dir));
}

export function rememberFolders(home: Home, dirs: string[]): void {
  const all = JSON.stringify([...new Set([...knownFolders(home), ...dirs])]);
  // In a sandbox the home may be read-only.
  unlessErrno(["EROFS"], () => writePrivateFile(listPath(home), all));
}

/** Whether it has changed. One that was edited, or cannot be written, stays: its command checks the price. */
export function refreshSkill(home: Home, folder: string, card: Discovery): boolean {
  try {
    const record = readRecord(folder);
    if (record?.home !== home.dir || record.peer.id !== card.peer.id) return false;
    const view = card.skills.find(({ name }) => name === record.skill);
    if (view === undefined) return false;
    return rewriteSkill(
      folder,
      record,
      localFiles({ card, view, folder, home: home.dir, runs: record.runs }),
    );
  } catch (error) {
    if (errnoOf(error) === undefined) throw error;
    return false;
  }
}

/** Gives the folders of the skills that have changed. */
export function refreshInstalled(home: Home, card: Discovery): string[] {
  return knownFolders(home)
    .flatMap(
      (dir) =>
        unlessErrno(["EACCES", "ENOTDIR"], () => readdirSync(dir).map((name) => join(dir, name))) ??
        [],
    )
    .filter((folder) => refreshSkill(home, folder, card));
}
