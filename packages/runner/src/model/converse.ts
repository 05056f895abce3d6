// Carries out what the model's loop says is next, and tells it what came of that.

import { once } from "node:events";
import type { ToolOutcome } from "@skapi/agent/loop/messages";
import type { ModelRunEvent, NextMove } from "@skapi/agent/loop/model-run";
import { requestOf, step } from "@skapi/agent/loop/step";
import { modelEndpoint } from "@skapi/agent/model-config";
import { AGENT } from "@skapi/agent/offered-tool";
import { askModel } from "@skapi/agent/provider/ask";
import type { StepFailure, ToolUse } from "@skapi/agent/provider/types";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { isTooLong, QUESTION_LIMITS } from "@skapi/protocol/wire/sessions";
import { type Frame, OUT_OF_STEPS, OUT_OF_TIME } from "@skapi/tools/call";
import { noteWantedConnector } from "@skapi/tools/connectors/connectors";
import { type Answered, MAIN_RUN, type StoredRun } from "@skapi/tools/journal/entry";
import { SKILL_TOOL } from "@skapi/tools/bring-in";
import { noSuchSibling } from "@skapi/tools/siblings";
import { ASK, questionIn } from "@skapi/tools/question";
import { noteWantedWeb, WEB_FETCH } from "@skapi/tools/web/web-fetch";
import type { Tools } from "./instructions.ts";
import { openRun, type RunSetting } from "./opening.ts";

/** A failure of one of these is the owner's outage, even if a handler has caught and reworded it. */
export const callsAtOutage: WeakSet<Frame["call"]> = new WeakSet();

/** Of a subagent that a limit has left no last word. */
const STOPPED: Answered = { type: "done", text: "", cutBy: "limit" };

const LONG_QUESTION = `[That question was not sent. With its options and the text beside it, a question has at most ${QUESTION_LIMITS.characters} characters. Ask a shorter one, or if the caller must read more, give that as your answer.]`;

async function runTool(
  frame: Frame,
  tools: Tools,
  { name, input }: ToolUse,
  key: string | undefined,
): Promise<ToolOutcome> {
  const { call } = frame;
  try {
    const found = tools.get(name === "Task" ? AGENT : name);
    if (!found) noteWantedConnector(frame, name);
    if (name === WEB_FETCH) noteWantedWeb(frame);
    if (!found && name === SKILL_TOOL)
      throw noSuchSibling(frame, JSON.stringify(input?.["skill"] ?? ""));
    if (!found)
      throw new Error(`There is no such tool. There are: ${[...tools.keys()].join(", ")}`);
    const result = await found.run(input, key);
    const { text, images = [] } = result.images?.length
      ? await (await import("@skapi/agent/image/fit")).withImagesFitted(result, call.signal)
      : result;
    const shown = images.map(({ mediaType, bytes }) => ({
      mediaType,
      base64: Buffer.from(bytes).toString("base64"),
    }));
    const unfinished = result.isUnfinished && { isUnfinished: true };
    return { text, isError: false, isQuestion: name === ASK, images: shown, ...unfinished };
  } catch (error) {
    return { text: messageOf(error), isError: true };
  }
}

function fail(
  { call, use }: Frame,
  { isCutShort }: StoredRun,
  { kind, cause }: Extract<NextMove, { type: "fail" }>,
  model: string,
): never {
  const limit = isCutShort ? (call.limitReached() ?? OUT_OF_STEPS) : undefined;
  const reason = `${limit ? `${limit.reason} ` : ""}The model ${model} failed: ${cause}`;
  if (kind === "input too large") throw new SkapiError("TOO_LARGE", reason);
  // An outage is waited for, so it ends a run only when the time is up.
  if (use !== undefined && kind === "outage") call.cut({ ...OUT_OF_TIME, reason });
  if (use !== MAIN_RUN) throw new Error(reason);
  if (limit) call.cut({ ...limit, reason });
  return call.fail({ reason, mayPass: true });
}

/** A handler is not left to catch this, since what it gave without its model would be charged in full. */
function endAtCost({ call, use }: Frame, { subagent }: RunSetting, cause: string): Answered {
  const end = { code: "BUDGET_EXHAUSTED", reason: `It was stopped: ${cause}.` } as const;
  if (!subagent) return use === undefined ? call.fail(end) : call.cut(end);
  call.windUp(end);
  return STOPPED;
}

/** A handler may catch it, and a server that is down has been waited for until the time was up. */
function endAtOutage({ call, use }: Frame, model: string, { kind, cause }: StepFailure): void {
  callsAtOutage.add(call);
  if (use === undefined || kind === "outage") return;
  call.fail({ code: "UNAVAILABLE", reason: `The model ${model} failed: ${cause}`, mayPass: true });
}

/** skapi may have been restarted from a shell without the model's variables, which must lose no job. */
async function doWithoutModel({ call, use }: Frame, why: string): Promise<never> {
  if (use === undefined || !call.recorder?.journal.hasBegun) throw new SkapiError("NO_MODEL", why);
  call.log(`Its job waits for a start with a model. ${why}`);
  if (!call.signal.aborted) await once(call.signal, "abort");
  throw call.signal.reason;
}

/** Asks the skill's model, and runs its tool calls, until it answers in text or asks the caller. */
export async function carryOut(
  frame: Frame,
  request: string,
  tools: Tools,
  setting: RunSetting,
): Promise<Answered> {
  const { call, skill, use } = frame;
  const { config, observer, guard } = call.binding;
  const endpoint = modelEndpoint(config, skill);
  if (!endpoint.ok) return doWithoutModel(frame, endpoint.error);
  const { name } = endpoint.value;
  const recorder = use === undefined ? undefined : call.recorder;
  const reached = call.hadLastStep && !recorder?.runOf(use!) ? call.limitReached() : undefined;
  if (reached) throw new Error(`The model has had its last step. ${reached.reason}`);

  const sharesSteps = call.binding.skill.runner.type === "prompt" || frame.subagentDepth;
  const purpose = frame.subagentDepth ? "subagent" : "work";
  if (!setting.isResult) await guard.noteTold([request]);
  let run = openRun(frame, request, tools, setting);
  recorder?.setRun(use!, run);
  // Its opening lists files that others may be changing, so a crash could not make it again.
  if (setting.subagent) await recorder?.commit();
  const limits = (): { isAtLimit: boolean } => ({ isAtLimit: call.limitReached() !== undefined });
  function update(changes: Partial<StoredRun>): void {
    run = { ...run, ...changes };
    recorder?.setRun(use!, run);
  }
  async function advance(event: ModelRunEvent, changes?: Partial<StoredRun>): Promise<void> {
    const { state, next, remark } = step(run, event);
    if (remark !== undefined) call.log(remark);
    const stepped = { ...state, ...changes, next, moves: run.moves + 1, outcomes: [] };
    // A failure is not stored, so that the job can be taken up at the request that failed.
    if (next.type === "fail") return void (run = { ...run, ...stepped });
    update(stepped);
    await recorder?.commit();
  }
  async function useTool(one: ToolUse, at: number): Promise<void> {
    if (run.outcomes[at]) return;
    const key = recorder && `${use}/${run.moves}.${at}`;
    const outcome = await runTool(frame, tools, one, key);
    const length = Math.max(run.outcomes.length, at + 1);
    update({
      outcomes: Array.from({ length }, (_, n) => (n === at ? outcome : (run.outcomes[n] ?? null))),
    });
    const { calls = [] } = run.next.type === "run" ? run.next : {};
    const isLast = run.outcomes.filter(Boolean).length === calls.length;
    if (recorder?.endUse(key!, outcome.isUnfinished) && !isLast) await recorder.commit();
  }

  for (;;) {
    const { next, usable, mayObject, rewordings } = run;
    switch (next.type) {
      case "ask": {
        const { summarising, mayCallTools } = run;
        await call.authorize(frame, () => ({ operation: "llm", target: name, verdict: "allow" }));
        const asked = await askModel(call, endpoint.value, requestOf(run), purpose);
        if (!asked.ok && asked.error.kind === "cost")
          return usable ?? endAtCost(frame, setting, asked.error.cause);
        if (!asked.ok && asked.error.outage && !usable) endAtOutage(frame, name, asked.error);
        call.hadLastStep ||= asked.ok && !mayCallTools && limits().isAtLimit;
        if (asked.ok && !summarising) {
          if (sharesSteps) call.steps += 1;
          observer.onStep?.();
        }
        await advance(
          asked.ok
            ? { type: "answered", answer: asked.value, ...limits() }
            : { type: "failed", failure: asked.error, ...limits() },
        );
        break;
      }
      case "run": {
        await Promise.all(next.calls.map(useTool));
        const outcomes = run.outcomes.filter((one) => one !== null);
        await guard.noteTold(outcomes.map(({ text }) => text));
        call.signal.throwIfAborted();
        const isStopped = outcomes.some(({ isUnfinished }) => isUnfinished);
        const isAsked = outcomes.some(({ isQuestion }) => isQuestion);
        await advance(
          { type: "ran", outcomes, isAtLimit: isStopped || limits().isAtLimit },
          isStopped && !isAsked ? { waiting: run } : {},
        );
        break;
      }
      case "pause": {
        const question = questionIn(next.question, next.lead);
        if (isTooLong(question)) {
          await advance({ type: "told", text: LONG_QUESTION, mayCallTools: true, ...limits() });
          break;
        }
        guard.noteAnswer(next.lead);
        return call.ask(question);
      }
      case "done": {
        const unfit = mayObject ? setting.objectTo?.(next.text) : undefined;
        const text =
          unfit ??
          (rewordings > 0 ? call.unlessStopped(await guard.checkAnswer(next.text)) : undefined);
        if (text === undefined) return next;
        // With no tool calls, so that putting the answer right repeats no effect.
        await advance(
          { type: "told", text, mayCallTools: false, ...limits() },
          unfit ? { mayObject: false } : { rewordings: rewordings - 1, usable: next },
        );
        break;
      }
      case "fail":
        if (setting.subagent && run.isCutShort) return STOPPED;
        // The work is done, and only its rewording has failed.
        return usable ?? fail(frame, run, next, name);
    }
  }
}

/** The same, for an answer that may reach the caller. */
export async function converse(
  frame: Frame,
  request: string,
  tools: Tools,
  setting: RunSetting = {},
): Promise<string> {
  const { call } = frame;
  const { text, cutBy } = await carryOut(frame, request, tools, setting);
  if (cutBy === "limit") call.cutOff((call.limitReached() ?? OUT_OF_STEPS).reason);
  if (cutBy === "length") call.cutOff("The model's answer was cut off at its token limit.");
  call.binding.guard.noteAnswer(text);
  return text;
}
