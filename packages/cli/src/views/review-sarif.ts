// A review as SARIF 2.1.0, with one run for each reviewer.

import manifest from "../../../../package.json" with { type: "json" };
import { isAtLeast, type PlacedFinding, type ReviewReport } from "@skapi/workflow/review";
import { detailOf, reviewerLabel, reviewVerdict } from "./review.ts";
import { stepResult } from "./run.ts";

interface Result {
  ruleId: PlacedFinding["severity"] | "incomplete";
  level: string;
  message: { text: string };
  locations: object[];
}

/** In a message, SARIF reads `[text](target)` as a link, and `{0}` as an argument. */
function message(text: string): { text: string } {
  return { text: text.replaceAll(/[\\[\]]/g, "\\$&").replaceAll(/[{}]/g, "$&$&") };
}

/** GitHub refuses a whole file for one result with no place, so the folder stands in for a file. */
function locationsOf(path: string, line: number | null): object[] {
  const uri = path.split("/").map(encodeURIComponent).join("/") || ".";
  return [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line ?? 1 } } }];
}

function resultOf(found: PlacedFinding, { failOn }: ReviewReport, prefix: string): Result {
  const { path, line, severity, title } = found;
  return {
    ruleId: severity,
    level: isAtLeast(found, failOn) ? "error" : severity === "low" ? "note" : "warning",
    message: message(`${title}\n\n${detailOf(found)}`.trim() || severity),
    locations: locationsOf(prefix + (path ?? ""), line),
  };
}

function ruleOf(id: Result["ruleId"]): object {
  const [name, meaning, help] =
    id === "incomplete"
      ? [
          "An incomplete review",
          "A review is missing, or a changed file was kept back.",
          "Mend what the message names, and run the review again.",
        ]
      : [
          `A finding of ${id} severity`,
          `A reviewer found a problem, and rated it ${id}.`,
          "The message is the reviewer's opinion. Check it against the code.",
        ];
  return {
    id,
    shortDescription: { text: name },
    fullDescription: { text: meaning },
    help: { text: help },
  };
}

export function reviewSarif(report: ReviewReport, prefix: string): object {
  const runs = report.reviews.map((step) => {
    const name = reviewerLabel({ peer: step.peer.name, skill: step.skill });
    const results = report.findings
      .filter((found) => reviewerLabel(found) === name)
      .map((found) => resultOf(found, report, prefix));
    const isDone = step.state === "done";
    const isWhole = isDone && report.keptBack.length === 0;
    const fault = {
      level: "error",
      message: message(isDone ? reviewVerdict(report) : `${name}: ${stepResult(step)}`),
    };
    // Most readers show only results, and would take a run with none for a clean one.
    if (!isWhole)
      results.push({ ruleId: "incomplete", ...fault, locations: locationsOf(prefix, null) });
    const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map(ruleOf);
    return {
      tool: { driver: { name: `skapi ${name}`, version: manifest.version, rules } },
      automationDetails: { id: `skapi/${name}/` },
      invocations: [
        { executionSuccessful: isWhole, ...(!isWhole && { toolExecutionNotifications: [fault] }) },
      ],
      results,
    };
  });
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs };
}
