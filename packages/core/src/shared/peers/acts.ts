// What only the owner can do to a standing, by a command or through an invite.

import type { Tier } from "@skapi/protocol/tier";
import {
  type StandingEntry,
  type Grant,
  grantsOf,
  isGrant,
  isInOkr,
  type NewEntry,
  type OkrPart,
  type Standing,
  tierEntries,
  withEntries,
  withoutEntries,
} from "./standing.ts";

/** How long something is given for. */
export interface Term {
  until: number | null;
  part: OkrPart | null;
}

export interface Gift {
  invite: string;
  /** Null for the tier KNOWN. */
  skills: readonly string[] | null;
  until: number | null;
  /** For each of the skills. */
  calls: number | null;
}

export function joinOkr(standing: Standing, part: OkrPart | null): Standing {
  if (part === null || isInOkr(standing, part.okr)) return standing;
  return { ...standing, parts: [...standing.parts, part] };
}

/** Something for an OKR replaces only what was given for that OKR, so the rest is there afterwards. */
export function replacedBy<Entry extends StandingEntry>(held: Entry[], { part }: Term): Entry[] {
  return held.filter(({ okr }) => part === null || okr === part.okr);
}

function replacing(standing: Standing, old: readonly StandingEntry[], fresh: NewEntry): Standing {
  return withoutEntries(withEntries(standing, [fresh]), (entry) => old.includes(entry));
}

/** It takes the place of the earlier terms for that tier, whether it is longer or shorter. */
export function promote(standing: Standing, tier: Tier, span: Term): Standing {
  const joined = { ...joinOkr(standing, span.part), failures: 0 };
  if (tier === "UNTRUSTED") return joined;
  const old = replacedBy(
    tierEntries(standing).filter((entry) => entry.tier === tier),
    span,
  );
  const outlasts = span.part ? [] : old.flatMap((entry) => entry.okr ?? entry.outlasts ?? []);
  return replacing(joined, old, {
    tier,
    until: span.until,
    okr: span.part?.okr ?? null,
    invite: null,
    ...(outlasts.length > 0 && { outlasts }),
  });
}

function undenied(standing: Standing, skill: string): Standing {
  return { ...standing, denied: standing.denied.filter((other) => other !== skill) };
}

/** It lifts the skill's denial. */
export function grant(
  standing: Standing,
  { skill, callsLeft, until, part }: Term & Pick<Grant, "skill" | "callsLeft">,
  replaced: readonly Grant[],
): Standing {
  const fresh = { skill, callsLeft, until, okr: part?.okr ?? null, invite: null };
  return replacing(joinOkr(undenied(standing, skill), part), replaced, fresh);
}

/** Takes back the skill's grants and its denial. */
export function revoke(standing: Standing, skill: string): Standing {
  const held = grantsOf(standing, skill);
  return withoutEntries(undenied(standing, skill), (one) => isGrant(one) && held.includes(one));
}

export function deny(standing: Standing, skill: string): Standing {
  const revoked = revoke(standing, skill);
  return { ...revoked, denied: [...revoked.denied, skill] };
}

/** Ends all access. Blocks, demotions, denials and quarantines stay. */
export function dismiss(standing: Standing): Standing {
  return { ...standing, entries: [], parts: [] };
}

export function release(standing: Standing, skill: string): Standing {
  return { ...standing, quarantined: standing.quarantined.filter((other) => other !== skill) };
}

/** Only ever adds: it shortens no grant and lifts no denial. */
export function redeem(standing: Standing, { invite, skills, until, calls }: Gift): Standing {
  const given = { until, okr: null, invite };
  return withEntries(
    standing,
    skills?.map((skill) => ({ ...given, skill, callsLeft: calls })) ?? [
      { ...given, tier: "KNOWN" },
    ],
  );
}

/** With all that the owner decided about a peer before it was known to be this one. */
export function inherit(standing: Standing, invited: Standing): Standing {
  const given = invited.parts.reduce(joinOkr, withEntries(standing, invited.entries));
  return { ...given, denied: [...new Set([...standing.denied, ...invited.denied])] };
}
