// Where a model's run begins in this call: anew, or where its job's journal has left it.

import type { PastTurn } from "@skapi/agent/conversation";
import { newModelRun, type Stepped, withNewLimits } from "@skapi/agent/loop/model-run";
import { step } from "@skapi/agent/loop/step";
import type { Frame } from "@skapi/tools/call";
import { MAIN_RUN, type StoredRun } from "@skapi/tools/journal/entry";
import { instructionsFor, settingOf, todayFor, type Tools } from "./instructions.ts";

export interface RunSetting {
  past?: readonly PastTurn[] | undefined;
  /** What to tell the model if its answer cannot be used. It gets one more try. */
  objectTo?: (answer: string) => string | undefined;
  /** Whether its answer is the call's result. */
  isResult?: boolean;
  subagent?: { label: string; instructions: string };
}

/** After so many, an answer that is still past the guard's limit is withheld from or held. */
const MAX_REWORDINGS = 3;
export const GO_ON =
  "[The limit that stopped you is lifted, and you may call tools again. Go on with the job from where you stopped, and then give your whole answer.]";

export function openRun(
  frame: Frame,
  request: string,
  tools: Tools,
  setting: RunSetting,
): StoredRun {
  const { call, skill, use } = frame;
  const { config } = call.binding;
  const { journal } = call.recorder ?? {};
  const stored = use === undefined ? undefined : call.recorder?.runOf(use);
  if (stored && stored.call === journal?.call) return stored;

  const isAtLimit = call.limitReached() !== undefined;
  function opened({ state, next, remark }: Stepped): StoredRun {
    if (remark !== undefined) call.log(remark);
    const tries = { mayObject: true, rewordings: setting.isResult ? MAX_REWORDINGS : 0 };
    const moves = (stored?.moves ?? 0) + 1;
    return {
      ...state,
      ...tries,
      usable: null,
      waiting: null,
      ...(setting.subagent && { label: setting.subagent.label }),
      next,
      moves,
      outcomes: [],
      call: journal?.call ?? 0,
    };
  }
  /** Its instructions never change, so what they no longer say rightly comes with the words. */
  function told(run: StoredRun, words: string, ...facts: (string | undefined)[]): StoredRun {
    const news = [...facts, todayFor(frame)].filter(
      (one) => one && !run.instructions.includes(one),
    );
    const text = [words, ...news].join("\n\n");
    return opened(
      step(withNewLimits(run, config), { type: "told", text, mayCallTools: true, isAtLimit }),
    );
  }

  if (stored && journal && (journal.isResumed || use !== MAIN_RUN)) {
    const from = stored.waiting ?? stored;
    if (from.next.type === "done")
      return use === MAIN_RUN || from.isCutShort ? told(from, GO_ON) : from;
    const outcomes = from.outcomes.map((one) => (one?.isUnfinished ? null : one));
    return { ...from, ...withNewLimits(from, config), outcomes, waiting: null, call: journal.call };
  }
  // A model's reasoning is bound to its tools, so a turn that brings new ones starts from the words.
  const known = new Set(stored?.tools.map(({ name }) => name));
  const hasItsTools = tools.entries().every(([name, { isSpare }]) => isSpare || known.has(name));
  if (stored?.next.type === "pause" && hasItsTools)
    return told(stored, request, settingOf(frame, tools));
  const instructions = setting.subagent?.instructions ?? instructionsFor(frame, tools);
  const run = newModelRun(config, { skill, instructions, tools, past: setting.past, request });
  return opened(step(run, { type: "started", isAtLimit }));
}
