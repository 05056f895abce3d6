import { resumeJob } from "@skapi/client/jobs";
import type { Job } from "@skapi/protocol/control/calls";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { collectJob } from "../follow-job.ts";
import { interruption } from "../interrupt.ts";
import { finishCall } from "../make-call.ts";
import { printOutcome, type TakeFlags, withTakeOptions } from "../take-changes.ts";
import { asDuration } from "../values.ts";
import { jobTable } from "../views/jobs.ts";
import { addChangeCommands } from "./jobs-changes.ts";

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

function cancelText({ job, state, peer, error }: Job): string {
  if (state === "done")
    return `It had already finished. Get its output with: skapi jobs wait ${job}`;
  if (error?.code === "CANCELLED") return "Cancelled.";
  if (state === "failed") return `It had already failed: ${error?.message}`;
  return `${peer.name} has not confirmed yet. skapi keeps asking; watch with: skapi jobs wait ${job}`;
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
  return group;
}
