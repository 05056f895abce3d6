import { MAX_OPTIONS, type Question, QUESTION_LIMITS } from "@skapi/protocol/wire/sessions";
import { z } from "zod";
import type { Decision, Frame } from "./call.ts";
import type { Tool } from "./gate.ts";
import { type ModelTool, offer, spare } from "./tool.ts";

export const ASK = "AskUserQuestion";

/** Skills that were written for Claude Code tell the model to give each option a label. */
const Option = z.preprocess(
  (given) => (typeof given === "object" && given ? Object.values(given).join(": ") : given),
  z.string().min(1),
);

export const Asked = z.object({
  question: z.string().min(1),
  options: z.array(Option).max(MAX_OPTIONS).optional(),
});

/** It does nothing itself, so that the other tools of its step are run before the turn ends. */
const QUESTION: Tool<{ question: unknown }, Decision, void> = {
  decide: () => ({ operation: "tool", target: ASK, verdict: "allow" }),
  flows: () => ({ question: "answer" }),
  run: async () => {},
};

export function questionTool(frame: Frame): ModelTool {
  return spare(
    offer(frame, {
      description: `Ask the caller one thing that you cannot go on without, in at most ${QUESTION_LIMITS.characters} characters with any text beside it. It ends your turn, and the answer starts the next. Your files are kept, and the caller sees none of them yet.`,
      shape: Asked.shape,
      tool: QUESTION,
      input: (question) => ({ question }),
      show: () => "Asked.",
    }),
  );
}

/** `lead` is what the model wrote beside its question, and so meant for the caller. */
export function questionIn(input: unknown, lead = ""): Question {
  const { question, options } = Asked.extend({ options: Asked.shape.options.nullable() }).parse(
    input,
  );
  const isRepeated = lead.includes(question);
  return {
    question: (isRepeated ? lead : `${lead.trim()}\n\n${question}`).trim(),
    ...(options?.length && { options }),
  };
}
