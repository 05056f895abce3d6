// Which model reviews a skill's results, and what the owner is told of it.

import { modelEndpoint, type ModelUser } from "@skapi/agent/model-config";
import type { Config } from "@skapi/host/home/config-schema";
import type { Result } from "@skapi/protocol/result";
import type { Candidate } from "./exam.ts";

export const WITHOUT_REVIEWER =
  "Without a reviewer only the skill's own words are counted, so a caller can get it reworded, translated or in a cipher.";

/** Undefined if the reviewer is off. Unless another is named, a skill's text stays with its own model. */
export function candidateFor(
  config: Config,
  skill: ModelUser | undefined,
  marks: string | undefined,
): Result<Candidate> | undefined {
  const { reviewer: model } = config.guard;
  if (model === "off") return undefined;
  const named = { view: { name: "" }, configured: { model }, setting: "guard.reviewer" };
  const user = model === undefined && skill !== undefined ? skill : named;
  const endpoint = modelEndpoint(config, user);
  return endpoint.ok
    ? { ok: true, value: { config, user, endpoint: endpoint.value, marks } }
    : endpoint;
}

export function failedExam({ endpoint }: Candidate, mistake: string): string {
  return (
    `${endpoint.name} has failed the test for reviewers: ${mistake.replace(/\.$/, "")}. So the results that it should review are held. ` +
    `Name another model, or off, in guard.reviewer in config.yaml or in SKAPI_REVIEWER, and restart. ${WITHOUT_REVIEWER}`
  );
}
