import { existsSync } from "node:fs";
import { commandToAllow } from "@skapi/protocol/control/wanted";
import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { droppedKeys } from "@skapi/protocol/schema/dropped";
import { applyFields } from "@skapi/protocol/schema/fields";
import { DAY } from "@skapi/protocol/units";
import { DECLINE_REASONS } from "@skapi/protocol/unanswered";
import { modelProblem } from "@skapi/agent/model-config";
import { linkServers } from "@skapi/runner/mcp/links";
import type { Skill } from "@skapi/skill/skill";
import type { Cli } from "../cli.ts";
import { confirm } from "../confirm.ts";
import { declarationLines } from "../declaration.ts";
import { type TypedInput, readInput } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { LocalSkills } from "../local-skills.ts";
import { type TakeFlags, takenLines } from "../take-changes.ts";
import { type Line, note, oneLine, sayJson, styled, warnLabelled } from "../terminal.ts";
import { trialCost } from "../trial-cost.ts";
import { layOutTrial, type TrialFiles } from "../trial-files.ts";
import { runTrial, type Trial } from "../trial.ts";
import { authorityLines, effectLine } from "../views/authority.ts";
import { sampleArguments } from "../views/card.ts";
import { diffLines, leftOutLines } from "../views/files.ts";
import { ignoredLines, outputLines } from "../views/value.ts";
import { type SendFlags, sendsFiles, filesToSend } from "../workspace-flags.ts";

export interface TryFlags extends SendFlags, Omit<TakeFlags, "apply"> {
  input?: string;
  workspace?: string;
  with?: string[];
  timeout?: number;
  unsandboxed?: true;
  guard?: boolean;
}

function checkedInput(skill: Skill, { input, fields }: TypedInput): JsonObject {
  const filled = applyFields(skill.view.inputSchema, input, fields);
  const checked = filled.ok ? skill.input.check(filled.value) : filled;
  if (checked.ok) {
    if (filled.ok) note(...ignoredLines(droppedKeys(filled.value, checked.value)));
    return checked.value;
  }
  const takes = sampleArguments(skill.view).join(" ");
  throw new SkapiError("INVALID_INPUT", `Invalid input: ${checked.error}\nIt takes: ${takes}`);
}

/** Someone at a terminal may be trying a stranger's skill to find out what it does. */
async function announceAuthority(skill: Skill, flags: TryFlags): Promise<void> {
  note("It runs with the authority that it declares:", ...authorityLines(skill.authority));
  if (process.stderr.isTTY && !flags.yes) await confirm("Run it?");
}

function traceLines({ trace, authority, result }: Trial): Line[] {
  if (trace.length === 0) return [];
  const declaration = declarationLines(authority);
  const extent =
    result.status === "done"
      ? "this run"
      : "the run as far as it went; merge it with what is declared";
  return [
    styled("bold", "Trace:"),
    ...trace.map(effectLine),
    ...(declaration.length === 0
      ? []
      : [styled("bold", `This would cover ${extent}:`), ...declaration]),
    "",
  ];
}

function outputOf({ result, leaving }: Trial): JsonObject | SkapiError {
  if (result.status === "failed" || result.status === "halted") {
    const what = result.status === "halted" ? "was halted" : "failed";
    return new SkapiError("SKILL_FAILED", `The skill ${what}: ${result.reason}`);
  }
  if (result.status === "declined")
    return new SkapiError(
      "SKILL_FAILED",
      `${DECLINE_REASONS[result.reason]} ${result.details}`.trim(),
    );
  if (leaving === undefined) {
    return interruption().aborted
      ? new SkapiError("CANCELLED", "Interrupted.")
      : new SkapiError(
          "DEADLINE_EXCEEDED",
          "It did not finish in time. Allow more with --timeout.",
        );
  }
  if (!leaving.ok) return new SkapiError("SKILL_FAILED", `The skill failed: ${leaving.error}`);
  const { output, hold } = leaving.value.cleared;
  if (hold === undefined) return output;
  const message = `A caller's result would be held for you: ${hold.reason}\nSee it with --no-guard.`;
  return new SkapiError("HELD", message);
}

/** As for a peer's call, a skill that takes files gets a workspace even when none are named. */
async function filesFor(cli: Cli, skill: Skill, flags: TryFlags): Promise<TrialFiles | undefined> {
  const { workspace: dir, file, base } = flags;
  const sending = { dir, file, base };
  const { name } = skill.view;
  if (!skill.takesWorkspace && (sendsFiles(sending) || (base ?? flags.out) !== undefined)) {
    const fix = skill.suits.workspace
      ? `Allow it with: ${commandToAllow({ skill: name, what: "workspace" })}`
      : "Its handler has to ask for them, with workspace: true in the skapi: block.";
    throw new SkapiError("USAGE", `${name} does not take files. ${fix}`);
  }
  if (!skill.takesWorkspace) return undefined;
  if (flags.dir !== undefined) {
    note("--dir only sets $task. To give it a folder as a caller would, use --workspace.");
    return undefined;
  }
  if (base !== undefined && dir === undefined)
    throw new SkapiError(
      "USAGE",
      "--base gives a commit's version of a folder, so it needs --workspace.",
    );
  const files = await layOutTrial(cli.home, filesToSend(sending), skill.permitted.shell);
  note(...leftOutLines(files.leftOut, Infinity));
  return files;
}

export async function trySkill(
  cli: Cli,
  target: string,
  pairs: string[],
  flags: TryFlags,
): Promise<void> {
  const { home } = cli;
  const local = await LocalSkills.of(home);
  const { config } = local;
  const unsandboxed = flags.unsandboxed === true;
  const named = existsSync(target) ? undefined : local.named(target);
  const served = unsandboxed ? undefined : named?.served;
  const skill = served ?? (await local.one(target, unsandboxed));
  warnLabelled(...skill.warnings, ...local.unusedSettings(skill));
  const input = checkedInput(skill, await readInput(home, pairs, flags.input));
  const noModel = skill.runner.type === "prompt" ? modelProblem(config, skill) : undefined;
  if (noModel !== undefined) throw new SkapiError("NO_MODEL", noModel);
  if (skill.needsApproval && named?.served === undefined) await announceAuthority(skill, flags);

  const surroundings = await local.surroundings(skill, flags.with);
  await using toolServers = linkServers(home.dir, config, (source, line) =>
    note(styled("dim", oneLine(`${source}: ${line}`))),
  );
  await using files = await filesFor(cli, skill, flags);
  const timeoutMs = Math.min(flags.timeout ?? config.limits.run_time, DAY);
  const deadline = Date.now() + timeoutMs;
  const signal = AbortSignal.any([interruption(), AbortSignal.timeout(timeoutMs)]);
  const trial = await runTrial(
    {
      config,
      skill,
      surroundings,
      toolServers,
      taskDir: flags.dir,
      files,
      isUnguarded: flags.guard === false,
      signal,
      deadline,
    },
    input,
  );

  const { lines: costLines, ...cost } = trialCost(trial.requests, config.limits);
  const evidence = { trace: trial.trace, authority: trial.authority, ...cost };
  const output = outputOf(trial);
  if (!cli.json) note(...traceLines(trial), ...costLines);
  if (!(output instanceof SkapiError)) {
    const changes = await files?.changes(flags);
    const shown = flags.out === undefined ? diffLines(changes ?? []) : [];
    cli.print({ output, changes, ...evidence }, () => [...outputLines(output), ...shown]);
    if (flags.out !== undefined)
      note(...takenLines({ changes: changes ?? [], skipped: [] }, flags.out));
    return;
  }
  if (!cli.json) throw output;
  sayJson({ error: errorInfo(output), ...evidence });
  process.exitCode ||= 1;
}
