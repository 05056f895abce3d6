// For tests and benchmarks only.
import type { Tokens } from "@skapi/agent/model-call";
import { Config } from "@skapi/host/home/config-schema";
import type { Effect } from "@skapi/protocol/authority";
import type { JsonObject } from "@skapi/protocol/json";
import { Binding, type Observer, type Surroundings, type Occasion } from "@skapi/tools/binding";
import { runSkill } from "./run.ts";
import type { RunResult, Skill } from "@skapi/skill/skill";

/** A call's result, and all that it reported on the way. */
export type Observed = RunResult & {
  trace: Effect[];
  logs: string[];
  progress: number[];
  steps: number;
  cachedTokens: number;
  /** As the provider reported them. */
  tokens: { input: number; output: number };
  requests: Tokens[];
};

/** Runs a skill in this process, as the core would. */
export async function observe(
  skill: Skill,
  input: JsonObject = {},
  given: Partial<Surroundings & Occasion> = {},
): Promise<Observed> {
  const seen: Omit<Observed, keyof RunResult> = {
    trace: [],
    logs: [],
    progress: [],
    steps: 0,
    cachedTokens: 0,
    requests: [],
    tokens: { input: 0, output: 0 },
  };
  const observer: Observer = {
    onEffect: (effect) => seen.trace.push(effect),
    onLog: (line) => seen.logs.push(line),
    onProgress: (fraction) => seen.progress.push(fraction),
    onStep() {
      seen.steps++;
    },
    onTokens(used) {
      seen.requests.push(used);
      if (used.isEstimate) return;
      seen.tokens.input += used.input;
      seen.tokens.output += used.output;
      seen.cachedTokens += used.cached;
    },
  };
  const binding = new Binding(
    skill,
    { served: new Map(), reserved: [], roots: [], ...given },
    { config: Config.parse({}), signal: new AbortController().signal, observer, ...given },
  );
  return { ...(await runSkill(binding, input)), ...seen };
}
