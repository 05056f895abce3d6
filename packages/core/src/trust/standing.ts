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
export interface Standing {
  /** The tier that no term limits. The peer has the highest of this and its terms. */
  base: Tier;
  terms: Term[];
  grants: Grant[];
  denied: string[];
  quarantined: string[];
  okr: number | null;
  failures: number;
  blocked: boolean;
  demotedAt: number | null;
  /** What it was ever allowed: asking for that again is not a failure. */
  highest: Tier;
  everGranted: boolean;
}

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

function withTiers(standing: Standing, base: Tier, terms: Term[]): Standing {
  const next = { ...standing, base, terms: terms.filter((term) => !atLeast(base, term.tier)) };
  return {
    ...next,
    highest: atLeast(standing.highest, tierOf(next)) ? standing.highest : tierOf(next),
  };
}

function raised(standing: Standing, tier: Tier, until: number | null, terms: Term[]): Standing {
  if (until !== null) return withTiers(standing, standing.base, [...terms, { tier, until }]);
  return withTiers(standing, atLeast(standing.base, tier) ? standing.base : tier, terms);
}

function capped(standing: Standing, cap: Tier): Standing {
  const terms = standing.terms.map(({ tier, until }) => ({ tier: lowerOf(tier, cap), until }));
  return withTiers(standing, lowerOf(standing.base, cap), terms);
}

function without(names: string[], name: string): string[] {
  return names.filter((other) => other !== name);
}

function withoutGrant(standing: Standing, skill: string): Standing {
  return { ...standing, grants: standing.grants.filter((grant) => grant.skill !== skill) };
}

function withGrant(standing: Standing, grant: Grant): Standing {
  const { grants } = withoutGrant(standing, grant.skill);
  return { ...standing, grants: [...grants, grant], everGranted: true };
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

export function grant(standing: Standing, given: Grant): Standing {
  return { ...withGrant(standing, given), denied: without(standing.denied, given.skill) };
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

// What an invite gives.

export interface Offer {
  skills: string[] | null;
  until: number | null;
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

/** Only ever adds: it shortens no grant and lifts no denial. */
export function redeem(standing: Standing, { skills, until }: Offer): Standing {
  if (skills === null) return raised(standing, "KNOWN", until, standing.terms);
  return skills.reduce((next, skill) => {
    const held = next.grants.find((other) => other.skill === skill);
    const outlasts = held !== undefined && (held.until ?? Infinity) >= (until ?? Infinity);
    if (outlasts && held.callsLeft === null && held.okr === null) return next;
    return withGrant(next, { skill, until, callsLeft: null, okr: null });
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

/** Counts one call against a grant that has a number of them. */
export function spend(standing: Standing, skill: string): Standing {
  const held = standing.grants.find((other) => other.skill === skill);
  if (held === undefined || held.callsLeft === null) return standing;
  if (held.callsLeft <= 1) return withoutGrant(standing, skill);
  return withGrant(standing, { ...held, callsLeft: held.callsLeft - 1 });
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
