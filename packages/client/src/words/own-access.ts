import type { OwnAccess } from "@skapi/protocol/control/own-access";
import { count, formatEnd, formatTime } from "./format.ts";

/** How long this home may still call a skill. Empty when nothing is known to end that. */
export function ownAccessText({ until, callsLeft, goneAt }: OwnAccess): string {
  if (callsLeft === 0) return "its calls are used up";
  if (until !== null && Date.parse(until) <= (goneAt ? Date.parse(goneAt) : Date.now()))
    return `ended ${formatEnd(until)}`;
  if (goneAt !== null)
    return `no longer open to you, as found on ${formatTime(goneAt).slice(0, 10)}`;
  return [until && `ends ${formatEnd(until)}`, callsLeft && `${count(callsLeft, "call")} left`]
    .filter(Boolean)
    .join(", ");
}

/** Undefined unless this home had the skill, and has found it gone. */
export function goneSentence(access: readonly OwnAccess[], skill: string): string | undefined {
  const gone = access.find((one) => one.skill === skill && one.goneAt !== null);
  return gone && `${skill} is gone: ${ownAccessText(gone)}.`;
}

export function expiryWarnings({
  inviteExpiresAt: time,
}: {
  inviteExpiresAt?: string | undefined;
}): string[] {
  return time ? [`This invite expires ${formatEnd(time)}. Ask its owner for a new one.`] : [];
}
