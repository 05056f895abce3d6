import { existsSync, type FSWatcher, statSync, watch } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SECOND } from "@skapi/protocol/units";
import type { LoadOptions } from "./loader/read-skill.ts";
import { type Loaded, type Scan, scanSkills } from "./loader/scan.ts";

/** An editor saves in several steps. */
const QUIET_MS = 60;
/** For when the system has no more watches to give. */
const POLL_MS = 2 * SECOND;

function isSame(a: Loaded, b: Loaded): boolean {
  return (
    a.skills.length === b.skills.length &&
    a.skills.every((skill, at) => skill === b.skills[at]) &&
    isDeepStrictEqual(a.faults, b.faults)
  );
}

/** The nearest folder above `path` that exists, and the one name in it that leads to `path`. */
function anchorOf(path: string): [folder: string, only: string] {
  const parent = dirname(path);
  return existsSync(parent) ? [parent, basename(path)] : anchorOf(parent);
}

/**
 * Calls `onLoad` once before it resolves, and again whenever the skills at `given` change.
 * What has not changed since an `earlier` scan, made with the same options, is not read again.
 */
export async function watchSkills(
  given: string,
  options: LoadOptions,
  onLoad: (loaded: Loaded) => void,
  earlier?: Scan,
): Promise<{ close(): void }> {
  const path = resolve(given);
  let watchers = new Map<string, FSWatcher>();
  let last: Scan | undefined;
  let timer: NodeJS.Timeout | undefined;
  let dueAt = Infinity;
  let isClosed = false;

  function schedule(delay: number): void {
    if (isClosed || performance.now() + delay >= dueAt) return;
    dueAt = performance.now() + delay;
    clearTimeout(timer);
    timer = setTimeout(() => {
      scanning = scanning.then(rescan);
    }, delay);
  }

  function open(folder: string, only: string | undefined): FSWatcher {
    const watcher = watch(folder, (_, name) => {
      if (only === undefined || name === null || name === only) schedule(QUIET_MS);
    });
    // The folder may have changed between the scan and this watch.
    schedule(QUIET_MS);
    return watcher.on("error", () => schedule(POLL_MS));
  }

  function rewatch(folders: ReadonlySet<string>): void {
    const stale = watchers;
    watchers = new Map();
    for (const [folder, only] of [
      anchorOf(path),
      ...Array.from(folders, (one) => [one] as const),
    ]) {
      try {
        // A watch stays with the folder that it was opened on, even if another takes its name.
        const { ino, birthtimeMs } = statSync(folder);
        const key = JSON.stringify([folder, only, ino, birthtimeMs]);
        watchers.set(key, stale.get(key) ?? open(folder, only));
        stale.delete(key);
      } catch {
        schedule(POLL_MS);
      }
    }
    for (const watcher of stale.values()) watcher.close();
  }

  async function rescan(): Promise<void> {
    dueAt = Infinity;
    const previous = last;
    last = await scanSkills(path, options, previous ?? earlier);
    if (isClosed) return;
    rewatch(last.watched);
    if (!previous || !isSame(previous.loaded, last.loaded)) onLoad(last.loaded);
  }

  let scanning = rescan();
  await scanning;
  return {
    close() {
      isClosed = true;
      clearTimeout(timer);
      for (const watcher of watchers.values()) watcher.close();
    },
  };
}
