import type { ModelEndpoint } from "../model-config.ts";
import { inDialectOf } from "./dialects.ts";
import { transportTo } from "./transport.ts";
import type { Model } from "./types.ts";

/** Always a provider's own object: given a name, `ai` would send the prompt to its gateway. */
export async function providerModel(endpoint: ModelEndpoint): Promise<Model> {
  const { provider, name, url, key } = endpoint;
  const post = transportTo(endpoint);
  const settings = { baseURL: url, fetch: inDialectOf(endpoint, post) as typeof fetch };
  // With no key a package would take one from the environment, whatever the URL.
  const keyed = { ...settings, apiKey: key ?? "none" };
  switch (provider) {
    case "anthropic":
      return (await import("./anthropic.ts")).anthropicModel(endpoint, post);
    case "openai":
      return (await import("@ai-sdk/openai")).createOpenAI(keyed).chat(name);
    case "groq":
      return (await import("@ai-sdk/groq")).createGroq(keyed)(name);
    case "cerebras":
      return (await import("@ai-sdk/cerebras")).createCerebras(keyed)(name);
    case "azure":
    case "openai-compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      // Azure takes its keys in a header of its own, and only Entra's tokens as a bearer.
      const isAzureKey = provider === "azure" && key && !key.startsWith("eyJ");
      return createOpenAICompatible({
        ...settings,
        name: "skapi",
        ...(key && { apiKey: key }),
        ...(isAzureKey && { headers: { "api-key": key } }),
      })(name);
    }
  }
}
