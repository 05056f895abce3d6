import type { ModelEndpoint } from "@skapi/agent/model-config";
import { tariffOf, UNKNOWN_TARIFF } from "@skapi/agent/provider/tariff";
import { isLoopback } from "@skapi/protocol/network";

/** The limits in tokens may allow far more than their amounts. A model on this machine sends no bill. */
export async function unpricedWarnings(endpoints: ModelEndpoint[]): Promise<string[]> {
  const used = endpoints.filter(({ url, price }) => price === undefined && !isLoopback(url));
  const names = new Set<string>();
  for (const endpoint of used)
    if ((await tariffOf(endpoint)) === UNKNOWN_TARIFF) names.add(endpoint.name);
  return [...names].map(
    (name) =>
      `The model ${name} has no known price, so the limits on cost count a million of its tokens as 1 USD. Give it one as price, beside its name in config.yaml.`,
  );
}
