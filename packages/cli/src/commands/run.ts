import { existsSync } from "node:fs";
import { formatTime } from "@skapi/client/words/format";
import { progressText } from "@skapi/client/words/remarks";
import { costFault } from "@skapi/workflow/cost";
import { executeRun, type RunReport } from "@skapi/workflow/execute";
import { parseWorkflow } from "@skapi/workflow/file";
import { type Plan, planRun, resolveInputs } from "@skapi/workflow/plan";
import { checkGivenFiles } from "@skapi/workflow/step-files";
import { createRun, loadRun, type WorkflowRun } from "@skapi/workflow/store";
import { readTextFile } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import type { Control } from "@skapi/protocol/control-api";
import type { Job } from "@skapi/protocol/control/calls";
import { errorInfo, messageOf, SkapiError } from "@skapi/protocol/errors";
import type { Ceiling } from "@skapi/protocol/money";
import { MIB, SECOND } from "@skapi/protocol/units";
import { type Command, Option } from "commander";
import { type Cli, command } from "../cli.ts";
import { readInput } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { wordedForGuest } from "../make-call.ts";
import { asAmount } from "../money-values.ts";
import {
  NOT_KEPT,
  pendingLines,
  takeChanges,
  type TakeFlags,
  withTakeOptions,
} from "../take-changes.ts";
import {
  type Line,
  note,
  say,
  sayJson,
  showLive,
  styled,
  warnLabelled,
  whileWaiting,
} from "../terminal.ts";
import { leftOutLines, filePreviewLines, transferBar } from "../views/files.ts";
import { reportMarkdown } from "../views/run-markdown.ts";
import {
  okrResult,
  previewLines,
  previewOf,
  reportLines,
  stepResult,
  runVerdict,
} from "../views/run.ts";
import {
  previewFiles,
  type SendFlags,
  sendsFiles,
  withSendOptions,
  filesToSend,
} from "../workspace-flags.ts";

interface Flags extends SendFlags, TakeFlags {
  dryRun?: true;
  resume?: string;
  maxPrice?: Ceiling;
  format: "text" | "markdown" | "json";
}

const STEP_STYLES = { done: "green", failed: "red", held: "yellow", skipped: "yellow" } as const;

function liveText([name, job]: [string, Job]): string {
  const { state, delayedBy, transfer } = job;
  if (transfer && !job.silentSince)
    return `${name}: ${transfer.direction} ${transferBar(transfer)}`;
  const waiting = delayedBy === null ? "sent" : "held back by the peer";
  return `${name}: ${job.queued ? "queued" : state === "accepted" ? "running" : waiting}, ${progressText(job)}`;
}

/** Each start and end is a line on stderr, and a terminal also shows what is running. */
async function follow(control: Control, run: WorkflowRun, resumable: boolean): Promise<RunReport> {
  const signal = interruption();
  const live = new Map<string, Job>();
  const timer = setInterval(() => showLive([...live].map(liveText).join(" | ")), SECOND / 2);
  const tell = (line: Line): void => {
    showLive("");
    note(line);
  };
  const resume = `skapi run --resume ${run.id}`;
  note(styled("dim", `Run ${run.id}.${resumable ? ` If it is interrupted: ${resume}` : ""}`));
  try {
    return await executeRun(control, run, {
      signal,
      onOkr: ({ name, deadline }) =>
        tell(`OKR ${name} ends with the run${deadline ? `, or at ${formatTime(deadline)}` : ""}.`),
      onJob({ name, skill, peer }, job) {
        if (!live.has(name)) tell(`${name}: calling ${skill} at ${peer.name}`);
        if (job.silentSince && !live.get(name)?.silentSince)
          tell(`${name}: ${peer.name} does not answer; job ${job.job} stays open`);
        leftOutLines(job.leftOut).forEach(tell);
        live.set(name, job);
      },
      onStep(step) {
        live.delete(step.name);
        tell(styled(STEP_STYLES[step.state], `${step.name}: ${stepResult(step)}`));
      },
    });
  } catch (error) {
    if (!resumable) {
      // Nobody will collect these, so their owners should not go on paying for them.
      await Promise.allSettled(
        [...live.values()].map(({ job }) => control("jobs/cancel", { job })),
      );
      const silent = live.values().find(({ job }) => job === errorInfo(error).job);
      throw silent ? wordedForGuest(error, silent) : error;
    }
    const code = error instanceof SkapiError ? error.code : "INTERNAL";
    const open = run.plan.okr ? ", and the OKR stays open until its deadline" : "";
    const cause = signal.aborted
      ? `Interrupted. Calls that were sent go on${open}.`
      : messageOf(error);
    throw new SkapiError(signal.aborted ? "CANCELLED" : code, `${cause}\nContinue with: ${resume}`);
  } finally {
    clearInterval(timer);
    showLive("");
  }
}

function printReport(report: RunReport, format: Flags["format"]): void {
  if (report.okr) note(okrResult(report.okr));
  if (format === "json") sayJson(report);
  else say(format === "markdown" ? [reportMarkdown(report)] : reportLines(report));
  warnLabelled(...report.warnings);
  note(styled(report.ok ? "green" : "red", runVerdict(report)));
  if (!report.ok) process.exitCode = 1;
}

function checkTaking({ changesFrom }: Plan, { apply, out }: Flags): void {
  if (changesFrom !== undefined || (!apply && out === undefined)) return;
  const advice =
    "Give a step a workspace. If several have one, add: changes: ${{ steps.NAME.files }}";
  throw new SkapiError("USAGE", `The workflow does not say whose changes to take. ${advice}`);
}

function heldAdvice({ id, plan }: WorkflowRun, resumable: boolean): string {
  const open = plan.okr ? " The OKR stays open until its deadline." : "";
  return resumable
    ? `A held result costs nothing until you get it.${open} Once it is released, continue with: skapi run --resume ${id}`
    : "A throwaway identity cannot collect a held result. Ask its owner to look at it, and then run this again.";
}

/** Runs it and deals with its changes. Those of a run that failed are never applied. */
async function finish(
  control: Control,
  run: WorkflowRun,
  flags: Flags,
  kept: boolean,
): Promise<void> {
  const report = await follow(control, run, kept);
  const { job, changes = [] } = report;
  let taken = false;
  try {
    if (job !== undefined && (report.ok || !flags.apply))
      taken = (await takeChanges(control, job, flags)) !== undefined;
  } catch (error) {
    Object.assign(report, { ok: false, reason: `its changes were refused. ${messageOf(error)}` });
  }
  printReport(report, flags.format);
  if (report.steps.some(({ state }) => state === "held")) note(heldAdvice(run, kept));
  if (job !== undefined && !taken && changes.length > 0)
    note(...(kept ? pendingLines(job, changes, flags.out) : [NOT_KEPT]));
}

async function start(cli: Cli, path: string, pairs: string[], flags: Flags): Promise<void> {
  const { dryRun, format } = flags;
  const workflow = parseWorkflow(readTextFile(path, MIB, { warn: warnLabelled }), path);
  const { fields: inputs } = await readInput(cli.home, pairs);
  // A forgotten input should not cost the start of a daemon.
  resolveInputs(workflow, inputs);
  const files = filesToSend(flags);
  checkGivenFiles(workflow, files);

  async function proceed(control: Control, home: Home, defaultPeer?: string): Promise<void> {
    const planning = planRun(control, workflow, {
      inputs,
      files,
      defaultPeer,
      signal: interruption(),
    });
    const plan = await whileWaiting("Waiting for the peers' cards", planning);
    checkTaking(plan, flags);
    const tooDear = costFault(plan.steps, flags.maxPrice);
    if (tooDear && !dryRun) throw tooDear;
    if (!dryRun) return finish(control, createRun(home, plan), flags, home === cli.home);
    const workspace = sendsFiles(flags) ? await previewFiles(cli.home, files) : undefined;
    if (format === "json") sayJson({ ...previewOf(plan), workspace });
    else
      say([
        ...(workspace ? [...filePreviewLines(workspace), ""] : []),
        ...previewLines(previewOf(plan)),
      ]);
    warnLabelled(...plan.warnings, ...(tooDear ? [tooDear.message] : []));
  }

  const invite = process.env["SKAPI_INVITE"];
  const namesPeers = [...workflow.steps.values()].every(({ peer }) => peer !== undefined);
  if (!invite || (namesPeers && existsSync(cli.home.agent)))
    return proceed(await cli.control(), cli.home);
  const { asInvitedGuest } = await import("../throwaway.ts");
  await asInvitedGuest(invite, undefined, (control, peer, home) => proceed(control, home, peer));
}

async function run(
  cli: Cli,
  path: string | undefined,
  pairs: string[],
  given: Flags,
): Promise<void> {
  const flags: Flags = { ...given, format: cli.json ? "json" : given.format };
  if (flags.resume === undefined) {
    if (path !== undefined) return start(cli, path, pairs, flags);
    throw new SkapiError("USAGE", "Name the workflow: skapi run <workflow.yaml> [key=value ...]");
  }
  const stored = loadRun(cli.home, flags.resume);
  if (path !== undefined || sendsFiles(flags))
    warnLabelled("A resumed run keeps the workflow and the inputs that it began with.");
  checkTaking(stored.plan, flags);
  await finish(await cli.control(), stored, flags, true);
}

export function runCommand(cli: Cli): Command {
  const made = command(
    "run [workflow] [inputs...]",
    "Check a workflow against its peers' cards, and run it. Exits 1 if a step fails or fail_if is set.\n\n" +
      "With an invite in SKAPI_INVITE, steps that name no peer call the inviter, from a throwaway identity.",
    "git diff | skapi run review.yaml diff=@-",
    "skapi run review.yaml diff=@change.diff --dry-run",
    "skapi run review.yaml diff=@change.diff --format markdown > comment.md",
    "skapi run fix.yaml --dir . --apply",
    "skapi run --resume 3f9a1c07be52",
  )
    .usage("[options] <workflow.yaml> [key=value|key=@file|key=@- ...]")
    .addOption(
      new Option(
        "--dry-run",
        "show which fields would go to whom at what cost, and call nothing",
      ).conflicts("resume"),
    )
    .addOption(
      new Option("--max-price <amount>", "accept the prices, if the whole run costs at most this")
        .argParser(asAmount)
        .conflicts("resume"),
    )
    .option("--resume <id>", "continue an interrupted run; no step runs twice")
    .addOption(
      new Option("--format <format>", "how to print the result")
        .choices(["text", "markdown", "json"])
        .default("text"),
    );
  return withTakeOptions(withSendOptions(made)).action(
    (path: string | undefined, pairs: string[], flags: Flags) => run(cli, path, pairs, flags),
  );
}
