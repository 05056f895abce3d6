// Holds a disturbed job against the undisturbed one.

import { isDeepStrictEqual } from "node:util";
import { countBy } from "es-toolkit";
import type { SeenRequest } from "./ordeal-servers.ts";

export interface FinishedJob {
  /** Its output and its changes, or its error. */
  outcome: object;
  seen: SeenRequest[];
  posts: string[];
}

function keyOf({ kind, step }: SeenRequest): string {
  return `${kind} ${step}`;
}

/** Requests that the model took although it had taken them before. */
export function repeatsIn(seen: SeenRequest[]): SeenRequest[] {
  const taken = seen.filter(({ wasRefused }) => !wasRefused);
  const keys = taken.map(keyOf);
  return taken.filter((one, at) => keys.indexOf(keyOf(one)) !== at);
}

/** The steps whose POST the model was told may or may not have happened. */
export function unknownIn(seen: SeenRequest[]): Set<number> {
  return new Set(seen.filter(({ isUnknown }) => isUnknown).map(({ step }) => step));
}

/** `stops` says of each fault whether it ended the owner's core. No other may cost a request. */
export function breachesOf(calm: FinishedJob, job: FinishedJob, stops: boolean[]): string[] {
  const { outcome, seen, posts } = job;
  if ("error" in outcome) return [`it failed: ${String(outcome.error)}`];
  const byKey = Map.groupBy(seen, keyOf);
  const unknown = unknownIn(seen);
  const calmResults = new Map(calm.seen.map((one) => [keyOf(one), one.results]));
  const misinformed = seen.filter((one) => {
    const expected = calmResults.get(keyOf(one)) ?? [];
    const isComparable = one.kind === "step" && one.results.length > 0 && expected.length > 0;
    return isComparable && !unknown.has(one.step) && !isDeepStrictEqual(one.results, expected);
  });
  const costly = Object.entries(countBy(repeatsIn(seen), ({ era }) => era)).flatMap(
    ([era, repeats]) => (repeats > (stops[Number(era) - 1] ? 1 : 0) ? `fault ${era}` : []),
  );
  // Each request for a review has delimiters of its own.
  const altered = seen.filter(
    (one) => one.kind !== "review" && byKey.get(keyOf(one))![0]!.digest !== one.digest,
  );
  const lost = calm.posts.filter(
    (path) => !posts.includes(path) && !unknown.has(Number(/\d+$/.exec(path))),
  );
  const differing = Object.entries(calm.outcome).flatMap(([part, value]) =>
    isDeepStrictEqual(value, Reflect.get(outcome, part)) ? [] : part,
  );
  const found: [what: string, where: string[]][] = [
    ["its outcome differs", differing],
    ["a tool gave something else", misinformed.map(keyOf)],
    ["too many requests were repeated", costly],
    ["a repeated request had other bytes", altered.map(keyOf)],
    ["a POST was made twice", posts.filter((path, at) => posts.indexOf(path) !== at)],
    ["a POST was lost in silence", lost],
  ];
  return found.flatMap(([what, where]) =>
    where.length > 0 ? `${what}: ${where.slice(0, 5).join(", ")}` : [],
  );
}
