// Why a result has no answer. These words are skapi's own, and the same on both sides.

/** By the reason for which a model has ended a job undone, and so unpaid. */
export const DECLINE_REASONS = {
  out_of_scope: "The skill declined the job, which is not what it is for.",
  missing_input: "The skill declined the job, since the request lacks something that it needs.",
  cannot: "The skill declined the job, which it cannot do.",
} as const;

export const NOT_ANSWERED = "The job was cut off before it had an answer.";

/** What is free carries no files, so for such a result no changes need not mean that there are none. */
export function mayKeepFilesBack({
  question,
  declined,
  notes,
}: {
  question?: unknown;
  declined?: unknown;
  notes?: readonly string[] | undefined;
}): boolean {
  return (question ?? declined) !== undefined || notes?.includes("withheld") === true;
}
