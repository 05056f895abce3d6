// One request to the owner's model.

import type { Result } from "@skapi/protocol/result";
import { MINUTE } from "@skapi/protocol/units";
import type { ModelCall, RequestPurpose, Tokens } from "../model-call.ts";
import type { ModelEndpoint } from "../model-config.ts";
import { stepAnswerOf } from "./answer.ts";
import { RequestCount } from "./counting.ts";
import { ModelFailure, modelFailure, withoutKey } from "./failure.ts";
import { checkAnswer } from "./false-answers.ts";
import { providerModel } from "./models.ts";
import { noteOutage, noteSilence } from "./outages.ts";
import { withRetries } from "./retry.ts";
import { tariffOf } from "./tariff.ts";
import { checkPromptWasRead } from "./truncation.ts";
import type {
  ProviderAnswer,
  ProviderRequest,
  StepAnswer,
  StepFailure,
  StepRequest,
} from "./types.ts";

/** A job may wait for hours, and its owner should know long before. */
const LONG_SILENCE = 5 * MINUTE;

/** Only the call's deadline ends a request, since a local model may rightly take very long. */
async function notingSilence<Answer>(
  { signal, binding }: ModelCall,
  endpoint: ModelEndpoint,
  request: PromiseLike<Answer>,
): Promise<Answer> {
  const began = performance.now();
  const note = (): void => noteSilence(endpoint, performance.now() - began);
  const timer = setInterval(note, LONG_SILENCE).unref();
  try {
    return await request;
  } finally {
    clearInterval(timer);
    if (signal.aborted && Date.now() >= binding.deadline) note();
  }
}

/** The one place where a request leaves. It is counted first, and the count is corrected however it ends. */
async function sendCounted(
  call: ModelCall,
  send: (request: ProviderRequest) => Promise<ProviderAnswer>,
  request: ProviderRequest,
  count: RequestCount,
  purpose: RequestPurpose,
): Promise<ProviderAnswer> {
  const { binding, signal } = call;
  const drawn = await binding.purse?.draw(count, purpose, signal);
  if (drawn?.ok === false) throw new ModelFailure(drawn.error, { kind: "cost" });
  const { output } = drawn?.value ?? count;
  let used: Tokens | undefined;
  try {
    signal.throwIfAborted();
    const began = performance.now();
    try {
      const held = output < count.output ? { ...request, maxOutputTokens: output } : request;
      const answer = await send(held);
      used = count.answered(answer);
      return answer;
    } catch (error) {
      const ms = performance.now() - began;
      used = signal.aborted ? count.cancelled(ms, output) : count.failed(error, ms, output);
      throw error;
    }
  } finally {
    drawn?.value.settle(used);
    if (used) call.spend(used);
  }
}

/**
 * The model either answers the whole of a request, or this gives the cause. A request takes one of
 * the call's transfer slots, and gives it back before any tool runs.
 */
export async function askModel(
  call: ModelCall,
  endpoint: ModelEndpoint,
  { instructions, messages, tools, mayCallTools }: StepRequest,
  purpose: RequestPurpose = call.isReview ? "review" : "work",
): Promise<Result<StepAnswer, StepFailure>> {
  const { maxOutputTokens } = endpoint;
  const request: ProviderRequest = {
    prompt: instructions ? [{ role: "system", content: instructions }, ...messages] : messages,
    ...(tools.length > 0 && { tools, toolChoice: { type: mayCallTools ? "auto" : "none" } }),
    ...(maxOutputTokens !== undefined && { maxOutputTokens }),
    abortSignal: call.signal,
  };
  const [model, tariff] = await Promise.all([providerModel(endpoint), tariffOf(endpoint)]);
  const count = new RequestCount(endpoint, tariff, request);
  const send = (held: ProviderRequest): Promise<ProviderAnswer> =>
    notingSilence(call, endpoint, model.doGenerate(held));
  const attempt = async (): Promise<StepAnswer> => {
    const answer = await call.transfer(() => sendCounted(call, send, request, count, purpose));
    call.binding.observer?.onAnswer?.({ system: instructions, answer: answer.content });
    await checkPromptWasRead(endpoint, request, answer);
    checkAnswer(request, answer);
    return stepAnswerOf(answer);
  };
  try {
    const value = await withRetries(endpoint, call, attempt);
    noteOutage(endpoint, undefined);
    return { ok: true, value };
  } catch (error) {
    call.signal.throwIfAborted();
    const { kind, message, outage } = modelFailure(error, endpoint);
    const cause = withoutKey(message, endpoint);
    if (kind !== "cost") noteOutage(endpoint, outage && { outage, cause });
    return { ok: false, error: { kind, cause, ...(outage && { outage }) } };
  }
}
