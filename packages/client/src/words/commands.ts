import type { Job } from "@skapi/protocol/control/calls";
import type { CommandRun } from "@skapi/protocol/control/commands";
import { formatMoney, type Money } from "@skapi/protocol/money";
import { formatDuration } from "./format.ts";
import { oneLine } from "./printable.ts";

const STOPS: Record<string, string> = {
  skill: "stopped, since the skill no longer waits for it",
  machine: "stopped, since this machine ran short of memory",
};

export function commandEnding({ ms, exitCode, stoppedBy, refused }: CommandRun): string {
  if (ms === undefined) return "running";
  if (refused === "unnamed") return "refused, since you did not name it";
  if (refused) return "could not be run; its log says why";
  const stop = stoppedBy && (STOPS[stoppedBy] ?? `stopped at limits.command_${stoppedBy}`);
  return `${stop ?? `exit code ${exitCode}`}, after ${formatDuration(ms)}`;
}

export function earlyChargeSentence(charged: Money): string {
  return `The first changed files have come, so the job is charged: ${formatMoney(charged)}. They are yours to apply, however it ends.`;
}

/** Gives what there is to say of a job's commands since it was last given that job. */
export function commandNews(): (job: Pick<Job, "commands" | "charged">) => string[] {
  const said = new Set<string>();
  return ({ commands = [], charged }) =>
    [
      ...commands.flatMap((run, at) => [
        `Command ${at + 1}: ${oneLine(run.command)}`,
        ...(run.ms === undefined ? [] : [`Command ${at + 1}: ${commandEnding(run)}.`]),
      ]),
      ...(charged ? [earlyChargeSentence(charged)] : []),
    ].filter((line) => !said.has(line) && said.add(line));
}
