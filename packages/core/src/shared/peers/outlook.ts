// How long a peer's access will last, if nobody changes it.

import { atLeast, type Tier } from "@skapi/protocol/tier";
import { access, type Offering } from "./access.ts";
import { finishOkr, futureOf } from "./falls.ts";
import { grantsOf, type Standing, tierOf } from "./standing.ts";

export function closesAt(standing: Standing, skill: Offering): number | null {
  return futureOf(standing).find(([, later]) => !access(later, skill).open)?.[0] ?? null;
}

/** When the peer falls below `tier` by the clock. */
export function heldUntil(standing: Standing, tier: Tier): number | null {
  return futureOf(standing).find(([, later]) => !atLeast(tierOf(later), tier))?.[0] ?? null;
}

/** One OKR whose finishing ends what `holds` now, or else all, if that takes them all. */
export function closingOkrs(standing: Standing, holds: (later: Standing) => boolean): number[] {
  const okrs = standing.parts.map(({ okr }) => okr);
  const single = okrs.find((okr) => !holds(finishOkr(standing, okr)));
  if (single !== undefined) return [single];
  return okrs.length < 2 || holds(okrs.reduce(finishOkr, standing)) ? [] : okrs;
}

/** Its tier now, and each that it will fall to. */
export function tiersAhead(standing: Standing): Tier[] {
  return [...new Set([standing, ...futureOf(standing).map(([, later]) => later)].map(tierOf))];
}

export function opensByTier(standing: Standing, skill: Offering): boolean {
  return !skill.hidden && atLeast(tierOf(standing), skill.minTier);
}

/** Null while no count limits its calls, and 0 when no grant is left. */
export function callsLeft(standing: Standing, skill: Offering): number | null {
  if (opensByTier(standing, skill)) return null;
  const calls = grantsOf(standing, skill.id).reduce(
    (sum, held) => sum + (held.callsLeft ?? Infinity),
    0,
  );
  return calls === Infinity ? null : calls;
}
