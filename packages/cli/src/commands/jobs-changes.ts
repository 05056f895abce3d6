import { resolve } from "node:path";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { agreeTo, type TakeFlags, takenLines, YES_OPTION } from "../take-changes.ts";
import { note } from "../terminal.ts";
import { asNonEmpty } from "../values.ts";
import { cautionLines, diffLines } from "../views/files.ts";

async function diff(cli: Cli, job: string, path: string | undefined): Promise<void> {
  const { changes } = await cli.request("jobs/diff", { job, path });
  cli.print({ changes }, () => diffLines(changes));
  if (!cli.json) note(...(changes.length > 0 ? cautionLines(changes) : ["No files were changed."]));
}

async function apply(cli: Cli, job: string, flags: TakeFlags): Promise<void> {
  const { state } = await cli.request("jobs/watch", { job });
  if (state === "done")
    await agreeTo((await cli.request("jobs/wait", { job })).changes ?? [], flags, true);
  const out = flags.out === undefined ? undefined : resolve(flags.out);
  const { changes } = await cli.request("jobs/apply", { job, out });
  cli.print({ changes }, () => takenLines(changes, flags.out));
}

export function diffCommand(cli: Cli): Command {
  return command(
    "diff <job> [path]",
    "Show the changes that a call made to its files. Yours are not touched.",
    "skapi jobs diff <job>",
  ).action((job: string, path: string | undefined) => diff(cli, job, path));
}

export function applyCommand(cli: Cli): Command {
  return command(
    "apply <job>",
    "Make a call's changes to your own files: all of them, or none if one has changed since it was sent.",
    "skapi jobs apply <job>",
    "skapi jobs apply <job> --out ./result",
  )
    .option("--out <dir>", "write the added and modified files to this folder instead", asNonEmpty)
    .option(...YES_OPTION)
    .action((job: string, flags: TakeFlags) => apply(cli, job, flags));
}
