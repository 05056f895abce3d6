// A review's findings. A reviewer's text stays text in each format.

import { count } from "@skapi/client/words/format";
import { printable } from "@skapi/client/words/printable";
import type { Severity } from "@skapi/protocol/findings";
import { isAtLeast, type PlacedFinding, type ReviewReport } from "@skapi/workflow/review";
import { inert, type Line, oneLine, styled } from "../terminal.ts";
import { fencedMarkdown, inlineMarkdown, listMarkdown } from "./run-markdown.ts";
import { stepResult } from "./run.ts";

/** GitHub refuses a comment of over 65,536 characters. */
const COMMENT_LENGTH = 64_000;
const DETAIL_LENGTH = 4000;
const VERDICT_LENGTH = 2000;
const RESULT_LENGTH = 500;
const TITLE_LENGTH = 200;

function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

function titleOf({ title }: PlacedFinding): string {
  return shortened(oneLine(title), TITLE_LENGTH);
}

function placeOf({ path, line }: PlacedFinding): string {
  return path === null ? "" : line === null ? path : `${path}:${line}`;
}

export function reviewerLabel({ peer, skill }: Pick<PlacedFinding, "peer" | "skill">): string {
  return `${peer}/${skill}`;
}

export function detailOf({ detail, claimed }: PlacedFinding): string {
  const doubt =
    claimed && `Its reviewer placed it at ${oneLine(claimed)}, which is not in what was sent.`;
  return [detail.trim(), doubt].filter(Boolean).join("\n");
}

export function reviewVerdict({ reason, findings, failOn }: ReviewReport): string {
  if (reason !== null) return inert(`The review failed: ${oneLine(reason)}.`);
  return findings.length === 0
    ? "The review passed, with no findings."
    : `The review passed, with ${count(findings.length, "finding")} below ${failOn}.`;
}

export function findingLines({ findings, failOn }: ReviewReport): Line[] {
  return findings.flatMap((found) => {
    const place = found.path === null ? "" : ` ${placeOf(found)}`;
    const head = `${found.severity}${place}: ${titleOf(found)} (${reviewerLabel(found)})`;
    const detail = inert(detailOf(found)).split("\n").filter(Boolean);
    return [
      styled(isAtLeast(found, failOn) ? "red" : "yellow", inert(oneLine(head))),
      ...detail.map((line) => `    ${line}`),
      "",
    ];
  });
}

function escapedForGithub(text: string, special: RegExp): string {
  return inert(text).replaceAll(special, (found) => encodeURIComponent(found));
}

/** Workflow commands, which GitHub shows on the lines of a pull request. */
export function githubLines(report: ReviewReport, prefix: string): Line[] {
  const data = (text: string): string => escapedForGithub(text, /[%\r\n]/g);
  const property = (text: string): string => escapedForGithub(text, /[%\r\n:,]/g);
  const levelOf = (found: { severity: Severity }): string =>
    isAtLeast(found, report.failOn) ? "error" : found.severity === "low" ? "notice" : "warning";
  const annotations = report.findings.map((found) => {
    const properties = [
      found.path !== null && `file=${property(prefix + found.path)}`,
      found.line !== null && `line=${found.line}`,
      `title=${property(`${found.severity}: ${titleOf(found)} (${reviewerLabel(found)})`)}`,
    ].filter(Boolean);
    const message = shortened(detailOf(found), DETAIL_LENGTH) || titleOf(found);
    return `::${levelOf(found)} ${properties.join(",")}::${data(message)}`;
  });
  const gap = report.verdict === "incomplete" ? [`::error::${data(reviewVerdict(report))}`] : [];
  return [...gap, ...annotations];
}

/** Prose reads best as prose, and code keeps its shape only in a fence. */
function detailMarkdown(detail: string): string {
  return detail
    .split(/^[ \t]*`{3,}[\w+#.-]*[ \t]*$/m)
    .map((part, at) =>
      at % 2 === 1
        ? fencedMarkdown(part.replace(/^\n/, ""))
        : part
            .split("\n")
            .filter((line) => line.trim())
            .map((line) => inlineMarkdown(line.trim()))
            .join("  \n"),
    )
    .filter(Boolean)
    .join("\n\n");
}

function findingMarkdown(found: PlacedFinding): string {
  const source = [placeOf(found), `from ${reviewerLabel(found)}`].filter(Boolean).join(", ");
  return [
    `### ${found.severity}: ${inlineMarkdown(titleOf(found))}`,
    inlineMarkdown(source),
    detailMarkdown(printable(shortened(detailOf(found), DETAIL_LENGTH))),
  ].join("\n\n");
}

/** One comment for a pull request: the verdict, the findings that fit, and last who reviewed. */
export function reviewMarkdown(report: ReviewReport): string {
  const head = `## ${inlineMarkdown(shortened(reviewVerdict(report), VERDICT_LENGTH))}`;
  const reviews = report.reviews.map((step) => ({
    reviewer: shortened(oneLine(reviewerLabel({ ...step, peer: step.peer.name })), TITLE_LENGTH),
    result: shortened(stepResult(step), RESULT_LENGTH),
  }));
  const foot = `### Reviewers\n\n${listMarkdown(reviews)}`;
  let length = head.length + foot.length;
  const shown = report.findings
    .map((found) => inert(findingMarkdown(found)))
    .filter((text) => (length += text.length + 2) < COMMENT_LENGTH);
  const more = report.findings.length - shown.length;
  const rest = `There is no room here for ${count(more, "more finding")}, none of them more severe.`;
  return [head, ...shown, ...(more > 0 ? [rest] : []), foot].join("\n\n");
}
