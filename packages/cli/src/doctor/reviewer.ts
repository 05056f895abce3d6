import type { ModelUser } from "@skapi/agent/model-config";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import { candidateFor, failedExam, WITHOUT_REVIEWER } from "@skapi/review/candidate";
import { markOf, sitExam } from "@skapi/review/exam";
import { type DoctorCheck, fault, ok, warning } from "./check.ts";

async function checkReviewer(home: Home, config: Config, skill?: ModelUser): Promise<DoctorCheck> {
  const name = skill === undefined ? "reviewer" : `reviewer of ${skill.view.name}`;
  const candidate = candidateFor(config, skill, home.reviewers);
  if (candidate === undefined) return warning(name, `It is off. ${WITHOUT_REVIEWER}`);
  if (!candidate.ok) return fault(name, candidate.error);
  const model = candidate.value.endpoint.name;
  // One that has failed may have been replaced under its name.
  if (markOf(candidate.value)?.mistake !== null) {
    const mark = await sitExam(candidate.value);
    if (!mark.ok) return fault(name, `${model} could not be tested: ${mark.error}`);
    if (mark.value.mistake !== null)
      return fault(name, failedExam(candidate.value, mark.value.mistake));
  }
  return ok(name, `${model} has passed the test for reviewers`);
}

export async function checkReviewers(home: Home, config: Config): Promise<DoctorCheck[]> {
  const { reviewer } = config.guard;
  const own = [...config.skills]
    .filter(([, { model }]) => model !== undefined)
    .map(([name, configured]) => ({ view: { name }, configured }));
  const isCommon = config.model !== undefined || (reviewer === "off" ? own.length > 0 : reviewer);
  const skills = [...(isCommon ? [undefined] : []), ...(reviewer === undefined ? own : [])];
  const checks: DoctorCheck[] = [];
  for (const skill of skills) checks.push(await checkReviewer(home, config, skill));
  return checks;
}
