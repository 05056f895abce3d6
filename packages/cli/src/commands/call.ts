import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import type { Ceiling } from "@skapi/protocol/money";
import { type Command, Option } from "commander";
import { failAsGuest } from "../changes-so-far.ts";
import { type Cli, command } from "../cli.ts";
import { readInput } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { invitesFor } from "../invited-peers.ts";
import { finishCall, startCall } from "../make-call.ts";
import { asAmount } from "../money-values.ts";
import { withRunOptions } from "../run-flags.ts";
import { type SessionFlags, sessionOf, withSessionOptions } from "../session-flags.ts";
import { printOutcome, type TakeFlags, withTakeOptions } from "../take-changes.ts";
import { note } from "../terminal.ts";
import { asDuration, asJobKey } from "../values.ts";
import { filePreviewLines } from "../views/files.ts";
import { previewFiles, type SendFlags, withSendOptions, filesToSend } from "../workspace-flags.ts";

interface Flags extends SendFlags, TakeFlags, SessionFlags {
  dryRun?: true;
  input?: string;
  skillVersion?: string;
  timeout?: number;
  async?: true;
  unchecked?: true;
  maxPrice?: Ceiling;
  key?: string;
}

type CallWords = Omit<CallRequest, "peer">;

async function callAndWait(
  cli: Cli,
  control: Control,
  request: CallRequest,
  flags: Flags & { guest?: boolean },
): Promise<void> {
  const signal = interruption();
  signal.throwIfAborted();
  // Not abandoned on a signal: without its id, the job could not be cancelled.
  const started = await startCall(control, { ...request, rejoin: { which: "abandoned" } });
  const outcome = await finishCall(control, started, signal, flags.guest).catch((error: unknown) =>
    flags.guest && flags.run
      ? failAsGuest(cli, control, started.job, flags, error)
      : Promise.reject(error),
  );
  await printOutcome(cli, control, started, outcome, flags);
}

async function callLater(cli: Cli, control: Control, request: CallRequest): Promise<void> {
  const started = await startCall(control, { ...request, async: true });
  cli.print(started, () => [started.job]);
  if (!cli.json) note(`Started. Get its output with: skapi jobs wait ${started.job}`);
}

async function readCall(cli: Cli, words: string[], flags: Flags): Promise<CallWords> {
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
    maxPrice: flags.maxPrice,
    key: flags.key,
    workspace: filesToSend(flags),
    ...(await readInput(cli.home, pairs, flags.input)),
  };
}

async function call(cli: Cli, first: string, rest: string[], flags: Flags): Promise<void> {
  if (flags.dryRun) {
    const preview = await previewFiles(cli.home, filesToSend(flags));
    return cli.print(preview, () => filePreviewLines(preview));
  }
  if (flags.async && (flags.apply || flags.out !== undefined))
    throw new SkapiError(
      "USAGE",
      "--async does not wait for the changes. Take them later with: skapi jobs apply <job>",
    );
  const namesPeer = rest[0]?.includes("=") === false;
  const invites = invitesFor(cli, [namesPeer ? first : undefined]);
  if (invites === undefined) {
    const request = { peer: first, ...(await readCall(cli, rest, flags)), ...sessionOf(flags) };
    return (flags.async ? callLater : callAndWait)(cli, await cli.control(first), request, flags);
  }
  if (flags.async) {
    const reason = "With SKAPI_INVITE nothing is left to collect a job, so --async cannot work.";
    throw new SkapiError("USAGE", `${reason} Leave it out, and the command waits.`);
  }
  if ((flags.continue ?? flags.session) !== undefined)
    throw new SkapiError(
      "USAGE",
      "With SKAPI_INVITE each call has a new identity, so it has no session. For a conversation, run: skapi connect <invite>",
    );
  const request = await readCall(cli, invites[0].name ? rest : [first, ...rest], flags);
  const { asInvitedGuest } = await import("../throwaway.ts");
  await asInvitedGuest(invites, flags.timeout, (control, peer) =>
    callAndWait(cli, control, { peer, ...request }, { ...flags, guest: true }),
  );
}

export function callCommand(cli: Cli): Command {
  const made = command(
    "call",
    "Call a peer's skill and print its output. Ctrl-C cancels the call; a closed terminal leaves it running.\n\n" +
      "With an invite in SKAPI_INVITE, leave out <peer>: the call is made from a throwaway " +
      "identity, and nothing stays running.",
    'skapi call acme summarize request="the Q3 report"',
    "git diff | skapi call acme code-review diff=@-",
    'skapi call acme react-best-practices request="Fix the slow list" --dir .',
    'skapi call acme tdd request="Fix the date parser" --dir . --run "npm test"',
    'skapi call acme react-best-practices request="Now the table" --continue',
    "skapi call acme code-review --input @request.json --async",
    "SKAPI_INVITE=skapi1.… skapi call code-review diff=@change.diff",
  )
    .usage("[options] <peer> <skill> [key=value|key=@file|key=@- ...]")
    .argument("<peer>")
    .argument("[words...]")
    .option("--input <json|@file|->", "the input as a JSON object; key=value adds to it")
    .option("--skill-version <version>", "refuse any other version of the skill")
    .option(
      "--timeout <duration>",
      "limit the whole call (default: 5m to be taken, or 24h with --async, and then what its owner allows)",
      asDuration,
    )
    .option("--max-price <amount>", "accept a price up to this, for this job alone", asAmount)
    .addOption(
      new Option(
        "--accepted-price",
        "pay only a price accepted before; for a command that a model completes",
      ).conflicts("maxPrice"),
    )
    .addOption(
      new Option(
        "--key <key>",
        "name the job, so that whoever of your account repeats the call gets it, and pays nothing more",
      )
        .argParser(asJobKey)
        .conflicts(["continue", "session"]),
    )
    .option("--async", "print a job's id, and do not wait")
    .option("--unchecked", "send without checking the peer's card; a mistake then costs trust");
  return withSessionOptions(withTakeOptions(withRunOptions(withSendOptions(made))))
    .option(
      "--dry-run",
      "list the files that would be sent and what --run could see, and send nothing",
    )
    .action((first: string, rest: string[], flags: Flags) => call(cli, first, rest, flags));
}
