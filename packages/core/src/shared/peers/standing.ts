import { atLeast, type Tier } from "@skapi/protocol/tier";

interface Given {
  /** No other entry of the standing has ever had it. */
  id: number;
  until: number | null;
  /** The OKR that it ends with. */
  okr: number | null;
  /** The invite that gave it. Null if the owner did. */
  invite: string | null;
}

export interface TierEntry extends Given {
  tier: Tier;
  /** The OKRs whose tier the owner replaced with this one. Their end does not lower it. */
  outlasts?: readonly number[];
}

export interface Grant extends Given {
  /** A skill's id, as everywhere in a standing. */
  skill: string;
  callsLeft: number | null;
}

export type StandingEntry = TierEntry | Grant;
export type NewEntry = Omit<TierEntry, "id"> | Omit<Grant, "id">;

/** A peer's part in an OKR. An open OKR's deadline never changes, so it can be kept here too. */
export interface OkrPart {
  okr: number;
  deadline: number | null;
}

/** All that decides one peer's access. Stored as JSON, so a change of shape needs a migration. */
export type Standing = Readonly<{
  /** Added and removed, and never merged, so each ends as it was given. */
  entries: readonly StandingEntry[];
  lastEntryId: number;
  parts: readonly OkrPart[];
  denied: readonly string[];
  quarantined: readonly string[];
  failures: number;
  blocked: boolean;
  demotedAt: number | null;
  /** A demotion took its last entry, which did not just run out. */
  suspended: boolean;
  /** What it was ever allowed: asking for that again is not a failure. */
  highest: Tier;
  everGranted: boolean;
}>;

export const STRANGER: Standing = {
  entries: [],
  lastEntryId: 0,
  parts: [],
  denied: [],
  quarantined: [],
  failures: 0,
  blocked: false,
  demotedAt: null,
  suspended: false,
  highest: "UNTRUSTED",
  everGranted: false,
};

export function isGrant(entry: StandingEntry): entry is Grant {
  return "skill" in entry;
}

export function tierEntries({ entries }: Standing): TierEntry[] {
  return entries.filter((entry): entry is TierEntry => !isGrant(entry));
}

export function highestOf(entries: readonly Pick<TierEntry, "tier">[]): Tier {
  return entries.reduce<Tier>((top, { tier }) => (atLeast(tier, top) ? tier : top), "UNTRUSTED");
}

export function tierOf(standing: Standing): Tier {
  return highestOf(tierEntries(standing));
}

export function grantsOf({ entries }: Standing, skill: string): Grant[] {
  return entries.filter((entry): entry is Grant => isGrant(entry) && entry.skill === skill);
}

export function wasEverGiven({ highest, everGranted }: Standing): boolean {
  return highest !== "UNTRUSTED" || everGranted;
}

/** It had access, and has none left. */
export function hasEnded(standing: Standing): boolean {
  return standing.entries.length === 0 && wasEverGiven(standing);
}

export function isInOkr({ parts }: Standing, okr: number): boolean {
  return parts.some((part) => part.okr === okr);
}

/** When an entry ends by the clock: with its term, or at its OKR's deadline. */
export function endOf({ parts }: Standing, { until, okr }: StandingEntry): number {
  const deadline = parts.find((part) => part.okr === okr)?.deadline;
  return Math.min(until ?? Infinity, deadline ?? Infinity);
}

export function nextExpiry({ entries }: Standing): number {
  return entries.reduce((first, { until }) => Math.min(first, until ?? Infinity), Infinity);
}

export function withEntries(standing: Standing, added: readonly NewEntry[]): Standing {
  const fresh = added.map((entry, at) => ({ ...entry, id: standing.lastEntryId + at + 1 }));
  const next = { ...standing, entries: [...standing.entries, ...fresh] };
  return {
    ...next,
    lastEntryId: standing.lastEntryId + added.length,
    suspended: standing.suspended && added.length === 0,
    highest: highestOf([{ tier: standing.highest }, ...tierEntries(next)]),
    everGranted: standing.everGranted || fresh.some(isGrant),
  };
}

export function withoutEntries(
  standing: Standing,
  goes: (entry: StandingEntry) => boolean,
): Standing {
  const entries = standing.entries.filter((entry) => !goes(entry));
  return entries.length === standing.entries.length ? standing : { ...standing, entries };
}
