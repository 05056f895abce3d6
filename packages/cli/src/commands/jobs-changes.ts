import { SkapiError } from "@skapi/protocol/errors";
import type { Command } from "commander";
import { type Cli, subcommandsOf } from "../cli.ts";
import { applyAgreed, type TakeFlags, takenLines, YES_OPTION } from "../take-changes.ts";
import { note } from "../terminal.ts";
import { asNonEmpty } from "../values.ts";
import { cautionLines, diffLines } from "../views/files.ts";

/** The subcommands of `jobs` for the changes that a call made to its files. */
export function addChangeCommands(cli: Cli, jobs: Command): void {
  const subcommand = subcommandsOf(jobs);

  subcommand(
    "diff <job> [path]",
    "Show the changes that a call made to its files. Yours are not touched.",
    "skapi jobs diff <job>",
  ).action(async (job: string, path: string | undefined) => {
    const { changes } = await cli.request("jobs/diff", { job, path });
    cli.print({ changes }, () => diffLines(changes));
    if (!cli.json)
      note(...(changes.length > 0 ? cautionLines(changes) : ["No files were changed."]));
  });

  subcommand(
    "apply <job> [paths...]",
    "Make a call's changes to your own files: all of them, or only those to the files and folders that you name. If one has changed since it was sent, none is made.",
    "skapi jobs apply <job>",
    "skapi jobs apply <job> src/list.ts docs",
    "skapi jobs apply <job> --out ./result",
  )
    .option("--out <dir>", "write the added and modified files to this folder instead", asNonEmpty)
    .option(...YES_OPTION)
    .action(async (job: string, named: string[], flags: TakeFlags) => {
      if (named.includes("")) throw new SkapiError("USAGE", "One of the paths is empty.");
      const paths = named.length > 0 ? named : undefined;
      const applied = await applyAgreed(await cli.control(), { ...flags, job, paths });
      cli.print(applied, () => takenLines(applied, flags.out));
    });
}
