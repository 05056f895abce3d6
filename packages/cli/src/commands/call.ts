import { existsSync } from "node:fs";
import { startJob } from "@skapi/client/jobs";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { followJob } from "../follow-job.ts";
import { readInput } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { note } from "../terminal.ts";
import { asDuration } from "../values.ts";
import { ignoredLines, outputLines } from "../views/value.ts";

interface Flags {
  input?: string;
  skillVersion?: string;
  timeout?: number;
  async?: true;
  unchecked?: true;
}

type Call = Omit<CallRequest, "peer">;

async function callAndWait(cli: Cli, control: Control, request: CallRequest): Promise<void> {
  const signal = interruption();
  signal.throwIfAborted();
  // Not abandoned on a signal: without its id, the job could not be cancelled.
  const started = await startJob(control, request);
  const { job, ignored } = started;
  note(...ignoredLines(ignored));
  const output = await followJob(control, started, signal).catch(async (error: unknown) => {
    if (!signal.aborted) throw error;
    note("Cancelling the call.");
    const { state, peer } = await control("jobs/cancel", { job });
    if (state === "done" || state === "failed") return (await control("jobs/wait", { job })).output;
    const message = `The call is cancelled, but ${peer.name} has not confirmed, so it may still run.`;
    throw new SkapiError("CANCELLED", message);
  });
  cli.print({ job, output }, () => outputLines(output));
}

async function callLater(cli: Cli, control: Control, request: CallRequest): Promise<void> {
  const started = await startJob(control, { ...request, async: true });
  note(...ignoredLines(started.ignored));
  cli.print(started, () => [started.job]);
  if (!cli.json) note(`Started. Get its output with: skapi jobs wait ${started.job}`);
}

async function readCall(cli: Cli, words: string[], flags: Flags): Promise<Call> {
  const [skill, ...pairs] = words;
  if (skill === undefined || /^[\w.-]+=/.test(skill)) {
    const usage = "Name the peer and the skill: skapi call <peer> <skill> [key=value ...]";
    throw new SkapiError("USAGE", `${usage}\nOnly with SKAPI_INVITE set is the peer left out.`);
  }
  const { skillVersion: version, timeout: timeoutMs, unchecked } = flags;
  return {
    skill,
    version,
    timeoutMs,
    unchecked,
    ...(await readInput(cli.home, pairs, flags.input)),
  };
}

async function call(cli: Cli, first: string, rest: string[], flags: Flags): Promise<void> {
  const invite = process.env["SKAPI_INVITE"];
  const namesPeer = rest[0]?.includes("=") === false && existsSync(cli.home.agent);
  if (!invite || namesPeer) {
    const request = { peer: first, ...(await readCall(cli, rest, flags)) };
    return (flags.async ? callLater : callAndWait)(cli, await cli.control(first), request);
  }
  if (flags.async) {
    const reason = "With SKAPI_INVITE nothing is left to collect a job, so --async cannot work.";
    throw new SkapiError("USAGE", `${reason} Allow the time with --timeout.`);
  }
  const request = await readCall(cli, [first, ...rest], flags);
  const { asInvitedGuest } = await import("../throwaway.ts");
  await asInvitedGuest(invite, flags.timeout, (control, peer) =>
    callAndWait(cli, control, { peer, ...request }),
  );
}

export function callCommand(cli: Cli): Command {
  return command(
    "call",
    "Call a peer's skill and print its output. Ctrl-C cancels the call.\n\n" +
      "With an invite in SKAPI_INVITE, leave out <peer>: the call is made from a throwaway " +
      "identity, and nothing stays running.",
    'skapi call acme summarize request="the Q3 report"',
    "git diff | skapi call acme code-review diff=@-",
    "skapi call acme code-review --input @request.json --async",
    "SKAPI_INVITE=skapi1.… skapi call code-review diff=@change.diff",
  )
    .usage("[options] <peer> <skill> [key=value|key=@file|key=@- ...]")
    .argument("<peer>")
    .argument("[words...]")
    .option("--input <json|@file|->", "the input as a JSON object; key=value adds to it")
    .option("--skill-version <version>", "refuse any other version of the skill")
    .option("--timeout <duration>", "the deadline (default: 5m, or 24h with --async)", asDuration)
    .option("--async", "print a job's id, and do not wait")
    .option("--unchecked", "send without checking the peer's card; a mistake then costs trust")
    .action((first: string, rest: string[], flags: Flags) => call(cli, first, rest, flags));
}
