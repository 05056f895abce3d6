import { resolve } from "node:path";
import type { Control } from "@skapi/protocol/control-api";
import { SkapiError } from "@skapi/protocol/errors";
import { SEVERITIES, type Severity } from "@skapi/protocol/findings";
import type { Ceiling } from "@skapi/protocol/money";
import { costFault } from "@skapi/workflow/cost";
import type { StepReport } from "@skapi/workflow/execute";
import { judgeReview, parseReviewer, planReview } from "@skapi/workflow/review";
import { createRun, loadRun, type WorkflowRun } from "@skapi/workflow/store";
import { type Command, Option } from "commander";
import { type Cli, command } from "../cli.ts";
import { followRun, keyOption, runAdvice } from "../follow-run.ts";
import { interruption } from "../interrupt.ts";
import { withPeers } from "../invited-peers.ts";
import { asAmount } from "../money-values.ts";
import { type Line, note, say, sayJson, styled, warnLabelled, whileWaiting } from "../terminal.ts";
import { asNonEmpty } from "../values.ts";
import { changeLines } from "../views/files.ts";
import {
  findingLines,
  githubLines,
  reviewerLabel,
  reviewMarkdown,
  reviewVerdict,
} from "../views/review.ts";
import { reviewSarif } from "../views/review-sarif.ts";

interface Flags {
  dir: string;
  base?: string;
  chain?: true;
  request?: string;
  failOn?: Severity;
  key?: string;
  maxPrice?: Ceiling;
  resume?: string;
  format: "text" | "markdown" | "sarif" | "github" | "json";
}

const EXIT_CODES = { passed: 0, incomplete: 1, findings: 4 };

/** A code host names a file from the top of its repository. */
async function prefixOf(dir: string | undefined): Promise<string> {
  const { repositoryOf, revParse } = await import("@skapi/workspace/git");
  return (dir && repositoryOf(dir) && (await revParse(dir, "--show-prefix"))) || "";
}

/** Many review skills also write a report. */
function writtenLines({ peer, skill, job, changes = [] }: StepReport): Line[] {
  if (changes.length === 0) return [];
  return [
    `${reviewerLabel({ peer: peer.name, skill })} also changed files. See them with: skapi jobs diff ${job}`,
    ...changeLines(changes),
  ];
}

async function finish(
  control: Control,
  run: WorkflowRun,
  { format }: Flags,
  kept: boolean,
): Promise<void> {
  const resumedBy = kept ? "review" : undefined;
  const report = await judgeReview(control, run.plan, await followRun(control, run, resumedBy));
  const dir = run.plan.files?.dir;
  if (format === "json") sayJson(report);
  else if (format === "sarif") sayJson(reviewSarif(report, await prefixOf(dir)));
  else if (format === "github") say(githubLines(report, await prefixOf(dir)));
  else say(format === "markdown" ? [reviewMarkdown(report)] : findingLines(report));
  warnLabelled(...report.warnings);
  note(
    ...(kept ? report.reviews.flatMap(writtenLines) : []),
    styled(report.ok ? "green" : "red", reviewVerdict(report)),
    ...runAdvice(run, report.reviews, resumedBy),
  );
  process.exitCode ||= EXIT_CODES[report.verdict];
}

async function review(cli: Cli, names: string[], given: Flags): Promise<void> {
  const flags: Flags = { ...given, format: cli.json ? "json" : given.format };
  const { base, chain, request, failOn, key, resume } = flags;
  if (resume !== undefined) {
    const run = loadRun(cli.home, resume);
    if (run.plan.failOn === undefined)
      throw new SkapiError(
        "USAGE",
        `That is a workflow's run. Go on with: skapi run --resume ${resume}`,
      );
    if (names.length > 0) warnLabelled("A resumed review keeps the reviewers that it began with.");
    return finish(await cli.control(), run, flags, true);
  }
  if (names.length === 0)
    throw new SkapiError("USAGE", "Name the reviewers: skapi review <peer>/<skill> ...");
  const reviewers = names.map(parseReviewer);
  await withPeers(
    cli,
    reviewers.map(({ peer }) => peer),
    async (control, home) => {
      const order = { reviewers, dir: resolve(flags.dir), base, chain, request, failOn };
      const planning = planReview(control, order, { key, signal: interruption() });
      const plan = await whileWaiting("Waiting for the peers' cards", planning);
      const tooDear = costFault(plan.steps, flags.maxPrice);
      if (tooDear) throw tooDear;
      await finish(control, createRun(home, plan), flags, home === cli.home);
    },
  );
}

export function reviewCommand(cli: Cli): Command {
  const ordering = [
    new Option("--base <commit>", "review what differs from this commit").argParser(asNonEmpty),
    new Option("--chain", "give each reviewer the findings of those before it"),
    new Option("--request <text>", "tell the reviewers what to look for"),
    new Option("--fail-on <level>", "the least severity that fails it (default: high)").choices(
      SEVERITIES,
    ),
    new Option(
      "--max-price <amount>",
      "accept the prices, if all the reviews cost at most this",
    ).argParser(asAmount),
  ];
  const made = command(
    "review [reviewers...]",
    "Have peers' skills review a folder, or a change to it. Exits 4 for findings at --fail-on or above, and 1 if a review is missing.\n\n" +
      "With an invite for each peer <name> in SKAPI_INVITE_<NAME>, it runs from a throwaway identity.",
    "skapi review acme/code-review --base main",
    "skapi review acme/code-review globex/security-review --base main --format sarif > ../review.sarif",
  )
    .usage("[options] <peer>/<skill> ...")
    .option("--dir <dir>", "the folder to send", asNonEmpty, ".");
  for (const option of ordering) made.addOption(option.conflicts("resume"));
  return made
    .addOption(keyOption())
    .option("--resume <id>", "go on with a review, and try again only the reviewers that failed")
    .addOption(
      new Option("--format <format>", "how to print the findings")
        .choices(["text", "markdown", "sarif", "github", "json"])
        .default("text"),
    )
    .action((names: string[], flags: Flags) => review(cli, names, flags));
}
