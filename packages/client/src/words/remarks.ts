import type { Job, Outcome, Remarks } from "@skapi/protocol/control/calls";
import { formatMoney } from "@skapi/protocol/money";
import { SECOND } from "@skapi/protocol/units";
import { count, formatDuration, formatEnd } from "./format.ts";

const NOTES = {
  withheld: "The owner's leak guard withheld a part of the answer or its files.",
  cut_off: "The answer was cut off, and is not complete.",
};

function ownEndingSentence({ until, callsLeft }: NonNullable<Remarks["ending"]>): string {
  const ask = "For more, ask its owner.";
  if (callsLeft === 0) return `That was your last call to this skill. ${ask}`;
  const limits = [
    until && `ends ${formatEnd(until)}`,
    callsLeft !== null && `has ${count(callsLeft, "call")} left`,
  ];
  return `Your access to this skill ${limits.filter(Boolean).join(", and ")}. ${ask}`;
}

export function noteSentences({ notes = [], ending }: Remarks): string[] {
  return [...notes.map((note) => NOTES[note]), ...(ending ? [ownEndingSentence(ending)] : [])];
}

export function chargeSentences({ charged, job }: Outcome): string[] {
  return charged ? [`Charged ${formatMoney(charged)}, as job ${job}.`] : [];
}

/** Such as `12s, step 4` or `1m, 50%`. */
export function progressText({ acceptedAt, createdAt, steps, progress }: Job): string {
  const seconds = Math.round((Date.now() - Date.parse(acceptedAt ?? createdAt)) / SECOND);
  return [
    formatDuration(Math.max(seconds, 1) * SECOND),
    ...(steps ? [`step ${steps}`] : []),
    ...(progress === null ? [] : [`${Math.round(progress * 100)}%`]),
  ].join(", ");
}
