// What a model is told of the date and of its time. It joins the system prompt, which a provider
// caches across calls, so it is coarse: the calls of one day share it.

import { MINUTE } from "@skapi/protocol/units";

const MINUTES = [1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90];
/** A call of two hours has a little less by the time that its model is asked. */
const LEEWAY = 1.1;

function roughly(ms: number): string {
  const minutes = (ms * LEEWAY) / MINUTE;
  if (minutes >= 120) return `about ${Math.max(2, Math.round(ms / MINUTE / 60))} hours`;
  const step = MINUTES.findLast((one) => one <= minutes);
  if (step === undefined) return "less than a minute";
  return step === 1 ? "about a minute" : `about ${step} minutes`;
}

/** In UTC, since the owner's zone is not the caller's, and not the caller's to know. */
export function dateAndTimeLeft(now: number, deadline: number): string {
  const day = new Date(now).toUTCString().slice(0, 3);
  const date = new Date(now).toISOString().slice(0, 10);
  return `Today is ${day} ${date} (UTC). You have ${roughly(deadline - now)} for this job.`;
}
