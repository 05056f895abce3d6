import { statSync } from "node:fs";
import { isWithin } from "@skapi/host/paths";

/**
 * bubblewrap's options that show some of this machine's paths and cover others. The innermost rule
 * for a path counts, and a cover beats a showing of the same path. `last` closes the covers, once
 * all that lies on them has its place.
 */
export function viewOptions(
  shown: readonly string[],
  concealed: readonly string[],
  placeOf = (path: string): string => path,
): { options: string[]; last: string[] } {
  const isShown = new Map([
    ...shown.map((path) => [path, true] as const),
    ...concealed.map((path) => [path, false] as const),
  ]);
  const applied: string[] = [];
  const options: string[] = [];
  const last: string[] = [];
  for (const path of [...isShown.keys()].toSorted((a, b) => a.length - b.length)) {
    const outer = applied.findLast((other) => isWithin(other, path));
    if (isShown.get(path) === (outer !== undefined && isShown.get(outer))) continue;
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats === undefined) continue;
    applied.push(path);
    if (isShown.get(path)) options.push("--ro-bind", path, placeOf(path));
    else if (!stats.isDirectory()) options.push("--ro-bind", "/dev/null", placeOf(path));
    else {
      options.push("--tmpfs", placeOf(path));
      last.push("--remount-ro", placeOf(path));
    }
  }
  return { options, last };
}
