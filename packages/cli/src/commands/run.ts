import { costFault } from "@skapi/workflow/cost";
import type { RunReport } from "@skapi/workflow/execute";
import { parseWorkflow } from "@skapi/workflow/file";
import { type Plan, planRun, resolveInputs } from "@skapi/workflow/plan";
import { checkGivenFiles } from "@skapi/workflow/step-files";
import { createRun, loadRun, type WorkflowRun } from "@skapi/workflow/store";
import { readTextFile } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import type { Control } from "@skapi/protocol/control-api";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import type { Ceiling } from "@skapi/protocol/money";
import { MIB } from "@skapi/protocol/units";
import { type Command, Option } from "commander";
import { type Cli, command } from "../cli.ts";
import { readInput } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { followRun, keyOption, runAdvice } from "../follow-run.ts";
import { withPeers } from "../invited-peers.ts";
import { asAmount } from "../money-values.ts";
import {
  NOT_KEPT,
  pendingLines,
  takeChanges,
  type TakeFlags,
  withTakeOptions,
} from "../take-changes.ts";
import { note, say, sayJson, styled, warnLabelled, whileWaiting } from "../terminal.ts";
import { filePreviewLines } from "../views/files.ts";
import { reportMarkdown } from "../views/run-markdown.ts";
import { okrResult, previewLines, previewOf, reportLines, runVerdict } from "../views/run.ts";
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
  key?: string;
  maxPrice?: Ceiling;
  format: "text" | "markdown" | "json";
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

/** Runs it and deals with its changes. Those of a run that failed are never applied. */
async function finish(
  control: Control,
  run: WorkflowRun,
  flags: Flags,
  kept: boolean,
): Promise<void> {
  const resumedBy = kept ? "run" : undefined;
  const report = await followRun(control, run, resumedBy);
  const { job, changes = [] } = report;
  let taken = false;
  try {
    if (job !== undefined && (report.ok || !flags.apply))
      taken = (await takeChanges(control, job, flags)) !== undefined;
  } catch (error) {
    Object.assign(report, { ok: false, reason: `its changes were refused. ${messageOf(error)}` });
  }
  printReport(report, flags.format);
  note(...runAdvice(run, report.steps, resumedBy));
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
      key: flags.key,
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

  const peers = [...workflow.steps.values()].map(({ peer }) => peer);
  await withPeers(cli, peers, proceed);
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
      "With an invite in SKAPI_INVITE, steps that name no peer call the inviter, from a throwaway identity. SKAPI_INVITE_<NAME> holds one for the peer <name>.",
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
    .addOption(keyOption())
    .option(
      "--resume <id>",
      "go on with a run, and try its failed steps again; none that succeeded runs twice",
    )
    .addOption(
      new Option("--format <format>", "how to print the result")
        .choices(["text", "markdown", "json"])
        .default("text"),
    );
  return withTakeOptions(withSendOptions(made)).action(
    (path: string | undefined, pairs: string[], flags: Flags) => run(cli, path, pairs, flags),
  );
}
