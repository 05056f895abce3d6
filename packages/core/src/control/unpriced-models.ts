import { modelEndpoint } from "@skapi/agent/model-config";
import { tariffOf, UNKNOWN_TARIFF } from "@skapi/agent/provider/tariff";
import type { Config } from "@skapi/host/home/config-schema";
import { isLoopback } from "@skapi/protocol/network";
import { candidateFor } from "@skapi/review/candidate";
import type { Skill } from "@skapi/skill/skill";

/** The limits in tokens may allow far more than their amounts. A model on this machine sends no bill. */
export async function unpricedWarnings(config: Config, served: Iterable<Skill>): Promise<string[]> {
  const used = [...served]
    .filter(({ runner }) => runner.type !== "mcp")
    .flatMap((skill) => [modelEndpoint(config, skill), candidateFor(config, skill, undefined)])
    .flatMap((found) => (found?.ok ? [found.value] : []))
    .map((found) => ("endpoint" in found ? found.endpoint : found))
    .filter(({ url, price }) => price === undefined && !isLoopback(url));
  const names = new Set<string>();
  for (const endpoint of new Map(used.map((one) => [`${one.url} ${one.name}`, one])).values())
    if ((await tariffOf(endpoint)) === UNKNOWN_TARIFF) names.add(endpoint.name);
  return [...names].map(
    (name) =>
      `The model ${name} has no known price, so the limits on cost count a million of its tokens as 1 USD. Give it one as price, beside its name in config.yaml.`,
  );
}
