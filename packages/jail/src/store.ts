import { hash, randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";

/** The folder in `store` for whatever `contents` describes. */
export function storedAt(store: string, kind: string, contents: unknown): string {
  return join(store, `${kind}-${hash("sha256", JSON.stringify(contents)).slice(0, 24)}`);
}

const THIS_PROCESS = randomUUID();
const passing = new Set<string>();

/** Like `storedAt`, for a folder that only this process uses, and deletes as it ends. */
export function storedUntilExit(store: string, kind: string, contents: unknown): string {
  if (passing.size === 0)
    process.once("exit", () =>
      passing.forEach((folder) => rmSync(folder, { recursive: true, force: true })),
    );
  const folder = storedAt(store, kind, [THIS_PROCESS, contents]);
  passing.add(folder);
  return folder;
}

/** False if there is no such folder. */
function markUsed(folder: string): boolean {
  if (!existsSync(folder)) return false;
  utimesSync(folder, new Date(), new Date());
  return true;
}

/** Deletes what nothing has used since `before`. The `wanted` folders count as used. */
export function pruneStore(store: string, wanted: readonly string[], before: number): void {
  wanted.forEach(markUsed);
  for (const name of existsSync(store) ? readdirSync(store) : []) {
    const folder = join(store, name);
    if ((statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) >= before) continue;
    // So that half a folder is never taken for a whole one.
    const doomed = join(store, `draft-${randomUUID()}`);
    renameSync(folder, doomed);
    rm(doomed, { recursive: true, force: true }).catch(() => {});
  }
}

/** Makes the folder unless it is there. It appears whole or not at all, whoever else makes it. */
export async function makeOnce(
  folder: string,
  fill: (draft: string) => void | Promise<void>,
): Promise<void> {
  if (markUsed(folder)) return;
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(join(dirname(folder), "draft-"));
  try {
    await fill(draft);
    if (!existsSync(folder)) renameSync(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
