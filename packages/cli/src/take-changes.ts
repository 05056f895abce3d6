import { resolve } from "node:path";
import { applyJob, needingConsent } from "@skapi/client/changes";
import { PART_BYTES } from "@skapi/client/parts";
import { count } from "@skapi/client/words/format";
import { unfinishedError } from "@skapi/client/words/remarks";
import type { Control } from "@skapi/protocol/control-api";
import type { Job, Outcome } from "@skapi/protocol/control/calls";
import type { Applied, Change } from "@skapi/protocol/control/workspaces";
import { type ErrorInfo, errorInfo } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { type Command, Option } from "commander";
import type { Cli } from "./cli.ts";
import { confirm } from "./confirm.ts";
import { jsonText, type Line, note, say, sayJson, styled } from "./terminal.ts";
import { asNonEmpty } from "./values.ts";
import { answerLines, followUpLines, noteLines } from "./views/answer.ts";
import { cautionLines, changeLines, diffLines, reasonLines } from "./views/files.ts";

export interface TakeFlags {
  out?: string;
  apply?: true | undefined;
  yes?: true;
}

export const YES_OPTION = [
  "-y, --yes",
  "agree to changes to settings, executables and all else that is not ordinary",
] as const;

export function withTakeOptions(command: Command): Command {
  return command
    .option("--out <dir>", "write the files that it adds or modifies to this folder", asNonEmpty)
    .addOption(
      new Option("--apply", "make its changes to your files, all or none").conflicts("out"),
    )
    .option(...YES_OPTION);
}

export interface Taking extends TakeFlags {
  job: string;
  paths?: string[] | undefined;
}

/** Returns only on a yes. */
type Ask = (question: string) => Promise<void>;

/** Gives the paths that the user has seen and agreed to. */
export async function askConsent(changes: Change[], ask: Ask, named?: string[]): Promise<string[]> {
  const cautioned = needingConsent(changes, named);
  note(...cautionLines(cautioned));
  if (cautioned.length > 0) await ask("Make these changes?");
  return cautioned.map(({ path }) => path);
}

/** Asks about the changes that need it, where there is someone to ask. The daemon refuses the rest. */
export async function applyAgreed(
  control: Control,
  { job, paths, out, yes }: Taking,
  ask: Ask | undefined = process.stdin.isTTY ? confirm : undefined,
): Promise<Applied> {
  const selection = {
    job,
    paths,
    from: process.cwd(),
    out: out === undefined ? out : resolve(out),
  };
  if (yes || ask === undefined) return applyJob(control, { ...selection, yes });
  const { changes } = await control("jobs/changes", selection);
  return applyJob(control, { ...selection, yes: await askConsent(changes, ask, paths) });
}

export function takenLines({ folder, changes, skipped }: Applied, out: string | undefined): Line[] {
  const rest = reasonLines("Skipped:", skipped, "");
  if (changes.length === 0) return ["No files were changed.", ...rest];
  const where = folder === undefined || folder === process.cwd() ? "" : ` in ${folder}`;
  if (out === undefined)
    return [
      `Applied ${count(changes.length, "change")}${where}:`,
      ...changeLines(changes),
      ...rest,
    ];
  const { written = [], deleted = [] } = Object.groupBy(changes, ({ change }) =>
    change === "deleted" ? "deleted" : "written",
  );
  return [
    `Wrote ${count(written.length, "file")} to ${out}:`,
    ...changeLines(written),
    ...(deleted.length > 0 ? ["Only applying would delete these:", ...changeLines(deleted)] : []),
    ...rest,
  ];
}

/** Applies a job's changes or writes them out, if the flags ask for either. */
export async function takeChanges(
  control: Control,
  job: string,
  flags: TakeFlags,
): Promise<Applied | undefined> {
  if (!flags.apply && flags.out === undefined) return undefined;
  const applied = await applyAgreed(control, { ...flags, job });
  if (flags.yes) note(...cautionLines(applied.changes));
  note(...takenLines(applied, flags.out));
  return applied;
}

export function pendingLines(job: string, changes: Change[], out?: string): Line[] {
  if (changes.length === 0) return [];
  return [
    styled("bold", `${count(changes.length, "change")}, not yet applied:`),
    ...changeLines(changes),
    ...cautionLines(needingConsent(changes)),
    `See them with: skapi jobs diff ${job}`,
    `Apply them with: skapi jobs apply ${job}${out === undefined ? "" : ` --out ${shellWord(out)}`}`,
  ];
}

export const NOT_KEPT = "These changes are not kept. To have them, call with --apply or --out.";

function commandToRead({ job, output }: Outcome): string | undefined {
  const isLong = !process.stdout.isTTY && Buffer.byteLength(JSON.stringify(output)) > PART_BYTES;
  return isLong ? `skapi jobs read ${job} 1` : undefined;
}

/** A long `output` has a line to itself, so that a shell which drops that line keeps the others. */
function sayJsonOutcome({ output, ...head }: Outcome, read: string | undefined): void {
  if (read === undefined) return sayJson({ ...head, output });
  const [before, after] = [jsonText(head).slice(0, -1), jsonText({ read }).slice(1)];
  say([`${before},`, `"output":${jsonText(output)},`, after]);
}

/** Prints a call's outcome and deals with its changes. A guest's job is gone afterwards. */
export async function printOutcome(
  cli: Cli,
  control: Control,
  started: Job,
  outcome: Outcome,
  flags: TakeFlags & { guest?: boolean },
): Promise<void> {
  const { job, changes = [] } = outcome;
  // An agent's shell keeps only the start of a long output, or only its end.
  const read = flags.guest ? undefined : commandToRead(outcome);
  const hint = read ? [`The output is long. If it is cut, read it in parts with: ${read}`] : [];
  note(...hint);
  if (!cli.json) say(answerLines(outcome));
  if (!cli.json) note(...noteLines(outcome));
  let failure: unknown;
  const unanswered = outcome.unanswered ? unfinishedError(outcome) : undefined;
  // Half-done work is applied only by a command of its own.
  const isHalfDone = unanswered ?? (outcome.question !== undefined && outcome.commands);
  const taking = isHalfDone ? { ...flags, apply: undefined } : flags;
  const taken = await takeChanges(control, job, taking).catch((error: unknown) => {
    failure = error;
    return undefined;
  });

  let printed: Outcome & { error?: ErrorInfo } = {
    ...outcome,
    ...(taken?.skipped.length && { skipped: taken.skipped }),
  };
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
        flags.out,
      ),
    );
  }
  if (!cli.json && !flags.guest) note(...followUpLines(started, outcome), ...hint);
  const error = failure ?? unanswered;
  if (error) printed = { error: errorInfo(error), ...printed };
  if (cli.json) sayJsonOutcome(printed, read);
  if (failure && !cli.json) throw failure;
  if (error) process.exitCode ||= 1;
}
