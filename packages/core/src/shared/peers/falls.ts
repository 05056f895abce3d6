// How access falls. No fall opens anything, now or at any later time.

import { atLeast, lowerOf, type Tier, tierBelow } from "@skapi/protocol/tier";
import {
  endOf,
  type Grant,
  grantsOf,
  highestOf,
  isGrant,
  nextExpiry,
  type Standing,
  tierEntries,
  type TierEntry,
  tierOf,
  withEntries,
  withoutEntries,
} from "./standing.ts";

const FAILURES_PER_TIER = 3;

/** The standings that the clock alone will bring, each with its time. */
export type Future = readonly (readonly [time: number, standing: Standing])[];

/** Each tier entry keeps its end and its source. One that has become the twin of another goes. */
function lowered(standing: Standing, most: (entry: TierEntry) => Tier): Standing {
  const seen = new Set<string>();
  const entries = standing.entries.flatMap((entry): Standing["entries"] => {
    if (isGrant(entry)) return [entry];
    const tier = lowerOf(entry.tier, most(entry));
    const key = JSON.stringify([tier, entry.until, entry.okr, entry.outlasts]);
    if (tier === "UNTRUSTED" || (tier !== entry.tier && seen.has(key))) return [];
    seen.add(key);
    return [{ ...entry, tier }];
  });
  return { ...standing, entries };
}

export function demote(standing: Standing, to: Tier, now: number): Standing {
  const next = lowered(standing, () => to);
  const tookAll = next.entries.length === 0 && standing.entries.length > 0;
  return { ...next, demotedAt: now, suspended: standing.suspended || tookAll };
}

function fail(standing: Standing, now: number): Standing {
  const failures = standing.failures + 1;
  if (failures < FAILURES_PER_TIER) return { ...standing, failures };
  // With nothing to lose it is not a demotion, and an invite that it holds stays good.
  if (standing.entries.length === 0) return { ...standing, failures: 0 };
  const next = demote(withoutEntries(standing, isGrant), tierBelow(tierOf(standing)), now);
  return { ...next, failures: 0, suspended: next.entries.length === 0 };
}

function expire(standing: Standing, now: number): Standing {
  return withoutEntries(standing, ({ until }) => until !== null && until <= now);
}

/** Counts one call against the grant that ends first, unless another has no number of calls. */
function spend(standing: Standing, skill: string): Standing {
  const held = grantsOf(standing, skill);
  if (held.length === 0 || held.some(({ callsLeft }) => callsLeft === null)) return standing;
  const endsFirst = (a: Grant, b: Grant): boolean => {
    const [endA, endB] = [endOf(standing, a), endOf(standing, b)];
    return endA < endB || (endA === endB && a.okr !== null);
  };
  const first = held.reduce((best, other) => (endsFirst(other, best) ? other : best));
  const callsLeft = (first.callsLeft ?? 0) - 1;
  const entries = standing.entries.flatMap((one) =>
    one !== first ? [one] : callsLeft > 0 ? [{ ...first, callsLeft }] : [],
  );
  return { ...standing, entries };
}

/**
 * What was given for the OKR ends. The paper's Algorithm 1 caps the tiers that were given for no
 * OKR at one below `before`, and never below KNOWN.
 */
function endPart(
  standing: Standing,
  okr: number | null,
  before: (entry: TierEntry) => Tier,
): Standing {
  const rest = withoutEntries(standing, (entry) => okr !== null && entry.okr === okr);
  const capped = lowered(rest, (entry) => {
    const isSpared = entry.okr !== null || (okr !== null && entry.outlasts?.includes(okr));
    if (isSpared) return entry.tier;
    return atLeast(before(entry), "INTERNAL") ? tierBelow(before(entry)) : "KNOWN";
  });
  return { ...capped, parts: standing.parts.filter((part) => part.okr !== okr) };
}

const futures = new WeakMap<Standing, Future>();

function nextSteps(standing: Standing): Future {
  const [due] = standing.parts
    .flatMap(({ okr, deadline }) => (deadline === null ? [] : { okr, deadline }))
    .toSorted((a, b) => a.deadline - b.deadline || a.okr - b.okr);
  const time = Math.min(due?.deadline ?? Infinity, nextExpiry(standing));
  if (time === Infinity) return [];
  // On a tie the OKR goes first: a term that ends with it must not cost a second tier.
  const next =
    time === due?.deadline
      ? endPart(standing, due.okr, () => tierOf(standing))
      : expire(standing, time);
  const later = futureOf(next);
  return later[0]?.[0] === time ? later : [[time, next], ...later];
}

export function futureOf(standing: Standing): Future {
  let future = futures.get(standing);
  if (future === undefined) futures.set(standing, (future = nextSteps(standing)));
  return future;
}

/**
 * A term or another OKR can shield a tier from an early finish, though it would have been over at
 * the deadline. That tier then still falls at the deadline, or finishing early would be a gain.
 */
function noHigherThan(waited: Future, early: Standing): Standing {
  return waited.reduce((standing, [time, then]) => {
    const most = tierOf(then);
    const mine = futureOf(standing).findLast(([at]) => at <= time)?.[1] ?? standing;
    if (atLeast(most, tierOf(mine))) return standing;
    const tooHigh = tierEntries(standing).filter(
      (entry) => !atLeast(most, entry.tier) && endOf(standing, entry) > time,
    );
    const terms = tooHigh.map((entry) => ({ ...entry, until: time }));
    return withEntries(
      lowered(standing, (entry) => (tooHigh.includes(entry) ? most : entry.tier)),
      terms,
    );
  }, early);
}

/** A grid asks what each OKR's end would do to each skill. */
const finished = new WeakMap<Standing, Map<number | null, Standing>>();

/** With no OKR it still costs a tier, as in the paper. */
export function finishOkr(standing: Standing, okr: number | null): Standing {
  const known = finished.get(standing) ?? new Map<number | null, Standing>();
  const next =
    known.get(okr) ??
    noHigherThan(
      futureOf(standing),
      endPart(standing, okr, () => tierOf(standing)),
    );
  finished.set(standing, known.set(okr, next));
  return next;
}

/** By the peer's own word, at a time that it chooses. So no tier that could end first shields another. */
function leaveOkr(standing: Standing, okr: number): Standing {
  const lasting = tierEntries(standing).filter((one) => one.okr === okr && one.until === null);
  const next = endPart(standing, okr, (entry) => highestOf([entry, ...lasting]));
  return noHigherThan(futureOf(standing), next);
}

/** All that a peer, a skill or the clock can do to a standing. */
export type Narrowing =
  | { by: "call" | "quarantine"; skill: string }
  | { by: "finished OKR"; okr: number | null }
  | { by: "left OKR"; okr: number }
  | { by: "success" | "failure" | "expiry" };

export function narrowed(standing: Standing, event: Narrowing, now: number): Standing {
  switch (event.by) {
    case "call":
      return spend(standing, event.skill);
    case "quarantine":
      return { ...standing, quarantined: [...new Set([...standing.quarantined, event.skill])] };
    case "success":
      return standing.failures === 0 ? standing : { ...standing, failures: 0 };
    case "failure":
      return fail(standing, now);
    case "expiry":
      return expire(standing, now);
    case "finished OKR":
      return finishOkr(standing, event.okr);
    case "left OKR":
      return leaveOkr(standing, event.okr);
  }
}
