import { type Grant, grantsOf, heldUntil, type Standing, tierOf } from "./standing.ts";

export interface AccessChange {
  change: string;
  skill: string | null;
  until: number | null;
}

function added(
  before: readonly string[],
  after: readonly string[],
  change: string,
): AccessChange[] {
  return after
    .filter((skill) => !before.includes(skill))
    .map((skill) => ({ change, skill, until: null }));
}

function tierChanges(before: Standing, after: Standing): AccessChange[] {
  const [from, to] = [tierOf(before), tierOf(after)];
  const until = heldUntil(after, to);
  if (from !== to) return [{ change: `${from} -> ${to}`, skill: null, until }];
  return until === heldUntil(before, from) ? [] : [{ change: "term changed", skill: null, until }];
}

/** The same grant, perhaps one call later. */
function continues(old: Grant, grant: Grant): boolean {
  if (old.skill !== grant.skill || old.until !== grant.until || old.okr !== grant.okr) return false;
  return old.callsLeft === grant.callsLeft || (old.callsLeft ?? 0) - 1 === grant.callsLeft;
}

function grantChanges(before: Standing, after: Standing): AccessChange[] {
  const gone = [...before.grants];
  const given = after.grants.filter((grant) => {
    const at = gone.findIndex((old) => continues(old, grant));
    if (at !== -1) gone.splice(at, 1);
    return at === -1;
  });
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

/** The record is derived from the standings, so no way of changing access can forget to write it. */
export function changesBetween(before: Standing, after: Standing): AccessChange[] {
  const plain = (change: string): AccessChange => ({ change, skill: null, until: null });
  return [
    ...tierChanges(before, after),
    ...grantChanges(before, after),
    ...added(before.denied, after.denied, "denied"),
    ...added(after.denied, before.denied, "denial lifted"),
    ...added(before.quarantined, after.quarantined, "quarantined"),
    ...added(after.quarantined, before.quarantined, "released"),
    ...(before.okr === after.okr ? [] : [plain(after.okr === null ? "left OKR" : "joined OKR")]),
    ...(before.blocked === after.blocked ? [] : [plain(after.blocked ? "blocked" : "unblocked")]),
  ];
}
