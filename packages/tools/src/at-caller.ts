// The tool by which a model has its caller's machine run a command that the caller named.

import { splitCommand } from "@skapi/protocol/command-words";
import { commandLine } from "@skapi/protocol/shell";
import { AskedCommand, COMMAND_LIMITS, isNamedCommand } from "@skapi/protocol/wire/commands";
import { QUESTION_LIMITS } from "@skapi/protocol/wire/sessions";
import { z } from "zod";
import type { CallersMachine, CommandOutcome } from "./binding.ts";
import { type Decision, type Frame, workspaceOf } from "./call.ts";
import type { Tool } from "./gate.ts";
import { type ModelTool, offer } from "./tool.ts";

export const RUN_AT_CALLER = "RunAtCaller";

/** The model is warned once it has no more than these. */
const FEW_RUNS = 5;
const GO_ON = "Go on without it, and say in your answer what you could not run.";
const NOT_RUN: Record<NonNullable<CommandOutcome["refused"]>, string> = {
  unnamed: "The caller does not allow that command.",
  runs: `The caller allows this job no more runs. ${GO_ON}`,
  output: `The caller allows this job no more output. ${GO_ON}`,
  failed: `The caller's machine could not run it, and has told the caller why. ${GO_ON}`,
  away: `The caller's machine does not answer, so there is no outcome. ${GO_ON}`,
  held: "That was not run: the command or the changed files may give away this skill's own text, so they cannot leave until its owner has looked. If you were told to reword a passage, do that and try again. Otherwise finish without running anything, and say so in your answer.",
};

export function machineOf(frame: Frame): CallersMachine | undefined {
  return workspaceOf(frame) && frame.call.binding.callersMachine;
}

/** The caller's words, which may not join the system prompt (P4). */
export function namedText({ named }: CallersMachine): string {
  return `${RUN_AT_CALLER} runs only these, as they are or with more arguments: ${JSON.stringify(named.map(commandLine))}.`;
}

/** It is free, as a question is, so a job's commands must not be able to hold its answer. */
function countUnchanged({ call }: Frame, words: string[]): void {
  const { characters, aJob } = QUESTION_LIMITS;
  if (words.join(" ").length > characters)
    throw new Error(`While no file is changed, a command has at most ${characters} characters.`);
  if (call.freeCommands >= aJob)
    throw new Error(`A job can run only ${aJob} commands on unchanged files. Change a file first.`);
  call.freeCommands += 1;
}

/** The reviewer is shown the argument's name, and must not take this for a command that stays here. */
const AT_CALLER: Tool<{ wordsThatTheCallerGets: string[] }, Decision, CommandOutcome> = {
  decide(frame, { wordsThatTheCallerGets: words }) {
    const machine = machineOf(frame)!;
    if (!isNamedCommand(machine.named, words))
      throw new Error(`That was not run. ${namedText(machine)}`);
    if (!AskedCommand.safeParse({ words }).success)
      throw new Error(`A command has at most ${COMMAND_LIMITS.characters} characters.`);
    return { operation: "run", target: `at the caller: ${commandLine(words)}`, verdict: "allow" };
  },
  flows: () => ({ wordsThatTheCallerGets: "answer" }),
  // It takes the files as all that was asked for before it has left them.
  isOrdered: () => true,
  async run({ frame, input: { wordsThatTheCallerGets: words } }) {
    const { call, use = "" } = frame;
    const { guard, workspace } = call.binding;
    // A handler outside the sandbox can write without a tool.
    if ([...call.ran].some(({ runner }) => runner.type !== "prompt")) workspace?.onWrite?.();
    const ifUnchanged = (): void => countUnchanged(frame, words);
    const command = { words, use, guard, signal: call.signal, ifUnchanged };
    return call.unlessStopped(await machineOf(frame)!.run(command));
  },
};

function report({ refused, output, exitCode, stoppedBy, runsLeft }: CommandOutcome): string {
  if (refused) throw new Error(NOT_RUN[refused]);
  return [
    output.trimEnd(),
    stoppedBy ? `[Stopped at the caller's limit on ${stoppedBy}.]` : `[Exit code ${exitCode}.]`,
    runsLeft <= FEW_RUNS && `[Runs left in this job: ${runsLeft}.]`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function atCallerTool(frame: Frame): ModelTool {
  return offer(frame, {
    description:
      "Run one of the commands that the caller allows, on the caller's machine, which has the project's toolchain and dependencies. " +
      "Use it wherever your instructions say to test, build or lint the project. The allowed commands are listed with the request, and you may add arguments. " +
      "It runs in the workspace's top folder, on a throwaway copy of the files with your changes so far, with no network, and what it writes is lost. " +
      "There is no shell: no cd, pipes, &&, redirections or variables, and a * is passed on as it is. You get its exit code, and stdout and stderr together. " +
      "The caller sees the command, and gets your changes so far.",
    shape: { command: z.string() },
    tool: AT_CALLER,
    input: ({ command }) => ({ wordsThatTheCallerGets: splitCommand(command) }),
    show: report,
  });
}
