import { resolve } from "node:path";
import type { RunRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { toolchainVariables } from "@skapi/protocol/toolchain-variables";
import type { Command } from "commander";
import { asRepeated } from "./values.ts";

export interface RunFlags {
  run?: string[] | undefined;
  runWith?: string[] | undefined;
}

export function withRunOptions(command: Command): Command {
  return command
    .option(
      "--run <command>",
      "let the skill run this here, with any more arguments, in a jail on a copy of the files; may be repeated",
      asRepeated,
    )
    .option(
      "--run-with <dir>",
      "let those commands read this folder too, which then counts as sent; may be repeated",
      asRepeated,
    );
}

/** For a front end that keeps them for many calls, and should refuse a mistake at once. */
export async function checkedRunRequest(flags: RunFlags): Promise<RunRequest | undefined> {
  const { splitCommand } = await import("@skapi/protocol/command-words");
  for (const command of flags.run ?? []) splitCommand(command);
  return runRequestOf(flags);
}

export function runRequestOf({ run, runWith }: RunFlags): RunRequest | undefined {
  if (run === undefined && runWith !== undefined)
    throw new SkapiError("USAGE", "--run-with shows a folder to commands, so it needs --run.");
  const folders = runWith?.map((path) => resolve(path));
  return run && { commands: run, with: folders, env: toolchainVariables(process.env) };
}
