// One request to the owner's model.

import type { Result } from "@skapi/protocol/result";
import type { ModelCall } from "../model-call.ts";
import type { ModelEndpoint } from "../model-config.ts";
import { stepAnswerOf } from "./answer.ts";
import { modelFailure, withoutKey } from "./failure.ts";
import { checkAnswer } from "./false-answers.ts";
import { providerModel } from "./models.ts";
import { withRetries } from "./retry.ts";
import { checkPromptWasRead } from "./truncation.ts";
import type { ProviderRequest, StepAnswer, StepFailure, StepRequest } from "./types.ts";

/**
 * The model either answers the whole of a request, or this gives the cause. A request takes one of
 * the call's transfer slots, and gives it back before any tool runs.
 */
export async function askModel(
  call: ModelCall,
  endpoint: ModelEndpoint,
  { instructions, messages, tools, mayCallTools }: StepRequest,
): Promise<Result<StepAnswer, StepFailure>> {
  const { name, maxOutputTokens } = endpoint;
  const request: ProviderRequest = {
    prompt: instructions ? [{ role: "system", content: instructions }, ...messages] : messages,
    ...(tools.length > 0 && { tools, toolChoice: { type: mayCallTools ? "auto" : "none" } }),
    ...(maxOutputTokens !== undefined && { maxOutputTokens }),
    abortSignal: call.signal,
  };
  const model = await providerModel(endpoint);
  const attempt = async (): Promise<StepAnswer> => {
    const answer = await call.transfer(async () => model.doGenerate(request));
    const { inputTokens, outputTokens } = answer.usage;
    call.spend({
      model: name,
      input: inputTokens.total ?? 0,
      output: outputTokens.total ?? 0,
      cached: inputTokens.cacheRead ?? 0,
    });
    call.binding.observer?.onAnswer?.({ system: instructions, answer: answer.content });
    await checkPromptWasRead(endpoint, request, answer);
    checkAnswer(request, answer);
    return stepAnswerOf(answer);
  };
  try {
    return { ok: true, value: await withRetries(endpoint, call, attempt) };
  } catch (error) {
    call.signal.throwIfAborted();
    const { kind, message } = modelFailure(error, endpoint);
    return { ok: false, error: { kind, cause: withoutKey(message, endpoint) } };
  }
}
