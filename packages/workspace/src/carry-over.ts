// Between two turns of a session, the caller may edit its files, apply the changes, or neither.

import type { FileChange } from "./changes.ts";
import {
  type Difference,
  differenceOf,
  type Entry,
  inOrder,
  isSame,
  type Manifest,
  withDifference,
} from "./manifest.ts";
import { PathSet } from "./paths.ts";

export interface CarriedOver {
  /** What the caller sends now, with the skill's changes that still stand. */
  files: Manifest;
  /** Paths that the caller has changed in a way of its own. */
  edited: string[];
  /** The skill's changes that the caller has neither applied nor overwritten. */
  pending: string[];
  /** The skill's changes that gave way to the caller's edits. */
  overwritten: string[];
}

/** Whether a turn's `changes` are other than those that it was laid out with. */
export function addsTo(carried: CarriedOver | undefined, changes: readonly FileChange[]): boolean {
  const pending = new Set(carried?.pending);
  const isCarried = ({ path, after }: FileChange): boolean =>
    pending.has(path) && isSame(after, carried?.files.get(path));
  return changes.length !== pending.size || !changes.every(isCarried);
}

/**
 * `changes` and the `earlier` ones were all made to `before`. To apply an earlier version is no edit
 * of the caller's, so this measures the changes from there.
 */
export function sinceApplied(
  before: Manifest,
  changes: Difference,
  earlier: readonly Difference[],
  now: Manifest,
): [before: Manifest, changes: Difference] {
  const applied = earlier.flatMap((list) =>
    [...list].filter(([path, entry]) => isSame(entry, now.get(path))),
  );
  if (applied.length === 0) return [before, changes];
  const start = withDifference(before, new Map(applied));
  return [start, differenceOf(start, withDifference(before, changes))];
}

/** `changes` were made to `before`. Where both sides changed a file, the caller's version stands. */
export function carryOver(before: Manifest, changes: Difference, now: Manifest): CarriedOver {
  const files = new Map(now);
  const [pending, overwritten]: [string[], string[]] = [[], []];
  const added = new Map<string, Entry>();
  for (const [path, entry] of changes) {
    const current = now.get(path);
    if (isSame(entry ?? undefined, current)) continue;
    if (!isSame(before.get(path), current)) overwritten.push(path);
    else if (entry !== null && current === undefined) added.set(path, entry);
    else {
      pending.push(path);
      if (entry === null) files.delete(path);
      else files.set(path, entry);
    }
  }

  const paths = new PathSet();
  if (added.size > 0) for (const path of files.keys()) paths.add(path);
  for (const [path, entry] of added) {
    const fits = paths.add(path) === undefined;
    (fits ? pending : overwritten).push(path);
    if (fits) files.set(path, entry);
  }
  const isApplied = (path: string): boolean =>
    changes.has(path) && isSame(changes.get(path) ?? undefined, now.get(path));
  const edited = [...differenceOf(before, now).keys()].filter((path) => !isApplied(path));
  return { files: inOrder(files), edited, pending, overwritten };
}
