import type { LanguageModel } from "ai";
import type { ModelCall } from "./model-call.ts";
import type { ModelEndpoint } from "./model-config.ts";
import { whyNoAnswer } from "./provider/false-answers.ts";
import { providerModel } from "./provider/models.ts";
import { withRetries } from "./provider/retry.ts";
import { whyTruncated } from "./provider/truncation.ts";
import type { Model } from "./provider/types.ts";

/** A provider's package builds its parsers anew for each model, which takes longer than a step. */
let last: { key: string; model: Promise<Model> } | undefined;

function modelAt(endpoint: ModelEndpoint): Promise<Model> {
  const key = JSON.stringify(endpoint);
  if (last?.key !== key) last = { key, model: providerModel(endpoint) };
  return last.model;
}

/**
 * The owner's model, which either answers the whole of a request or rejects with the cause. A
 * request takes one of the call's transfer slots, and gives it back before any tool runs.
 */
export async function connect(endpoint: ModelEndpoint, call: ModelCall): Promise<LanguageModel> {
  const [ai, model] = await Promise.all([import("ai"), modelAt(endpoint)]);
  return ai.wrapLanguageModel({
    model,
    middleware: {
      async wrapGenerate({ doGenerate, params }) {
        const send = () => call.transfer(async () => doGenerate());
        const answer = await withRetries(endpoint, call, send);
        const { inputTokens, outputTokens } = answer.usage;
        call.spend({
          model: endpoint.name,
          input: inputTokens.total ?? 0,
          output: outputTokens.total ?? 0,
          cached: inputTokens.cacheRead ?? 0,
        });
        const fault = (await whyTruncated(endpoint, params, answer)) ?? whyNoAnswer(params, answer);
        if (fault !== undefined) throw new Error(fault);
        return answer;
      },
    },
  });
}
