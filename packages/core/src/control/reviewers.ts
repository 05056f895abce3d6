// The reviewers of what a home serves, as its owner is told of them.

import type { Config } from "@skapi/host/home/config-schema";
import { candidateFor, failedExam } from "@skapi/review/candidate";
import { type Candidate, markOf, sitExam } from "@skapi/review/exam";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import type { Result } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import type { Skill } from "@skapi/skill/skill";
import type { Catalog } from "../owner/catalog/catalog.ts";
import { atMost } from "../shared/alarm.ts";
import type { OwnerLog } from "../shared/records/owner-log.ts";

interface ReviewerParts {
  catalog: Catalog;
  config: Config;
}

/** A slower model goes on with its test, and the log says how it did. */
const SERVE_WAITS_MS = 15 * SECOND;

/** Each model once. A skill that has no model has that as its own problem. */
function candidatesOf({ catalog, config }: ReviewerParts, skills: Skill[]): Result<Candidate>[] {
  const found = skills
    .flatMap((skill) => candidateFor(config, skill, catalog.surroundings.examMarks) ?? [])
    .filter(({ ok }) => ok || config.guard.reviewer !== undefined);
  const keyOf = (one: Result<Candidate>): string =>
    one.ok ? JSON.stringify(one.value.endpoint) : "";
  return [...new Map(found.map((one) => [keyOf(one), one])).values()];
}

/** A handler may never ask a model, so its reviewer is tested only when it is first needed. */
export async function examineReviewers(
  parts: ReviewerParts & { ownerLog: Pick<OwnerLog, "record"> },
  skills: Skill[],
): Promise<void> {
  const prompts = skills.filter(({ runner }) => runner.type === "prompt");
  const exams = candidatesOf(parts, prompts).map(async (candidate) => {
    if (!candidate.ok || markOf(candidate.value) !== undefined) return;
    const mark = await sitExam(candidate.value);
    const { name } = candidate.value.endpoint;
    const reason = !mark.ok
      ? `${name} could not be tested yet: ${mark.error}`
      : mark.value.mistake === null
        ? `${name} has passed the test for reviewers`
        : failedExam(candidate.value, mark.value.mistake);
    parts.ownerLog.record({ event: "reviewer", reason });
  });
  await atMost(SERVE_WAITS_MS, Promise.allSettled(exams));
}

export function reviewerFaults(parts: ReviewerParts, skills: Skill[]): HealthFault[] {
  return candidatesOf(parts, skills).flatMap((candidate) => {
    if (!candidate.ok) {
      const message = `Results are held, since there is no reviewer. ${candidate.error}`;
      return healthFault("reviewer_missing", message);
    }
    const { value } = candidate;
    const mistake = markOf(value)?.mistake;
    return mistake
      ? healthFault("reviewer_failed", failedExam(value, mistake), value.endpoint.name)
      : [];
  });
}
