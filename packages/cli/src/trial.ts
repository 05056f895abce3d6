import { mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Tokens } from "@skapi/agent/model-call";
import type { Config } from "@skapi/host/home/config-schema";
import type { Effect, Scope } from "@skapi/protocol/authority";
import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { Binding, type Observer, type Surroundings } from "@skapi/tools/binding";
import type { Cleared } from "@skapi/guard/call-guard";
import type { Result } from "@skapi/protocol/result";
import { clearOutput } from "@skapi/runner/output";
import { runSkill } from "@skapi/runner/run";
import type { RunResult, Skill } from "@skapi/skill/skill";
import { coveringScope } from "./declaration.ts";
import type { TrialFiles } from "./trial-files.ts";
import { note, oneLine, showLive, styled } from "./terminal.ts";

export interface TrialPlan {
  config: Config;
  skill: Skill;
  surroundings: Surroundings;
  toolServers: Binding["toolServers"];
  taskDir: string | undefined;
  files: TrialFiles | undefined;
  isUnguarded: boolean;
  signal: AbortSignal;
  deadline: number;
}

export interface Trial {
  result: RunResult;
  /** What a new caller would get of a run that is done. */
  leaving: Result<{ cleared: Cleared<Skill> }> | undefined;
  trace: Effect[];
  /** What would allow the trace. */
  authority: Scope;
  /** Each model request, the reviewer's too. */
  requests: Tokens[];
}

function taskFolder(given: string | undefined): string {
  if (given === undefined) {
    const made = mkdtempSync(join(tmpdir(), "skapi-task-"));
    process.once("exit", () => rmSync(made, { recursive: true, force: true }));
    return realpathSync(made);
  }
  if (statSync(given, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(given);
  throw new SkapiError("BAD_FILE", `${given} is not a folder. Give --dir one that exists.`);
}

/** Runs a skill in this process, in the sandbox and under the gate as a peer's call would. */
export async function runTrial(plan: TrialPlan, input: JsonObject): Promise<Trial> {
  const { config, skill, surroundings, files, signal } = plan;
  const workspace = files?.workspace;
  const taskDir = workspace?.dir ?? taskFolder(plan.taskDir);
  const trace: Effect[] = [];
  const declarable: Effect[] = [];
  const requests: Tokens[] = [];
  let steps = 0;
  const observer: Observer = {
    onEffect(effect, isDeclarable) {
      trace.push(effect);
      if (isDeclarable) declarable.push(effect);
    },
    onProgress: (fraction) => showLive(`${Math.round(fraction * 100)}%`),
    onStep: () => showLive(`step ${++steps}`),
    onTokens: (used) => requests.push(used),
    onLog(text) {
      showLive("");
      note(styled("dim", text));
    },
  };
  const binding = new Binding(skill, surroundings, {
    config,
    signal,
    deadline: () => plan.deadline,
    taskDir,
    workspace: workspace && { ...workspace, sent: files?.sent },
    observer,
    toolServers: plan.toolServers,
    isUnguarded: plan.isUnguarded,
  });
  binding.guard.addCallerFiles(files?.sent ?? []);
  const result = await runSkill(binding, input);
  const leaving =
    result.status === "done"
      ? await clearOutput(binding, result, (await files?.written()) ?? []).catch((error: unknown) =>
          signal.aborted ? undefined : Promise.reject(error as Error),
        )
      : undefined;
  showLive("");
  const { remarks } = binding.guard;
  if (remarks !== undefined) note(styled("dim", `Leak guard: ${oneLine(remarks)}`));
  return { result, leaving, trace, authority: coveringScope(declarable, taskDir), requests };
}
