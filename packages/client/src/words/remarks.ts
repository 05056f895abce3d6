import type { Job, Outcome, Remarks } from "@skapi/protocol/control/calls";
import { formatMoney } from "@skapi/protocol/money";
import { SECOND } from "@skapi/protocol/units";
import { formatDuration } from "./format.ts";

const NOTES = {
  withheld: "The owner's leak guard withheld a part of the answer or its files.",
  cut_off: "The answer was cut off, and is not complete.",
};

export function noteSentences({ notes = [] }: Remarks): string[] {
  return notes.map((note) => NOTES[note]);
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
