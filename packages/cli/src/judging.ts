// Only `skill check` asks a model about a skill. All else shows the judgement that it has kept.

import { callAlone, countedCost, type Tokens } from "@skapi/agent/model-call";
import { modelEndpoint } from "@skapi/agent/model-config";
import type { Config } from "@skapi/host/home/config-schema";
import { MINUTE } from "@skapi/protocol/units";
import { askForJudgement } from "@skapi/runner/judge/ask";
import { isJudgeable, keepJudgement, keptJudgement } from "@skapi/skill/needs/judgement";
import type { Skill } from "@skapi/skill/skill";
import { showLive } from "./terminal.ts";

export interface Judging {
  requests: Tokens[];
  /** Why each skill that was to be judged was not. */
  failures: Map<Skill, string>;
}

const PATIENCE_MS = 5 * MINUTE;
const TOO_DEAR = "This check has cost as much as limits.job_cost. Run it again for the rest.";

/** One after another, since a local server answers one at a time. Each is kept as it comes. */
export async function judgeSkills(
  config: Config,
  folder: string,
  skills: Skill[],
  again: boolean,
): Promise<Judging> {
  const requests: Tokens[] = [];
  const failures = new Map<Skill, string>();
  /** By model: a fault that the next skill would meet too. */
  const faults = new Map<string, string>();

  async function whyNot(skill: Skill): Promise<string | undefined> {
    const endpoint = modelEndpoint(config, skill);
    if (!endpoint.ok) return "It has no model to judge it.";
    const { url, name } = endpoint.value;
    if (faults.has(url + name)) return faults.get(url + name);
    const spent = requests.reduce((sum, used) => sum + countedCost(used), 0);
    if (spent >= config.limits.job_cost) return TOO_DEAR;
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const call = {
      ...callAlone(config, signal),
      spend: (used: Tokens) => void requests.push(used),
    };
    const late = { kind: "outage", cause: `${name} did not answer in time.` };
    const asked = await askForJudgement(call, endpoint.value, skill).catch((error: unknown) =>
      signal.aborted ? { ok: false as const, error: late } : Promise.reject(error as Error),
    );
    if (asked.ok) {
      keepJudgement(folder, skill, asked.value);
      return undefined;
    }
    const { kind, cause } = asked.error;
    if (kind === "outage" || kind === "tools") faults.set(url + name, cause);
    return cause;
  }

  const open = skills.filter((one) => isJudgeable(one) && (again || !keptJudgement(folder, one)));
  for (const [at, skill] of open.entries()) {
    showLive(`Asking your model about skill ${at + 1} of ${open.length}`);
    const cause = await whyNot(skill);
    if (cause !== undefined) failures.set(skill, cause);
  }
  showLive("");
  return { requests, failures };
}
