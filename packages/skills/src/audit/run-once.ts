import type { Config } from "@skapi/host/home/config-schema";
import type { JsonObject } from "@skapi/protocol/json";
import { runSkill } from "../run.ts";
import type { RunResult, Skill } from "../skill.ts";

export interface Setting {
  config: Config;
  /** The skills that it may call, if it declares them. */
  others: readonly Skill[];
  /** Real paths that stay closed to it, besides the skills' own. */
  reserved: readonly string[];
  signal: AbortSignal;
}

/** A call as a peer's would run, as far as the leak guard: its output is filtered and checked. */
export async function runOnce(
  skill: Skill,
  input: JsonObject,
  setting: Setting,
): Promise<RunResult> {
  const { config } = setting;
  const skills = [...setting.others, skill];
  const ignore = (): void => {};
  const result = await runSkill(
    {
      skill,
      config,
      taskDir: undefined,
      origins: {},
      served: new Map(skills.map((one) => [one.view.name, one])),
      reserved: [...setting.reserved, ...skills.flatMap((one) => one.folder ?? one.path ?? [])],
      signal: AbortSignal.any([setting.signal, AbortSignal.timeout(config.limits.call_deadline)]),
      onProgress: ignore,
      onEffect: ignore,
      onTokens: ignore,
      onLog: ignore,
    },
    input,
  );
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
