import { statfsSync } from "node:fs";
import { formatSize, MIB } from "@skapi/protocol/units";

const LOW_DISK_BYTES = 100 * MIB;

/** Undefined while there is room for a large call. */
export function diskProblem(dir: string): string | undefined {
  const { bavail, bsize } = statfsSync(dir);
  const free = bavail * bsize;
  if (free >= LOW_DISK_BYTES) return undefined;
  return `The disk is full, or nearly: only ${formatSize(free)} is free for ${dir}. Free some space.`;
}
