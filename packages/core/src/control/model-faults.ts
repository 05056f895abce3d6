import { type ModelEndpoint, modelEndpoint } from "@skapi/agent/model-config";
import { outageOf } from "@skapi/agent/provider/outages";
import type { ModelOutage } from "@skapi/agent/provider/types";
import type { Config } from "@skapi/host/home/config-schema";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import { candidateFor } from "@skapi/review/candidate";
import type { Skill } from "@skapi/skill/skill";

const IN_CONFIG =
  "in config.yaml, which needs no restart. If it is set in the environment, restart with the new one: skapi stop && skapi serve --detach";
const TRIED_AGAIN = "skapi tries it twice a minute, so then see: skapi status";
const WORDS: Record<ModelOutage, [cause: string, fix: string]> = {
  key: ["rejects its key", `Correct the key ${IN_CONFIG}`],
  credit: ["has no credit left", `Add credit at its provider. ${TRIED_AGAIN}`],
  unknown: ["is not known to its server", `Correct its name or URL ${IN_CONFIG}`],
  down: ["does not answer", `Check its server. ${TRIED_AGAIN}`],
};

/** The models that these skills and their reviewers may ask, each once. */
export function endpointsOf(config: Config, skills: Iterable<Skill>): ModelEndpoint[] {
  const used = [...skills]
    .filter(({ runner }) => runner.type !== "mcp")
    .flatMap((skill) => [modelEndpoint(config, skill), candidateFor(config, skill, undefined)])
    .flatMap((found) => (found?.ok ? [found.value] : []))
    .map((found) => ("endpoint" in found ? found.endpoint : found));
  return [...new Map(used.map((one) => [JSON.stringify(one), one])).values()];
}

export function modelFaults(endpoints: ModelEndpoint[]): HealthFault[] {
  return endpoints.flatMap((endpoint) => {
    const found = outageOf(endpoint);
    if (found === undefined) return [];
    const [cause, fix] = WORDS[found.outage];
    const message = `The model ${endpoint.name} ${cause}: ${found.cause.replace(/\.$/, "")}. ${fix}`;
    return healthFault(`model_${found.outage}`, message, endpoint.name);
  });
}
