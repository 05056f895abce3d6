import { createOpenRouter } from "@openrouter/ai-sdk-provider";
import type { ModelEndpoint } from "../model-config.ts";
import { mayHaveNextStep } from "./caching.ts";
import type { JsonPost, ProviderModel } from "./types.ts";

/** For a small model OpenRouter would otherwise drop the middle of a long prompt, and not say so. */
const WHOLE_PROMPT = { plugins: [{ id: "context-compression", enabled: false }] };
const CACHED = { openrouter: { cacheControl: { type: "ephemeral" } } };

export function openRouterModel({ name, url, key }: ModelEndpoint, post: JsonPost): ProviderModel {
  const settings = { baseURL: url, apiKey: key ?? "none", fetch: post as typeof fetch };
  const model = createOpenRouter({ ...settings, extraBody: WHOLE_PROMPT }).chat(name);
  return {
    doGenerate(request) {
      // Claude caches only when asked to, and charges for that, so only where a step may follow.
      const isWorthCaching = name.includes("anthropic/") && mayHaveNextStep(request);
      return model.doGenerate(isWorthCaching ? { ...request, providerOptions: CACHED } : request);
    },
  };
}
