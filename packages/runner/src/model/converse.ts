import { messageOf, SkapiError } from "@skapi/protocol/errors";
import type { Frame } from "@skapi/tools/call";
import { modelEndpoint } from "@skapi/agent/model-config";
import { introduce } from "@skapi/tools/files/introduction";
import { ask, type ModelAnswer, ModelRefusal, type ToolCall } from "@skapi/agent/ask";
import {
  type Answered,
  Conversation,
  type Message,
  type PastTurn,
} from "@skapi/agent/conversation";
import { restoreMarkers } from "@skapi/agent/markers";
import { ASK, questionIn } from "@skapi/tools/question";
import type { ModelTool } from "@skapi/tools/tool";
import { placeholderNotes } from "@skapi/skill/needs/placeholders";

type Tools = ReadonlyMap<string, ModelTool>;

const NO_TOOLS: Tools = new Map();
/** Bytes, for a tool's name and schema. */
const TOOL_OVERHEAD = 300;
const LAST_STEP =
  "This is your last step, and you have no more tools. Answer now with what you have, and say what is unfinished.";
/** Some models take their tool calls for the answer, and failing would throw that work away. */
const AFTER_SILENCE = "Your answer was empty. Give your answer now.";

async function runTool(tools: Tools, { toolCallId, toolName, input }: ToolCall): Promise<Answered> {
  try {
    const found = tools.get(toolName);
    if (!found)
      throw new Error(`There is no such tool. There are: ${[...tools.keys()].join(", ")}`);
    return { toolCallId, toolName, isError: false, ...(await found.run(restoreMarkers(input))) };
  } catch (error) {
    return { toolCallId, toolName, isError: true, text: messageOf(error) };
  }
}

function whyEmpty({ finishReason, toolCalls }: ModelAnswer): string {
  if (toolCalls.length > 0) return "it gave no answer within limits.steps and limits.call_tokens";
  return finishReason === "length"
    ? "it reached its token limit before any answer. Raise model.max_output_tokens"
    : "its answer was empty";
}

function finalText({ call }: Frame, name: string, answer: ModelAnswer): string {
  const { text, finishReason } = answer;
  if (text.trim() === "") throw new Error(`The model ${name} failed: ${whyEmpty(answer)}`);
  if (finishReason === "length") call.cutOff("The model's answer was cut off at its token limit.");
  return restoreMarkers(text);
}

/** The tools to try again with, once the conversation has been made to suit the model. */
function afterRefusal(
  { call }: Frame,
  conversation: Conversation,
  tools: Tools,
  refusal: ModelRefusal,
): Tools {
  if (refusal.kind === "too long") {
    if (conversation.halve()) return tools;
    throw conversation.isMostlyInput ? new SkapiError("TOO_LARGE", refusal.message) : refusal;
  }
  if (conversation.dropImages()) {
    call.log(`Trying again without images. ${refusal.message}`);
    return tools;
  }
  // Many small models take no tools.
  const areSpare = tools.size > 0 && tools.values().every(({ isSpare }) => isSpare);
  if (refusal.kind !== "tools" || conversation.hasSteps || !areSpare) throw refusal;
  call.log(`The model takes no tools, so it goes on without ${[...tools.keys()].join(", ")}.`);
  return NO_TOOLS;
}

/** Asks the owner's model, and runs its tool calls, until it answers in text or asks the caller. */
export async function converse(
  frame: Frame,
  opening: Message[],
  offered: Tools,
  past: readonly PastTurn[] = [],
): Promise<string> {
  const { call, skill } = frame;
  const { config, observer } = call.binding;
  const endpoint = modelEndpoint(config);
  if (!endpoint.ok) throw new SkapiError("NO_MODEL", endpoint.error);
  const { name } = endpoint.value;
  const { steps, call_tokens: maxTokens } = config.limits;
  if (call.tokens >= maxTokens && call.hadLastStep)
    throw new Error(`The call has used its ${maxTokens} tokens. Raise limits.call_tokens.`);

  const setting = offered.size > 0 ? introduce(frame)?.setting : undefined;
  const notes = placeholderNotes(skill.expects.placeholders, offered);
  const instructions = [skill.body, setting, notes.join(" ")].filter(Boolean).join("\n\n");
  const fixedSize = offered
    .values()
    .reduce((size, tool) => size + tool.description.length + TOOL_OVERHEAD, 0);
  const conversation = new Conversation(
    config,
    fixedSize + Buffer.byteLength(instructions),
    past,
    opening,
  );

  let tools = offered;
  let silentAt: number | undefined;
  for (let step = 1; ;) {
    await call.authorize(frame, () => ({ operation: "llm", target: name, verdict: "allow" }));
    const isLast = step >= steps || call.tokens >= maxTokens;
    const messages = conversation.messages();
    const isForced = isLast && conversation.hasSteps;
    if (isForced) messages.push({ role: "user", content: LAST_STEP });
    else if (silentAt === step - 1) messages.push({ role: "user", content: AFTER_SILENCE });
    let answer: ModelAnswer;
    try {
      const request = { instructions, messages, tools: isLast ? NO_TOOLS : tools };
      answer = await ask(call, endpoint.value, request);
    } catch (error) {
      if (!(error instanceof ModelRefusal)) throw error;
      tools = afterRefusal(frame, conversation, tools, error);
      continue;
    }
    observer.onStep();
    call.hadLastStep ||= isLast && call.tokens >= maxTokens;
    if (isForced) call.cutOff("The call reached limits.steps or limits.call_tokens.");
    const isSilent = answer.toolCalls.length === 0 && answer.text.trim() === "";
    if (isSilent && !isLast && conversation.hasSteps && silentAt === undefined) {
      silentAt = step++;
      continue;
    }
    if (isLast || answer.toolCalls.length === 0) return finalText(frame, name, answer);

    const results = await Promise.all(answer.toolCalls.map((one) => runTool(tools, one)));
    call.signal.throwIfAborted();
    const asked = answer.toolCalls.find((one, at) => one.toolName === ASK && !results[at]?.isError);
    if (asked !== undefined) call.ask(questionIn(asked.input, answer.text));
    conversation.add(answer.said, results);
    step++;
  }
}
