import { resolve } from "node:path";
import { count } from "@skapi/client/words/format";
import type { Control } from "@skapi/protocol/control-api";
import type { Job, Outcome } from "@skapi/protocol/control/calls";
import type { Change } from "@skapi/protocol/control/workspaces";
import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import { type Command, Option } from "commander";
import type { Cli } from "./cli.ts";
import { confirm } from "./confirm.ts";
import { type Line, note, say, sayJson, styled } from "./terminal.ts";
import { asNonEmpty } from "./values.ts";
import { answerLines, followUpLines, noteLines } from "./views/answer.ts";
import { cautionLines, changeLines, diffLines } from "./views/files.ts";

export interface TakeFlags {
  out?: string;
  apply?: true;
  yes?: true;
}

export const YES_OPTION = [
  "-y, --yes",
  "do not ask about changes to CI workflows, hooks and the like",
] as const;

export function withTakeOptions(command: Command): Command {
  return command
    .option("--out <dir>", "write the files that it adds or modifies to this folder", asNonEmpty)
    .addOption(
      new Option("--apply", "make its changes to your files, all or none").conflicts("out"),
    )
    .option(...YES_OPTION);
}

/** Points out what runs by itself. With no terminal to ask on, only changes that were `shown` go on. */
export async function agreeTo(
  changes: Change[],
  { yes }: TakeFlags,
  shown: boolean,
): Promise<void> {
  const cautions = cautionLines(changes);
  note(...cautions);
  if (cautions.length === 0 || yes) return;
  if (process.stdin.isTTY) return confirm("Make these changes?");
  if (!shown)
    throw new SkapiError(
      "CONFLICT",
      "Nothing was changed. To take such changes unread, add --yes.",
    );
}

export function takenLines(changes: Change[], out: string | undefined): Line[] {
  if (changes.length === 0) return ["No files were changed."];
  if (out === undefined)
    return [`Applied ${count(changes.length, "change")}:`, ...changeLines(changes)];
  const { written = [], deleted = [] } = Object.groupBy(changes, ({ change }) =>
    change === "deleted" ? "deleted" : "written",
  );
  return [
    `Wrote ${count(written.length, "file")} to ${out}:`,
    ...changeLines(written),
    ...(deleted.length > 0 ? ["Only applying would delete these:", ...changeLines(deleted)] : []),
  ];
}

/** Applies a job's changes or writes them out, if the flags ask for either. Says whether it did. */
export async function takeChanges(
  control: Control,
  { job, changes }: { job: string; changes: Change[] },
  flags: TakeFlags,
): Promise<boolean> {
  const { apply, out } = flags;
  if (!apply && out === undefined) return false;
  await agreeTo(changes, flags, false);
  await control("jobs/apply", { job, out: out === undefined ? out : resolve(out) });
  note(...takenLines(changes, out));
  return true;
}

export function pendingLines(job: string, changes: Change[]): Line[] {
  if (changes.length === 0) return [];
  return [
    styled("bold", `${count(changes.length, "change")}, not yet applied:`),
    ...changeLines(changes),
    ...cautionLines(changes),
    `See them with: skapi jobs diff ${job}`,
    `Apply them with: skapi jobs apply ${job}`,
  ];
}

export const NOT_KEPT = "These changes are not kept. To have them, call with --apply or --out.";

/** Prints a call's outcome and deals with its changes. A guest's job is gone afterwards. */
export async function printOutcome(
  cli: Cli,
  control: Control,
  started: Job,
  outcome: Outcome,
  flags: TakeFlags & { guest?: boolean },
): Promise<void> {
  const { job, changes = [] } = outcome;
  if (!cli.json) say(answerLines(outcome));
  if (!cli.json) note(...noteLines(outcome));
  let failure: unknown;
  const taken = await takeChanges(control, { job, changes }, flags).catch((error: unknown) => {
    failure = error;
    return false;
  });

  let printed: object = outcome;
  if (!taken && flags.guest && changes.length > 0) {
    const diffs = await control("jobs/diff", { job });
    printed = { ...outcome, ...diffs };
    if (!cli.json) say(diffLines(diffs.changes));
    note(NOT_KEPT);
  } else if (!taken && !cli.json) {
    note(
      ...pendingLines(
        job,
        failure ? changes.map(({ path, change }) => ({ path, change })) : changes,
      ),
    );
  }
  if (!cli.json) note(...followUpLines(started, outcome));
  if (cli.json) sayJson(failure ? { error: errorInfo(failure), ...printed } : printed);
  if (failure && !cli.json) throw failure;
  if (failure) process.exitCode ||= 1;
}
