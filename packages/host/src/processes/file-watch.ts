// A process goes on with a file that was deleted or moved, but no other process can find it by that file.

import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessThrown } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import { unlessErrno } from "../files.ts";

const LOOK_EVERY_MS = 2 * SECOND;

/** Undefined if nothing is there. Throws if the disk or the rights leave that open, which is no loss. */
export function inodeAt(path: string): bigint | undefined {
  return unlessErrno(["ENOENT", "ENOTDIR"], () => statSync(path, { bigint: true }).ino);
}

/** Gives the test of whether `path` has stopped leading to the file that is open there now. */
export function pinFile(path: string): () => boolean {
  const pinned = unlessThrown(() => inodeAt(path));
  return () => inodeAt(path) !== pinned;
}

/** Acts only on what two looks in a row have found, so that an `rm -r` under way is let finish. */
export async function whenLost<Loss>(
  look: () => Loss | undefined,
  act: (loss: Loss) => unknown,
  signal?: AbortSignal,
): Promise<void> {
  let before: Loss | undefined;
  while (await sleep(LOOK_EVERY_MS, true, { signal, ref: false }).catch(() => false)) {
    const now = unlessThrown(look);
    const lasts = now !== undefined && now === before;
    before = lasts ? undefined : now;
    if (lasts) await act(now);
  }
}
