import { join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { runCaseStudy } from "@skapi/showcase/demo/case-study";
import { assemble } from "@skapi/showcase/demo/cast";
import { SAMPLE_DIFF, SAMPLE_PROJECT } from "@skapi/showcase/demo/repair";
import { withScratch } from "@skapi/showcase/scratch";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { readSource } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { type Line, note, oneLine, say, styled } from "../terminal.ts";
import {
  checkLines,
  gateLines,
  keptLines,
  nextLines,
  repairLines,
  reviewLines,
  specialistLines,
} from "../views/demo.ts";

async function demo(
  cli: Cli,
  source: string | undefined,
  { keep }: { keep?: true },
): Promise<void> {
  const examples = shippedPath("docs/examples");
  const diff = await readSource(cli.home, source ?? join(examples, SAMPLE_DIFF));
  const title = source === "-" ? "standard input" : oneLine(source ?? "a sample pull request");
  const show = (lines: Line[]): void => say(cli.json ? [] : lines);

  note(
    "Two organisations' agents review and fix a third's code, and keep their methods private.",
    styled("dim", "Starting a relay and three agents, each with its own XMTP identity ..."),
  );
  const { study, dir } = await withScratch({ keep, signal: interruption() }, async (scratch) => {
    const cast = await assemble((role) => scratch.agent(role), examples);
    const project = join(scratch.dir, SAMPLE_PROJECT);
    const running = runCaseStudy(
      cast,
      { diff, project },
      {
        signal: interruption(),
        onSpecialists: (specialists) => show(specialistLines(specialists)),
        onReview: (report) => show(reviewLines(report, title)),
        onRepair: (repair) => show(repairLines(repair)),
        onGate: (report) => show(gateLines(report)),
      },
    );
    return { study: await running.finally(() => cast.wire.close()), dir: scratch.dir };
  });

  cli.print({ ...study, kept: keep ? dir : null }, () => [
    ...checkLines(study),
    ...(keep ? keptLines(dir, examples) : nextLines(examples)),
  ]);
  if (!study.ok) process.exitCode = 1;
}

export function demoCommand(cli: Cli): Command {
  return command(
    "demo [diff]",
    "Start three agents in temporary homes, have two of them review a diff with their private skills, " +
      "have one fix a finding in a sample project, have both review that project, and check the protocol's goals on that run. It needs no key and no network, and uses a model " +
      "only if SKAPI_MODEL names one. Exits 1 if a check fails.",
    "skapi demo",
    "git diff | skapi demo -",
    "skapi demo change.diff --keep",
  )
    .option("--keep", "leave the agents running, and print commands to try")
    .action((source: string | undefined, flags: { keep?: true }) => demo(cli, source, flags));
}
