import { join } from "node:path";
import { count } from "@skapi/client/words/format";
import { BUNDLED, shippedPath } from "@skapi/host/shipped";
import type { JsonObject } from "@skapi/protocol/json";
import { shellWord } from "@skapi/protocol/shell";
import type { CaseStudy, Holding } from "@skapi/showcase/demo/case-study";
import { ROLES } from "@skapi/showcase/demo/cast";
import { REVIEWERS } from "@skapi/showcase/demo/gate";
import { type Repair, SAMPLE_DIFF, SAMPLE_PROJECT } from "@skapi/showcase/demo/repair";
import type { RunReport } from "@skapi/workflow/execute";
import type { ReviewReport } from "@skapi/workflow/review";
import { indent, type Line, oneLine, styled } from "../terminal.ts";
import { diffLines } from "./files.ts";
import { findingLines, reviewVerdict } from "./review.ts";
import { okrResult, stepResult } from "./run.ts";

/** What the example workflow's `outputs` hold for each step. */
interface Verdict {
  summary?: string;
  findings?: { file: string; line: number; severity: string; message: string }[];
  notes?: string;
}

const WIDEST = 100;

/** Breaks a line between words, to the terminal's width, with the rest under the end of `lead`. */
function wrap(lead: string, text: string): string {
  const room = Math.max(30, Math.min(process.stdout.columns || WIDEST, WIDEST) - lead.length);
  const pieces =
    text.match(new RegExp(String.raw`\S(?:.{0,${room - 2}}\S)?(?=\s|$)|\S+`, "g")) ?? [];
  return lead + pieces.join(`\n${" ".repeat(lead.length)}`);
}

function heading(text: string): Line[] {
  return ["", styled("bold", text)];
}

function fieldNames({ properties }: JsonObject): string {
  return Object.keys(properties ?? {}).join(", ");
}

export function specialistLines(specialists: Holding[]): Line[] {
  return [
    ...heading("1. What the owners hold"),
    ...specialists.flatMap(({ name, holds }) =>
      holds.flatMap(({ skill, hidden, prompt, codeLines }) => {
        const lead = `  ${name.padEnd(10)}`;
        if (hidden) return [`${lead}${skill}: a hidden skill`];
        const size = `a prompt of ${prompt.length.toLocaleString("en")} characters, and ${codeLines} lines of code`;
        return [
          wrap(lead, `${skill}: ${size}`),
          styled(
            "dim",
            `${" ".repeat(lead.length)}"${oneLine(prompt).replace(/(?<=^.{50,}?) .*/, "")} …"`,
          ),
        ];
      }),
    ),
    ...heading("2. What the orchestrator can see"),
    ...specialists.flatMap(({ name, shows }) =>
      shows.flatMap((view) => [
        wrap(`  ${name.padEnd(10)}`, `${view.name}: ${oneLine(view.description)}`),
        styled(
          "dim",
          wrap(
            " ".repeat(12),
            `takes ${fieldNames(view.inputSchema)}; returns ${fieldNames(view.outputSchema)}`,
          ),
        ),
      ]),
    ),
  ];
}

function verdictLines({ findings = [], notes }: Verdict): Line[] {
  const places = findings.map(({ file, line }) => `${oneLine(file)}:${line}`);
  const width = Math.min(32, Math.max(...places.map((place) => place.length)));
  return [
    ...findings.map(({ severity, message }, index) => {
      const place = `    ${severity.padEnd(8)}${places[index]?.padEnd(width)}  `;
      const text =
        place.length > 46
          ? `${place.trimEnd()}\n${wrap(" ".repeat(12), message)}`
          : wrap(place, message);
      return severity === "low" ? text : styled(severity === "high" ? "red" : "yellow", text);
    }),
    ...(notes ? [indent(notes, "    | ")] : []),
  ];
}

export function reviewLines(report: RunReport, source: string): Line[] {
  return [
    ...heading(`3. The review of ${source}`),
    ...report.steps.flatMap((step) => {
      const verdict = (report.outputs[step.name] ?? {}) as Verdict;
      return [
        wrap(`  ${step.name.padEnd(10)}`, verdict.summary ?? stepResult(step)),
        ...verdictLines(verdict),
      ];
    }),
    ...report.warnings.map((warning) => styled("yellow", wrap("  ", warning))),
    ...(report.okr ? [styled("dim", wrap("  ", okrResult(report.okr)))] : []),
  ];
}

export function repairLines({ sent, leftOut, turns, changes, ok }: Repair): Line[] {
  const kept = leftOut.map(({ path, reason }) => ` ${path} stays here: ${reason}.`).join("");
  const spoken = (who: string, text: string): Line[] =>
    text.split("\n").map((line, at) => wrap(`  ${(at === 0 ? who : "").padEnd(14)}`, line));
  return [
    ...heading("4. A fix, in the sample project"),
    styled(
      "dim",
      wrap("  ", `The orchestrator sends ${count(sent, "file")} to fix-finding.${kept}`),
    ),
    ...turns.flatMap(({ said, heard }) => [
      ...spoken("orchestrator", said),
      ...spoken("quality", heard),
    ]),
    "",
    ...diffLines(changes, "    "),
    "",
    ok
      ? styled("dim", "  The orchestrator's files changed only when it applied this.")
      : styled("red", "  The fix did not go as it should."),
  ];
}

export function gateLines(report: ReviewReport): Line[] {
  const findings = findingLines(report)
    .filter(Boolean)
    .map((line) =>
      typeof line === "string" ? indent(line) : styled(line.style, indent(line.text)),
    );
  const outcome = report.verdict === "findings" ? " In CI, that stops the merge." : "";
  return [
    ...heading("5. The fixed project, before a merge"),
    styled("dim", `  skapi review ${REVIEWERS.join(" ")}`),
    ...findings,
    wrap("  ", reviewVerdict(report) + outcome),
  ];
}

export function checkLines({ checks, ok }: CaseStudy): Line[] {
  const failed = checks.filter((check) => !check.ok).map(({ id }) => id);
  const failure =
    failed.length > 0
      ? `Failed: ${failed.join(", ")}.`
      : "The checks passed, but a review or the fix did not finish.";
  return [
    ...heading("6. The protocol's goals, checked on this run"),
    ...checks.flatMap(({ id, goal, ok: passed, observed }) => [
      styled(passed ? "green" : "red", `  ${passed ? "pass" : "FAIL"}  ${id}  ${goal}`),
      ...observed.map((seen) =>
        seen.ok ? wrap(" ".repeat(12), seen.text) : styled("red", wrap(" ".repeat(12), seen.text)),
      ),
    ]),
    "",
    ok ? styled("green", `All ${checks.length} checks passed.`) : styled("red", failure),
  ];
}

export function nextLines(examples: string): Line[] {
  return [
    "Review a change of your own:  git diff | skapi demo -",
    "Keep the agents to play with: skapi demo --keep",
    `The skills and the workflow:  ${examples}`,
  ];
}

export function keptLines(dir: string, examples: string): Line[] {
  const example = (file: string): string => shellWord(join(examples, file));
  return [
    ...heading("The agents are still running. Try:"),
    ...(BUNDLED ? [] : [`  PATH=${shellWord(shippedPath("bin"))}:"$PATH"`]),
    `  DEMO=${shellWord(dir)}`,
    '  skapi --home "$DEMO/orchestrator" discover quality',
    `  skapi --home "$DEMO/orchestrator" call quality code-review diff=@${example(SAMPLE_DIFF)}`,
    `  skapi --home "$DEMO/orchestrator" chat quality fix-finding request=src/orders.ts:20 --dir ${example(SAMPLE_PROJECT)}`,
    `  skapi --home "$DEMO/orchestrator" review ${REVIEWERS.join(" ")} --dir "$DEMO/${SAMPLE_PROJECT}" --fail-on critical`,
    `  git diff | skapi --home "$DEMO/orchestrator" run ${example("review.yaml")} diff=@-`,
    '  skapi --home "$DEMO/quality" trust okr-done orchestrator',
    '  skapi --home "$DEMO/quality" logs',
    ...heading("To stop them and delete their homes:"),
    `  for agent in ${Object.keys(ROLES).join(" ")}; do skapi --home "$DEMO/$agent" stop; done`,
    `  rm -r ${shellWord(dir)}`,
  ];
}
