import type { ModelEndpoint } from "../model-config.ts";
import { inDialectOf } from "./dialects.ts";
import { transportTo } from "./transport.ts";
import type { ProviderModel } from "./types.ts";

/** A provider's package builds its parsers anew for each model, which takes longer than a step. */
const made = new Map<string, Promise<ProviderModel>>();
/** More than an owner configures. An audit has a new address for each call. */
const MAX_KEPT_MODELS = 64;

async function makeModel(endpoint: ModelEndpoint): Promise<ProviderModel> {
  const { provider, name, url, key } = endpoint;
  const post = transportTo(endpoint);
  const inDialect = inDialectOf(post);
  const settings = { baseURL: url, fetch: inDialect as typeof fetch };
  // With no key a package would take one from the environment, whatever the URL.
  const keyed = { ...settings, apiKey: key ?? "none" };
  // Azure takes its keys in a header of its own, and only Entra's tokens as a bearer.
  const headers = provider === "azure" && key && !key.startsWith("eyJ") ? { "api-key": key } : {};
  const chat = async (): Promise<ProviderModel> =>
    (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
      ...settings,
      name: "skapi",
      headers,
      ...(key && { apiKey: key }),
    })(name);
  switch (provider) {
    case "anthropic":
      return (await import("./anthropic.ts")).anthropicModel(endpoint, post);
    case "openai":
    case "azure":
      return (await import("./responses.ts")).responsesModel(endpoint, headers, chat);
    case "google":
      return (await import("@ai-sdk/google")).createGoogle({
        ...keyed,
        fetch: post as typeof fetch,
      })(name);
    case "openrouter":
      return (await import("./openrouter.ts")).openRouterModel(endpoint, inDialect);
    case "groq":
      return (await import("@ai-sdk/groq")).createGroq(keyed)(name);
    case "cerebras":
      return (await import("@ai-sdk/cerebras")).createCerebras(keyed)(name);
    case "openai-compatible":
      return chat();
  }
}

export function providerModel(endpoint: ModelEndpoint): Promise<ProviderModel> {
  const key = JSON.stringify(endpoint);
  const model = made.get(key) ?? makeModel(endpoint);
  if (made.size >= MAX_KEPT_MODELS) made.clear();
  made.set(key, model);
  return model;
}
