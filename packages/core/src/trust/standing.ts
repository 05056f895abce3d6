import { atLeast, lowerOf, type Tier, tierBelow } from "@skapi/protocol/tier";

export const FAILURES_PER_TIER = 3;

export interface Grant {
  skill: string;
  until: number | null;
  callsLeft: number | null;
  okr: number | null;
}

interface Term {
  tier: Tier;
  until: number;
}

/** All that decides one peer's access. Stored as JSON, so a change of shape needs a migration. */
export type Standing = Readonly<{
  /** The tier that no term limits. The peer has the highest of this and its terms. */
  base: Tier;
  terms: readonly Term[];
  /** A skill can have several, when an invite adds to one that it does not contain. */
  grants: readonly Grant[];
  denied: readonly string[];
  quarantined: readonly string[];
  okr: number | null;
  failures: number;
  blocked: boolean;
  demotedAt: number | null;
  /** What it was ever allowed: asking for that again is not a failure. */
  highest: Tier;
  everGranted: boolean;
}>;

export const STRANGER: Standing = {
  base: "UNTRUSTED",
  terms: [],
  grants: [],
  denied: [],
  quarantined: [],
  okr: null,
  failures: 0,
  blocked: false,
  demotedAt: null,
  highest: "UNTRUSTED",
  everGranted: false,
};

export function tierOf({ base, terms }: Standing): Tier {
  return terms.reduce((tier, term) => (atLeast(term.tier, tier) ? term.tier : tier), base);
}

/** When the peer falls below `tier` by itself; null if no term will take it there. */
export function heldUntil({ base, terms }: Standing, tier: Tier): number | null {
  const ends = terms.filter((term) => atLeast(term.tier, tier)).map((term) => term.until);
  return atLeast(base, tier) || ends.length === 0 ? null : Math.max(...ends);
}

export function nextExpiry({ terms, grants }: Standing): number {
  return Math.min(...[...terms, ...grants].map(({ until }) => until ?? Infinity));
}

function withTiers(standing: Standing, base: Tier, terms: readonly Term[]): Standing {
  const next = { ...standing, base, terms: terms.filter((term) => !atLeast(base, term.tier)) };
  return {
    ...next,
    highest: atLeast(standing.highest, tierOf(next)) ? standing.highest : tierOf(next),
  };
}

function raised(
  standing: Standing,
  tier: Tier,
  until: number | null,
  terms: readonly Term[],
): Standing {
  if (until !== null) return withTiers(standing, standing.base, [...terms, { tier, until }]);
  return withTiers(standing, atLeast(standing.base, tier) ? standing.base : tier, terms);
}

function capped(standing: Standing, cap: Tier): Standing {
  const terms = standing.terms.map(({ tier, until }) => ({ tier: lowerOf(tier, cap), until }));
  return withTiers(standing, lowerOf(standing.base, cap), terms);
}

function without(names: readonly string[], name: string): string[] {
  return names.filter((other) => other !== name);
}

function withoutGrant(standing: Standing, skill: string): Standing {
  return { ...standing, grants: standing.grants.filter((grant) => grant.skill !== skill) };
}

function withGrant(standing: Standing, grant: Grant): Standing {
  return { ...standing, grants: [...standing.grants, grant], everGranted: true };
}

// The owner's acts.

/** A new term for a tier replaces the old one, whether it is longer or shorter. */
export function promote(standing: Standing, to: Tier, until: number | null): Standing {
  const lower = standing.terms.filter((term) => !atLeast(term.tier, to));
  return { ...raised(standing, to, until, lower), failures: 0 };
}

export function demote(standing: Standing, to: Tier, now: number): Standing {
  return { ...capped(standing, to), demotedAt: now };
}

/** Takes the place of whatever grant or denial the skill had. */
export function grant(standing: Standing, given: Grant): Standing {
  return withGrant(revoke(standing, given.skill), given);
}

export function deny(standing: Standing, skill: string): Standing {
  return { ...withoutGrant(standing, skill), denied: [...without(standing.denied, skill), skill] };
}

export function revoke(standing: Standing, skill: string): Standing {
  return { ...withoutGrant(standing, skill), denied: without(standing.denied, skill) };
}

/** Ends all access. Blocks, demotions, denials and quarantines stay. */
export function dismiss(standing: Standing): Standing {
  return { ...capped(standing, "UNTRUSTED"), grants: [], okr: null };
}

export function release(standing: Standing, skill: string): Standing {
  return { ...standing, quarantined: without(standing.quarantined, skill) };
}

/** What was granted under the new name was meant for another skill. What was closed stays closed. */
export function renameSkill(standing: Standing, from: string, to: string): Standing {
  const { grants, denied, quarantined } = standing;
  const granted = grants.some(({ skill }) => skill === from || skill === to);
  if (from === to || !(granted || denied.includes(from) || quarantined.includes(from)))
    return standing;
  const moved = (names: readonly string[]): string[] => [
    ...new Set(names.map((name) => (name === from ? to : name))),
  ];
  return {
    ...standing,
    grants: withoutGrant(standing, to).grants.map((held) =>
      held.skill === from ? { ...held, skill: to } : held,
    ),
    denied: moved(denied),
    quarantined: moved(quarantined),
  };
}

// What an invite gives.

export interface InviteTerms {
  skills: string[] | null;
  until: number | null;
  /** For each of the skills. */
  calls?: number | null;
}

export function mayRedeem({ blocked, demotedAt }: Standing, madeAt: number): boolean {
  return !blocked && (demotedAt === null || demotedAt < madeAt);
}

/** As a team's member it would lose what it has, and shed what was closed to it. */
export function mayJoinTeam(standing: Standing): boolean {
  const { grants, denied, quarantined } = standing;
  return (
    tierOf(standing) === "UNTRUSTED" && grants.length + denied.length + quarantined.length === 0
  );
}

/** Whether `wider` allows every call that `other` does, whatever happens later. */
function contains(wider: Grant, other: Grant): boolean {
  const outlasts = (wider.until ?? Infinity) >= (other.until ?? Infinity);
  return wider.skill === other.skill && outlasts && wider.callsLeft === null && wider.okr === null;
}

/** Only ever adds: it shortens no grant and lifts no denial. */
export function redeem(standing: Standing, { skills, until, calls = null }: InviteTerms): Standing {
  if (skills === null) return raised(standing, "KNOWN", until, standing.terms);
  return skills.reduce((next, skill) => {
    const offered = { skill, until, callsLeft: calls, okr: null };
    if (next.grants.some((held) => contains(held, offered))) return next;
    const grants = next.grants.filter((held) => !contains(offered, held));
    return withGrant({ ...next, grants }, offered);
  }, standing);
}

// What happens by itself.

export function fail(standing: Standing, now: number): Standing {
  const failures = standing.failures + 1;
  if (failures < FAILURES_PER_TIER) return { ...standing, failures };
  const tier = tierOf(standing);
  // With nothing to lose it is not a demotion, and an invite that it holds stays good.
  if (tier === "UNTRUSTED" && standing.grants.length === 0) return { ...standing, failures: 0 };
  return { ...demote(standing, tierBelow(tier), now), grants: [], failures: 0 };
}

export function succeed(standing: Standing): Standing {
  return standing.failures === 0 ? standing : { ...standing, failures: 0 };
}

export function finishOkr(standing: Standing): Standing {
  const tier = tierOf(standing);
  const lowered = atLeast(tier, "INTERNAL") ? capped(standing, tierBelow(tier)) : standing;
  const grants = standing.grants.filter(({ okr }) => okr === null);
  return { ...lowered, grants, okr: null };
}

/** By the peer's own word. Each layer falls, or leaving during a term would keep the tier below it. */
export function leaveOkr(standing: Standing): Standing {
  const lower = (tier: Tier): Tier => (atLeast(tier, "INTERNAL") ? tierBelow(tier) : tier);
  const terms = standing.terms.map(({ tier, until }) => ({ tier: lower(tier), until }));
  return withTiers(finishOkr(standing), lower(standing.base), terms);
}

export function grantsOf({ grants }: Standing, skill: string): Grant[] {
  return grants.filter((held) => held.skill === skill);
}

/** What a skill's grants come to together. With none, that is no calls and no time. */
export function grantedInAll(standing: Standing, skill: string): { until: number; calls: number } {
  const held = grantsOf(standing, skill);
  return {
    until: Math.max(0, ...held.map(({ until }) => until ?? Infinity)),
    calls: held.reduce((sum, { callsLeft }) => sum + (callsLeft ?? Infinity), 0),
  };
}

/** Counts one call against the grant that ends first, unless another has no number of calls. */
export function spend(standing: Standing, skill: string): Standing {
  const held = grantsOf(standing, skill);
  if (held.length === 0 || held.some(({ callsLeft }) => callsLeft === null)) return standing;
  const first = held.reduce((a, b) => ((b.until ?? Infinity) < (a.until ?? Infinity) ? b : a));
  const callsLeft = (first.callsLeft ?? 0) - 1;
  const grants = standing.grants.flatMap((one) =>
    one !== first ? [one] : callsLeft > 0 ? [{ ...one, callsLeft }] : [],
  );
  return { ...standing, grants };
}

export function expire(standing: Standing, now: number): Standing {
  if (nextExpiry(standing) > now) return standing;
  return {
    ...standing,
    terms: standing.terms.filter(({ until }) => until > now),
    grants: standing.grants.filter(({ until }) => until === null || until > now),
  };
}

export function quarantine(standing: Standing, skill: string): Standing {
  return { ...standing, quarantined: [...without(standing.quarantined, skill), skill] };
}

/** All that a peer, a skill or the clock can do to a standing. None of it widens access. */
export type Narrowing =
  | { by: "call" | "quarantine"; skill: string }
  | { by: "success" | "failure" | "expiry" | "finished OKR" | "left OKR" };

export function narrowed(standing: Standing, event: Narrowing, now: number): Standing {
  switch (event.by) {
    case "call":
      return spend(standing, event.skill);
    case "quarantine":
      return quarantine(standing, event.skill);
    case "success":
      return succeed(standing);
    case "failure":
      return fail(standing, now);
    case "expiry":
      return expire(standing, now);
    case "finished OKR":
      return finishOkr(standing);
    case "left OKR":
      return leaveOkr(standing);
  }
}
