import type { Job, Outcome, Remarks } from "@skapi/protocol/control/calls";
import { resumableError, SkapiError } from "@skapi/protocol/errors";
import { DECLINE_REASONS, NOT_ANSWERED } from "@skapi/protocol/unanswered";
import { formatMoney } from "@skapi/protocol/money";
import { SECOND } from "@skapi/protocol/units";
import { endsText } from "./access.ts";
import { formatDuration } from "./format.ts";

type Remarked = Remarks & Pick<Outcome, "charged">;

function noteSentence(note: NonNullable<Remarks["notes"]>[number], remarks: Remarked): string {
  if (note === "withheld") return "The owner's leak guard withheld a part of the answer.";
  if (note === "left_out")
    return "Some of what the skill made was left out as scratch, such as installed packages or a build's leftovers. If you miss a file, ask for it under another name or in an archive.";
  if (note === "declined")
    return `${DECLINE_REASONS[remarks.declined ?? "cannot"]}${remarks.charged ? "" : " That costs nothing."}`;
  return remarks.unanswered ? NOT_ANSWERED : "The answer was cut off, and is not complete.";
}

function ownEndingSentence(ending: NonNullable<Remarks["ending"]>): string {
  const news =
    ending.callsLeft === 0
      ? "That was your last call to this skill"
      : `Your access to this skill ${endsText(ending)}`;
  return `${news}. For more, ask its owner.`;
}

export function noteSentences(remarks: Remarked): string[] {
  const { notes = [], ending } = remarks;
  return [
    ...notes.map((note) => noteSentence(note, remarks)),
    ...(ending ? [ownEndingSentence(ending)] : []),
  ];
}

/** For a caller that has no use for an outcome that was declined or cut off. */
export function unfinishedError(outcome: Outcome): SkapiError {
  const { job, declined, resumable, changes } = outcome;
  const message = [
    ...noteSentences(outcome),
    ...chargeSentences(outcome),
    ...(changes?.length ? [`See its changes so far with: skapi jobs diff ${job}`] : []),
  ].join(" ");
  const error = new SkapiError(declined ? "DECLINED" : "CUT_OFF", message, { job });
  return resumable ? resumableError(error, job) : error;
}

export function chargeSentences({ charged, paidAs, job }: Outcome): string[] {
  if (paidAs) return [`Nothing more was charged: its key names job ${paidAs}.`];
  return charged ? [`Charged ${formatMoney(charged)}, as job ${job}.`] : [];
}

function wholeSeconds(ms: number): string {
  return formatDuration(Math.max(Math.round(ms / SECOND), 1) * SECOND);
}

/** Such as `12s, step 4` or `1m, 50%`. */
export function runText(ms: number, { steps, progress }: Pick<Job, "steps" | "progress">): string {
  return [
    wholeSeconds(ms),
    ...(steps ? [`step ${steps}`] : []),
    ...(progress === null ? [] : [`${Math.round(progress * 100)}%`]),
  ].join(", ");
}

/** Its time stands still while its owner is silent. */
export function progressText(job: Job): string {
  const { runningSince, acceptedAt, createdAt, silentSince } = job;
  const heardAt = silentSince ? Date.parse(silentSince) : Date.now();
  const soFar = runText(heardAt - Date.parse(runningSince ?? acceptedAt ?? createdAt), job);
  return silentSince ? `${soFar}, silent for ${wholeSeconds(Date.now() - heardAt)}` : soFar;
}
