// A process loads much of its code, and runs skapi's other programs, only when it first needs them.
// After an upgrade in place those are gone, or belong to another version.

import { existsSync, readFileSync, realpathSync, statSync, unwatchFile, watchFile } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessThrown } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import { launcherPath, programPath } from "../shipped.ts";

export const INSTALLED_AT = dirname(dirname(launcherPath()));
const TELLTALES = [join(INSTALLED_AT, "package.json"), programPath("core")];
const WATCH_MS = SECOND / 4;
/** A package manager takes its time over the files, and says to nobody when it is done. */
const QUIET_MS = 2 * SECOND;

/** An installation that lacks a library may be meant so, or be broken. Its start will tell. */
const ROUNDS_IF_INCOMPLETE = 30;

/** Not the time of change, which moves when another project links the same file. */
function stampOf(paths: string[]): string {
  const stats = paths.map((path) => unlessThrown(() => statSync(path)));
  return stats.map((one) => [one?.ino, one?.size, one?.mtimeMs].join()).join();
}

let known = stampOf(TELLTALES);

/** Since this process began, or since `untilInstalled`. */
export function isReplaced(): boolean {
  return stampOf(TELLTALES) !== known;
}

export function watchInstallation(onReplaced: () => void, signal: AbortSignal): void {
  function look(): void {
    if (isReplaced()) onReplaced();
  }
  for (const path of TELLTALES) {
    watchFile(path, { interval: WATCH_MS, persistent: false }, look);
    signal.addEventListener("abort", () => unwatchFile(path, look));
  }
  look();
}

/** The manifests of skapi and of all that it needs. */
function survey(): { stamp: string; isWhole: boolean } {
  let isWhole = true;
  const found = new Set([join(INSTALLED_AT, "package.json")]);
  for (const manifest of found) {
    const { dependencies = {}, optionalDependencies = {} } = JSON.parse(
      readFileSync(manifest, "utf8"),
    ) as Record<string, object | undefined>;
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
      // Not Node's own resolution, which remembers what it has found.
      const folders = createRequire(manifest).resolve.paths(`${name}/`) ?? [];
      const path = folders.map((dir) => join(dir, name, "package.json")).find(existsSync);
      if (path !== undefined) found.add(realpathSync(path));
      else if (!(name in optionalDependencies)) isWhole = false;
    }
  }
  return { stamp: stampOf([...TELLTALES, ...found]), isWhole };
}

/** Resolves once the installation is whole and has stopped changing, or `signal` has aborted. */
export async function untilInstalled(signal: AbortSignal): Promise<void> {
  let [before, rounds] = ["", 0];
  do {
    const own = stampOf(TELLTALES);
    const now = TELLTALES.every(existsSync) ? unlessThrown(survey) : undefined;
    [before, rounds] = [now?.stamp ?? "", now?.stamp === before ? rounds + 1 : 0];
    if (rounds >= (now?.isWhole ? 1 : ROUNDS_IF_INCOMPLETE)) return void (known = own);
  } while (await sleep(QUIET_MS, true, { signal }).catch(() => false));
}
