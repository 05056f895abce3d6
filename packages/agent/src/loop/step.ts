// The model's loop, as one pure function. Whoever calls it carries out what it says is next.

import { cut } from "../conversation.ts";
import { defuseMarkers, restoreMarkers } from "../markers.ts";
import type { StepAnswer, StepFailure, StepRequest, ToolUse } from "../provider/types.ts";
import { outcomeMessages, textMessage, type ToolOutcome, unseenImages } from "./messages.ts";
import {
  asking,
  asSent,
  fixedWeight,
  type ModelRun,
  type ModelRunEvent,
  type NextMove,
  type Stepped,
  withMessages,
} from "./model-run.ts";
import {
  afterFailedSummary,
  afterSummary,
  LEAST_ROOM,
  SHARE_AFTER_OVERFLOW,
  makeRoom,
  messagesForNotes,
} from "./summary.ts";

const LAST_STEP =
  "This is your last step, and you can call no more tools. Answer now with what you have, and say what is unfinished.";
/** Some models take their tool calls for the answer, and failing would throw that work away. */
const AFTER_SILENCE = "Your answer was empty. Give your answer now.";
const NO_MORE_TOOLS = "This was not run: you can call no more tools. Give your answer now.";
const CUT_OFF_CALL =
  "This call was cut off at your token limit, and was not run. Do it in smaller parts: for example, write the start of a file, and add the rest with further calls.";
const NOT_JSON = "This call was not run, because its arguments are not a JSON object.";

type Failing = Extract<NextMove, { type: "fail" }>;

function failing(state: ModelRun, cause: string, kind: Failing["kind"] = "other"): Stepped {
  return { state, next: { type: "fail", cause, kind } };
}

export function requestOf(run: ModelRun): StepRequest {
  const { instructions, tools, summarising } = run;
  const messages = summarising ? messagesForNotes(run, summarising.count) : asSent(run).messages;
  return { instructions, messages, tools, mayCallTools: (summarising ?? run).mayCallTools };
}

function goOn(run: ModelRun, isAtLimit: boolean): Stepped {
  const isLast = run.mayCallTools && (isAtLimit || run.stepsLeft <= 1);
  const closing = {
    mayCallTools: false,
    ...(run.hasWorked && { notice: LAST_STEP, isCutShort: true }),
  };
  const state = isLast ? { ...run, ...closing } : run;
  return state.weight > state.room ? makeRoom(state, state.room) : asking(state);
}

/** What is left of a call that was cut off may still be valid JSON, and would write half a file. */
function whyNotRun(
  { calls, isCutOff }: Omit<StepAnswer, "said">,
  call: ToolUse,
): string | undefined {
  if (isCutOff && call === calls.at(-1)) return CUT_OFF_CALL;
  return call.input === null ? NOT_JSON : undefined;
}

function whyEmpty({ calls, isCutOff }: StepAnswer): string {
  if (calls.length > 0) return "it gave no answer in its last step";
  return isCutOff
    ? "it reached its token limit before any answer. Raise model.max_output_tokens"
    : "its answer was empty";
}

function afterAnswer(before: ModelRun, answer: StepAnswer, isAtLimit: boolean): Stepped {
  const { said, ...calling } = answer;
  const { text, calls } = calling;
  const run = { ...asSent(before), stepsLeft: before.stepsLeft - 1 };
  if (calls.length > 0 && run.mayCallTools) {
    const sound = calls.filter((call) => whyNotRun(calling, call) === undefined);
    const state = { ...withMessages(run, [said]), calling };
    return { state, next: { type: "run", calls: restoreMarkers(sound) } };
  }
  // Some servers let a model call tools that it may not, and every call must have a result.
  const unrun = outcomeMessages(
    calls.map((call) => ({ ...call, isError: true, text: NO_MORE_TOOLS })),
  );
  const answered = withMessages(run, [said, ...unrun]);
  if (text.trim() !== "") {
    const cutBy = run.isCutShort ? "limit" : answer.isCutOff ? "length" : null;
    const next = { type: "done", text: restoreMarkers(text), cutBy } as const;
    return { state: { ...answered, wasSilent: false }, next };
  }
  if (run.wasSilent || (!run.hasWorked && calls.length === 0))
    return failing(run, whyEmpty(answer));
  // No provider takes an empty message back.
  const state = calls.length > 0 ? answered : { ...run, notice: AFTER_SILENCE };
  return goOn({ ...state, wasSilent: true }, isAtLimit);
}

function afterTools(run: ModelRun, given: ToolOutcome[], isAtLimit: boolean): Stepped {
  const { calling } = run;
  if (calling === null) throw new Error("This run has called no tool.");
  const ran = given.values();
  const length = Math.min(run.resultLength, Math.floor(run.room / 2));
  const outcomes = calling.calls.map((call) => {
    const flaw = whyNotRun(calling, call);
    const outcome = flaw === undefined ? ran.next().value : { text: flaw, isError: true };
    if (outcome === undefined) throw new Error(`The call of ${call.name} has no outcome.`);
    return { ...call, ...outcome, text: cut(outcome.text, length) };
  });
  const state = {
    ...withMessages(run, outcomeMessages(outcomes)),
    calling: null,
    hasWorked: true,
    wasSilent: false,
  };
  const asked = outcomes.find(({ isQuestion }) => isQuestion);
  if (asked === undefined) return goOn(state, isAtLimit);
  return {
    state,
    next: { type: "pause", ...restoreMarkers({ question: asked.input, lead: calling.text }) },
  };
}

function afterFailure(run: ModelRun, { kind, cause }: StepFailure): Stepped {
  if (kind === "too long") {
    const room = Math.floor(Math.min(run.room, run.weight) * SHARE_AFTER_OVERFLOW);
    if (room >= LEAST_ROOM) return makeRoom({ ...run, room }, run.room);
    const isMostlyInput = Buffer.byteLength(run.opening) > (fixedWeight(run) + run.weight) / 4;
    return failing(run, cause, isMostlyInput ? "input too large" : "other");
  }
  const images = unseenImages(run.messages).length;
  if (kind !== "other" && run.imageRefusals < (images > 1 ? images + 1 : images)) {
    const state = { ...run, imageRefusals: run.imageRefusals + 1 };
    return { ...asking(state), remark: `Trying again without an image. The server said: ${cause}` };
  }
  // Many small models take no tools. Nothing is bound to them before the first answer.
  if (kind !== "tools" || run.hasWorked || !run.areToolsSpare) return failing(run, cause);
  const names = run.tools.map(({ name }) => name).join(", ");
  const remark = `The model takes no tools, so it goes on without ${names}.`;
  return { ...asking({ ...run, tools: [], areToolsSpare: false }), remark };
}

/** Words that no summary could hold take the place of the opening, which always stays whole. */
function withWords(run: ModelRun, text: string): ModelRun {
  const told = withMessages(run, [textMessage("user", text)]);
  const opening = defuseMarkers(text);
  const [old, added] = [Buffer.byteLength(run.opening), Buffer.byteLength(opening)];
  if (added <= Math.max(old, run.room / 4)) return told;
  const room = Math.floor(Math.max(run.room + old - added, run.room / 4));
  return { ...told, opening, openingAt: run.messages.length, weight: run.weight + old, room };
}

export function step(run: ModelRun, event: ModelRunEvent): Stepped {
  const { isAtLimit } = event;
  switch (event.type) {
    case "started":
      return goOn(run, isAtLimit);
    case "answered":
      if (run.summarising) return afterSummary(run, event.answer);
      return afterAnswer(run, event.answer, isAtLimit);
    case "failed":
      if (event.failure.kind === "outage") return failing(run, event.failure.cause, "outage");
      return (run.summarising ? afterFailedSummary : afterFailure)(run, event.failure);
    case "ran":
      return afterTools(run, event.outcomes, isAtLimit);
    case "told": {
      const told = withWords(run, event.text);
      return goOn({ ...told, mayCallTools: event.mayCallTools }, isAtLimit);
    }
  }
}
