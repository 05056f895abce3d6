// What a model's tokens cost. The table is the one that came with the library: only its
// `updatePrices` would take another, and nothing calls that.

import { ONE_USD } from "@skapi/protocol/cost";
import type { ModelEndpoint } from "../model-config.ts";

/** `input` includes what was read from a cache and written to one, and `output` the reasoning. */
export interface Metered {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  reasoning: number;
}

export interface Tariff {
  /** In billionths of a USD. Null if no price is known. */
  costOf(used: Metered): number | null;
  /** The most tokens that the model reads, if that is known. */
  window?: number | undefined;
}

export const UNKNOWN_TARIFF: Tariff = { costOf: () => null };
/** What the providers that report a write to their cache charge for it, against plain input. */
const CACHE_WRITE_FACTOR = 1.25;
/** Nobody runs these on a machine of their own, so an unknown server is a gateway to their maker. */
const CLOSED_MODEL = /^(?:(?:anthropic|openai|google)\/)?((?:claude-|gemini-|gpt-\d|o\d).*)$/i;

function ownTariff(price: NonNullable<ModelEndpoint["price"]>): Tariff["costOf"] {
  const { cache_read: read = price.input, cache_write: write = CACHE_WRITE_FACTOR * price.input } =
    price;
  return ({ input, cacheRead, cacheWrite, output }) => {
    const plain = input - cacheRead - cacheWrite;
    const perMillion =
      plain * price.input + cacheRead * read + cacheWrite * write + output * price.output;
    return Math.round(perMillion * (ONE_USD / 1e6));
  };
}

async function listedTariff({ provider, name, url }: ModelEndpoint): Promise<Tariff> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const closed = CLOSED_MODEL.exec(name)?.[1];
  const server =
    provider === "openai-compatible" ? { providerApiUrl: url } : { providerId: provider };
  const found = calcPrice({}, name, server) ?? (closed && calcPrice({}, closed));
  if (!found) return UNKNOWN_TARIFF;
  // An entry with no prices is a free model, or one whose price the table lacks.
  if (found.model_price["input_mtok"] === undefined && !name.endsWith(":free"))
    return UNKNOWN_TARIFF;
  const listed = { ...found.provider, models: [{ ...found.model, match: { contains: "" } }] };
  return {
    window: found.model.context_window,
    costOf(used) {
      const usage = {
        input_tokens: used.input,
        cache_read_tokens: used.cacheRead,
        cache_write_tokens: used.cacheWrite,
        output_tokens: used.output,
        output_reasoning_tokens: used.reasoning,
      };
      const priced = calcPrice(usage, name, { provider: listed });
      return priced && Math.round(priced.total_price * ONE_USD);
    },
  };
}

export async function tariffOf(endpoint: ModelEndpoint): Promise<Tariff> {
  const listed = await listedTariff(endpoint);
  return endpoint.price ? { ...listed, costOf: ownTariff(endpoint.price) } : listed;
}
