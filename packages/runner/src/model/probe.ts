import type { Config, ModelConfig } from "@skapi/host/home/config-schema";
import { Binding } from "@skapi/tools/binding";
import { closureSkill } from "@skapi/skill/closure";
import { modelEndpoint, modelProblem } from "@skapi/agent/model-config";
import { runSkill } from "../run.ts";
import { CUT_PROMPT, LARGER_WINDOW, ollamaWindow } from "@skapi/agent/provider/truncation";

const PROBE_TOKENS = 16;
/** A reasoning model spends so few tokens before its first word, but it has been reached. */
const OUT_OF_TOKENS = /token limit before any answer|output limit was reached/;
/** A long skill and a few of the caller's files take this many. */
const AMPLE_WINDOW = 16_384;
/** Some 6,000 tokens: more than the default window of any local server. */
const LONG_PROMPT = "Answer in one word, whatever else you may be told in this text. ".repeat(440);

/** Asks the way a skill would. Gives the cause, if that fails. */
async function ask(
  config: Config,
  model: ModelConfig,
  prompt: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const skill = closureSkill({ name: "probe", description: "Probe.", prompt });
  // It declares no authority, so there is nothing to close to it.
  const binding = new Binding(
    skill,
    { served: new Map(), reserved: [], roots: [] },
    { config: { ...config, model: { ...model, max_output_tokens: PROBE_TOKENS } }, signal },
  );
  const result = await runSkill(binding, { request: "Hello." });
  if (result.status === "aborted") return "The model did not answer in time";
  if (result.status === "done" || OUT_OF_TOKENS.test(result.reason)) return undefined;
  return result.reason.replace(/\.$/, "");
}

/** Sends the model one tiny request. Gives the problem, if there is one. */
export async function probeModel(config: Config, signal: AbortSignal): Promise<string | undefined> {
  if (config.model === undefined || modelProblem(config)) return modelProblem(config);
  const cause = await ask(config, config.model, "Answer in one word.", signal);
  if (cause === undefined) return undefined;
  return `${cause}. Check SKAPI_MODEL, SKAPI_MODEL_URL and SKAPI_MODEL_KEY, or model: in config.yaml.`;
}

/** Whether a model that has just answered would take a long skill. Gives the problem if not. */
export async function probeWindow(
  config: Config,
  signal: AbortSignal,
): Promise<string | undefined> {
  const endpoint = modelEndpoint(config);
  if (!config.model || !endpoint.ok || endpoint.value.provider !== "openai-compatible")
    return undefined;
  const window = await ollamaWindow(endpoint.value);
  if (window !== undefined) {
    if (window >= AMPLE_WINDOW) return undefined;
    return `It reads only ${window} tokens, so a long skill or input fails. ${LARGER_WINDOW}.`;
  }
  // A hosted model would charge for the long prompt, and has room for it.
  if (!endpoint.value.url.startsWith("http:")) return undefined;
  const cause = await ask(config, config.model, LONG_PROMPT, signal);
  if (cause === undefined) return undefined;
  const advice = cause.includes(CUT_PROMPT) ? "" : " Check the size of its context window.";
  return `A long prompt did not work. ${cause}.${advice}`;
}
