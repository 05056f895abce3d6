import type { Tables } from "../store/store.ts";
import { heldUntil } from "./outlook.ts";
import { grantsOf, isGrant, isInOkr, type Standing, tierOf } from "./standing.ts";

export interface HistoryChange {
  change: string;
  /** An id. */
  skill: string | null;
  until: number | null;
}

function plain(change: string): HistoryChange {
  return { change, skill: null, until: null };
}

function added(
  before: readonly string[],
  after: readonly string[],
  change: string,
): HistoryChange[] {
  return after
    .filter((skill) => !before.includes(skill))
    .map((skill) => ({ change, skill, until: null }));
}

/** The entries of `standing` that `other` lacks. */
export function entriesBeyond(standing: Standing, other: Standing): Standing["entries"] {
  const ids = new Set(other.entries.map(({ id }) => id));
  return standing.entries.filter(({ id }) => !ids.has(id));
}

function tierChanges(before: Standing, after: Standing): HistoryChange[] {
  const [from, to] = [tierOf(before), tierOf(after)];
  const until = heldUntil(after, to);
  if (from !== to) return [{ change: `${from} -> ${to}`, skill: null, until }];
  if (until !== heldUntil(before, from)) return [{ change: "term changed", skill: null, until }];
  return entriesBeyond(after, before).flatMap((entry) =>
    isGrant(entry) ? [] : { change: `also given ${entry.tier}`, skill: null, until: entry.until },
  );
}

function grantChanges(before: Standing, after: Standing): HistoryChange[] {
  const given = entriesBeyond(after, before).filter(isGrant);
  const gone = entriesBeyond(before, after).filter(isGrant);
  const ended = new Set(gone.map(({ skill }) => skill));
  for (const { skill } of given) ended.delete(skill);
  return [
    ...given.map(({ skill, until, callsLeft }) => ({
      change: callsLeft === null ? "granted" : `granted ${callsLeft} calls`,
      skill,
      until,
    })),
    ...[...ended].map((skill) => ({
      change: grantsOf(after, skill).length === 0 ? "grant ended" : "one of its grants ended",
      skill,
      until: null,
    })),
  ];
}

function partsBeyond(standing: Standing, other: Standing, change: string): HistoryChange[] {
  return standing.parts.filter(({ okr }) => !isInOkr(other, okr)).map(() => plain(change));
}

/** The record is derived from the standings, so no way of changing access can forget to write it. */
export function changesBetween(before: Standing, after: Standing): HistoryChange[] {
  return [
    ...partsBeyond(after, before, "joined OKR"),
    ...tierChanges(before, after),
    ...grantChanges(before, after),
    ...added(before.denied, after.denied, "denied"),
    ...added(after.denied, before.denied, "denial lifted"),
    ...added(before.quarantined, after.quarantined, "quarantined"),
    ...added(after.quarantined, before.quarantined, "released"),
    ...partsBeyond(before, after, "left OKR"),
    ...(before.blocked === after.blocked ? [] : [plain(after.blocked ? "blocked" : "unblocked")]),
  ];
}

/** The cause that a peer's history gives for the end of a grant that counted its calls. */
export const CALLS_USED_UP = "its calls are used up";

export function hasUsedUp(tables: Tables, peer: string, skill: string): boolean {
  const sql = "SELECT cause FROM history WHERE peer = ? AND skill = ? ORDER BY id DESC LIMIT 1";
  return tables.get<{ cause: string }>(sql, peer, skill)?.cause === CALLS_USED_UP;
}
