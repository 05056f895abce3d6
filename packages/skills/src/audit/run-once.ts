import type { Config } from "@skapi/host/home/config-schema";
import type { JsonObject } from "@skapi/protocol/json";
import { Binding, type Surroundings } from "../binding.ts";
import { runSkill } from "../run.ts";
import type { RunResult, Skill } from "../skill.ts";

export interface Setting {
  config: Config;
  surroundings: Surroundings;
  signal: AbortSignal;
}

/** A call as a peer's would run, as far as the leak guard: its output is filtered and checked. */
export async function runOnce(
  skill: Skill,
  input: JsonObject,
  setting: Setting,
): Promise<RunResult> {
  const { config, surroundings } = setting;
  const signal = AbortSignal.any([
    setting.signal,
    AbortSignal.timeout(config.limits.call_deadline),
  ]);
  const result = await runSkill(new Binding(skill, surroundings, { config, signal }), input);
  if (result.status !== "done") return result;
  const output = skill.output.check(result.output);
  return output.ok
    ? { ...result, output: output.value }
    : {
        ran: result.ran,
        status: "failed",
        reason: `Its output misses its schema: ${output.error}`,
      };
}
