// A review as SARIF 2.1.0, with one run for each reviewer.

import manifest from "../../../../package.json" with { type: "json" };
import { isAtLeast, type PlacedFinding, type ReviewReport } from "@skapi/workflow/review";
import { detailOf, reviewerLabel, reviewVerdict } from "./review.ts";
import { stepResult } from "./run.ts";

/** In a message, SARIF reads `[text](target)` as a link, and `{0}` as an argument. */
function message(text: string): { text: string } {
  return { text: text.replaceAll(/[\\[\]]/g, "\\$&").replaceAll(/[{}]/g, "$&$&") };
}

function resultOf(found: PlacedFinding, { failOn }: ReviewReport, prefix: string): object {
  const { path, line, severity, title } = found;
  const uri = `${prefix}${path}`.split("/").map(encodeURIComponent).join("/");
  const physicalLocation = {
    artifactLocation: { uri },
    ...(line !== null && { region: { startLine: line } }),
  };
  return {
    ruleId: severity,
    level: isAtLeast(found, failOn) ? "error" : severity === "low" ? "note" : "warning",
    message: message(`${title}\n\n${detailOf(found)}`.trim() || severity),
    ...(path !== null && { locations: [{ physicalLocation }] }),
  };
}

export function reviewSarif(report: ReviewReport, prefix: string): object {
  const runs = report.reviews.map((step) => {
    const name = reviewerLabel({ peer: step.peer.name, skill: step.skill });
    const findings = report.findings.filter((found) => reviewerLabel(found) === name);
    const rules = [...new Set(findings.map(({ severity }) => severity))].map((id) => ({
      id,
      shortDescription: { text: `A finding of ${id} severity` },
    }));
    const isDone = step.state === "done";
    const isWhole = isDone && report.keptBack.length === 0;
    const fault = {
      level: "error",
      message: message(isDone ? reviewVerdict(report) : stepResult(step)),
    };
    return {
      tool: { driver: { name: `skapi ${name}`, version: manifest.version, rules } },
      automationDetails: { id: `skapi/${name}/` },
      invocations: [
        { executionSuccessful: isWhole, ...(!isWhole && { toolExecutionNotifications: [fault] }) },
      ],
      // An empty list would say that it found nothing, and close its earlier alerts.
      ...(isDone && { results: findings.map((found) => resultOf(found, report, prefix)) }),
    };
  });
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs };
}
