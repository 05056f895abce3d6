// Which added files are deleted ones under another name. As for git, half of the bytes must stay.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { pace } from "@skapi/host/pace";
import { MIB } from "@skapi/protocol/units";
import type { Blobs } from "./blobs.ts";
import type { FileChange } from "./changes.ts";
import type { Entry } from "./manifest.ts";

const LEAST_SIMILAR = 50;
/** Of each side, since every file of one is compared with every file of the other. */
const MOST_COMPARED = { files: 100, bytes: 2 * MIB };

export interface ShownChange extends FileChange {
  /** The path of `before`, and how many percent are the same. */
  renamed?: { from: string; similarity: number };
}

interface Candidate extends Entry {
  path: string;
}

function sideOf(changes: FileChange[], has: "before" | "after"): Candidate[] {
  const lacks = has === "before" ? "after" : "before";
  return changes.flatMap((change) =>
    change[has]?.size && !change[lacks] ? { ...change[has], path: change.path } : [],
  );
}

/** For each file that there is room for, the bytes that each of its lines takes in all. */
function weighed(files: Candidate[], blobs: Blobs): [Candidate, Map<string, number>][] {
  let room = MOST_COMPARED.bytes;
  const fitting = files.filter(({ size }) => size <= room && (room -= size) >= 0);
  return fitting.slice(0, MOST_COMPARED.files).map((file) => {
    const lines = new Map<string, number>();
    for (const line of readFileSync(blobs.pathOf(file.digest), "latin1").split(/(?<=\n)/))
      lines.set(line, (lines.get(line) ?? 0) + line.length);
    return [file, lines];
  });
}

export async function withRenames(changes: FileChange[], blobs: Blobs): Promise<ShownChange[]> {
  const [deleted, added] = [sideOf(changes, "before"), sideOf(changes, "after")];
  if (deleted.length === 0 || added.length === 0) return changes;
  const sources = new Map<string, [Candidate, similarity: number]>();
  const taken = new Set<string>();
  const isFree = ({ path }: Candidate): boolean => !taken.has(path) && !sources.has(path);
  function pair(from: Candidate | undefined, to: Candidate, similarity: number): void {
    if (from === undefined || !isFree(from) || !isFree(to)) return;
    sources.set(to.path, [from, similarity]);
    taken.add(from.path);
  }

  for (const keyOf of [
    ({ digest, path }: Candidate): string => `${digest} ${basename(path)}`,
    ({ digest }: Candidate): string => digest,
  ]) {
    const alike = Map.groupBy(deleted.filter(isFree).reverse(), keyOf);
    for (const to of added.filter(isFree)) pair(alike.get(keyOf(to))?.pop(), to, 100);
  }
  const scored: [Candidate, Candidate, number][] = [];
  const olds = weighed(deleted.filter(isFree), blobs);
  for (const [to, lines] of olds.length > 0 ? weighed(added.filter(isFree), blobs) : []) {
    for (const [from, old] of olds) {
      let same = 0;
      for (const [line, bytes] of old) same += Math.min(bytes, lines.get(line) ?? 0);
      const similarity = Math.floor((100 * same) / Math.max(from.size, to.size));
      if (similarity >= LEAST_SIMILAR) scored.push([from, to, Math.min(99, similarity)]);
      await pace();
    }
  }
  for (const found of scored.sort(([, , a], [, , b]) => b - a)) pair(...found);

  return changes.flatMap((change): ShownChange | [] => {
    const source = sources.get(change.path);
    if (source === undefined) return taken.has(change.path) ? [] : change;
    const [{ path: from, ...before }, similarity] = source;
    return { ...change, before, renamed: { from, similarity } };
  });
}
