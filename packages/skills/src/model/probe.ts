import type { Config } from "@skapi/host/home/config-schema";
import { Binding } from "../binding.ts";
import { closureSkill } from "../closure.ts";
import { modelProblem } from "../model-config.ts";
import { runSkill } from "../run.ts";

const PROBE_TOKENS = 16;

/** Sends the model one tiny request, the way a skill would. Gives the problem, if there is one. */
export async function probeModel(config: Config, signal: AbortSignal): Promise<string | undefined> {
  if (config.model === undefined || modelProblem(config)) return modelProblem(config);
  // A reasoning model spends so few tokens before its first word, but it has been reached.
  let hasReplied = false;
  const skill = closureSkill({
    name: "probe",
    description: "Probe.",
    prompt: "Answer in one word.",
  });
  // It declares no authority, so there is nothing to close to it.
  const binding = new Binding(
    skill,
    { served: new Map(), reserved: [], roots: [] },
    {
      config: { ...config, model: { ...config.model, max_output_tokens: PROBE_TOKENS } },
      signal,
      observer: { onTokens: () => void (hasReplied = true) },
    },
  );
  const result = await runSkill(binding, { request: "Hello." });
  if (result.status === "done" || hasReplied) return undefined;
  const cause = result.status === "aborted" ? "The model did not answer in time" : result.reason;
  return `${cause.replace(/\.$/, "")}. Check SKAPI_MODEL, SKAPI_MODEL_URL and SKAPI_MODEL_KEY, or model: in config.yaml.`;
}
