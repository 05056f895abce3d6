import { commandEnding } from "@skapi/client/words/commands";
import { SkapiError } from "@skapi/protocol/errors";
import type { Command } from "commander";
import { type Cli, subcommandsOf } from "../cli.ts";
import { note, oneLine, styled } from "../terminal.ts";

export function addLogCommand(cli: Cli, jobs: Command): void {
  subcommandsOf(jobs)(
    "log <job> [number]",
    "List the commands that a call has run on this machine, and print all the output of one: by default the last.",
    "skapi jobs log <job> 1",
  ).action(async (job: string, number: string | undefined) => {
    if (number !== undefined && !/^[1-9]\d*$/.test(number))
      throw new SkapiError("USAGE", "Name a command by its number, from 1.");
    const found = await cli.request("jobs/log", { job, run: Number(number) || undefined });
    const lines = found.commands.map((one, at) =>
      styled(
        at + 1 === found.run ? "bold" : "dim",
        `${at + 1}. ${oneLine(one.command)}: ${commandEnding(one)}`,
      ),
    );
    if (!cli.json) note(...lines, `The output of command ${found.run}:`);
    cli.print(found, () => [found.log.trimEnd()]);
  });
}
