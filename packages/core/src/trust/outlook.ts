// How long a peer's access will last, if nobody changes it.

import { atLeast } from "@skapi/protocol/tier";
import { access, type Offering } from "./access.ts";
import type { Okrs } from "./okrs.ts";
import { expire, finishOkr, grantedInAll, nextExpiry, type Standing, tierOf } from "./standing.ts";

type Future = [time: number, standing: Standing][];

/** The standings that the clock alone will bring, each with its time. */
export function futureOf(okrs: Pick<Okrs, "byId">, standing: Standing): Future {
  const deadline = okrs.byId(standing.okr)?.deadline ?? Infinity;
  const time = Math.min(deadline, nextExpiry(standing));
  if (time === Infinity) return [];
  const next = time === deadline ? finishOkr(standing) : expire(standing, time);
  return [[time, next], ...futureOf(okrs, next)];
}

export function closesAt(future: Future, skill: Offering): number | null {
  return future.find(([, later]) => !access(later, skill).open)?.[0] ?? null;
}

export function opensByTier(standing: Standing, skill: Offering): boolean {
  return !skill.hidden && atLeast(tierOf(standing), skill.minTier);
}

/** Null while no count limits its calls, and 0 when no grant is left. */
export function callsLeft(standing: Standing, skill: Offering): number | null {
  const { calls } = grantedInAll(standing, skill.name);
  return opensByTier(standing, skill) || calls === Infinity ? null : calls;
}
