import { resumeJob } from "@skapi/client/jobs";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { collectJob } from "../follow-job.ts";
import { interruption } from "../interrupt.ts";
import { finishCall } from "../make-call.ts";
import { printOutcome, type TakeFlags, withTakeOptions } from "../take-changes.ts";
import { asCount, asDuration } from "../values.ts";
import { answerParts, partLines } from "../views/for-agents.ts";
import { cancelText, jobTable } from "../views/jobs.ts";
import { addChangeCommands } from "./jobs-changes.ts";
import { addLogCommand } from "./jobs-log.ts";

async function wait(cli: Cli, job: string, { timeout }: { timeout?: number }): Promise<void> {
  const control = await cli.control();
  const started = await control("jobs/watch", { job });
  const outcome = await collectJob(control, started, interruption(), timeout);
  await printOutcome(cli, control, started, outcome, {});
}

async function resume(
  cli: Cli,
  job: string,
  flags: TakeFlags & { timeout?: number },
): Promise<void> {
  const control = await cli.control();
  const started = await resumeJob(control, { job, timeoutMs: flags.timeout });
  await printOutcome(
    cli,
    control,
    started,
    await finishCall(control, started, interruption()),
    flags,
  );
}

async function read(cli: Cli, job: string, part: number): Promise<void> {
  const control = await cli.control();
  const outcome = await collectJob(control, await control("jobs/watch", { job }), interruption());
  const parts = answerParts(outcome);
  const lines = partLines("answer", parts, part, `skapi jobs read ${job}`);
  const { output: _, ...head } = outcome;
  cli.print({ ...head, part, parts: parts.length, text: parts[part - 1] }, () => lines);
}

export function jobsCommand(cli: Cli): Command {
  const group = command(
    "jobs",
    "Look after the calls that this agent has made.",
    'skapi jobs wait "$(skapi call acme audit repo=@repo.txt --async)"',
  );
  const subcommand = subcommandsOf(group, "list");

  subcommand("list", "List unfinished and recent calls.", "skapi jobs list").action(async () => {
    const { jobs } = await cli.request("jobs/list", {});
    cli.print({ jobs }, () =>
      jobs.length === 0
        ? ["No jobs. Start one with: skapi call <peer> <skill> --async"]
        : jobTable(jobs),
    );
  });

  subcommand(
    "wait <job>",
    "Wait for a call and print its output, also one whose result is held. Ctrl-C leaves it running.",
    "skapi jobs wait <job> --json",
  )
    .option("--timeout <duration>", "stop waiting after this long; the job goes on", asDuration)
    .action((job: string, flags: { timeout?: number }) => wait(cli, job, flags));

  subcommand(
    "read <job>",
    "Print a part of a call's output, which is short enough for an agent's shell.",
    "skapi jobs read <job> 2",
  )
    .argument("[part]", "the part to print", asCount, 1)
    .action((job: string, part: number) => read(cli, job, part));

  withTakeOptions(
    subcommand(
      "resume <job>",
      "Carry on a job that was cut off, from its last step, and print its output. The job is charged only once.",
      "skapi jobs resume <job> --apply",
    ),
  )
    .option("--timeout <duration>", "limit the whole call", asDuration)
    .action((job: string, flags: TakeFlags & { timeout?: number }) => resume(cli, job, flags));

  subcommand(
    "cancel <job>",
    "Cancel a call, and stop its handler. A result that is held is discarded.",
    "skapi jobs cancel <job>",
  ).action(async (job: string) => {
    const after = await cli.request("jobs/cancel", { job, forAll: true });
    cli.print(after, () => [cancelText(after)]);
  });

  addChangeCommands(cli, group);
  addLogCommand(cli, group);
  return group;
}
