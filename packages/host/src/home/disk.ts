import { statfsSync } from "node:fs";
import { shellWord } from "@skapi/protocol/shell";
import { formatSize, MIB } from "@skapi/protocol/units";
import type { Home } from "./home.ts";

const LOW_DISK_BYTES = 100 * MIB;

/** Undefined while there is room for a large call. */
export function diskProblem(dir: string): string | undefined {
  const { bavail, bsize } = statfsSync(dir);
  const free = bavail * bsize;
  if (free >= LOW_DISK_BYTES) return undefined;
  return `The disk is full, or nearly: only ${formatSize(free)} is free for ${dir}. Free some space.`;
}

export function readOnlyAdvice(home: Home, path: string): string {
  return `${path} is read-only. Check its disk and its owner, or run: chmod -R u+w ${shellWord(home.dir)}`;
}
