import { isJsonObject, type JsonObject, parseJson } from "@skapi/protocol/json";
import type { ModelsMessage, ProviderAnswer, StepAnswer } from "./types.ts";

/** Some local servers leave a model's reasoning, which often quotes its prompt, in the answer. */
const REASONING = /^\s*<think>[^]*?(?:<\/think>\s*|$)/;
/** Some chat templates put the opening tag in the prompt, so that only this one comes back. */
const END_OF_REASONING = "\n</think>\n";

function withoutReasoning(text: string): string {
  const end = text.indexOf(END_OF_REASONING);
  const isUnopened = end >= 0 && !text.slice(0, end).includes("<think>");
  return (isUnopened ? `<think>${text}` : text).replace(REASONING, "");
}

export function writtenText({ content }: ProviderAnswer): string {
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** Of an answer in the form of OpenAI's chat API. */
export function firstChoice({ response }: ProviderAnswer): JsonObject {
  const { choices } = Object(response?.body) as { choices?: JsonObject[] };
  return Array.isArray(choices) && isJsonObject(choices[0]) ? choices[0] : {};
}

/** Small models sometimes write the JSON as a string of JSON. */
function argumentsIn(text: string): JsonObject | null {
  const value = parseJson(text.trim() || "{}");
  const inner = typeof value === "string" ? parseJson(value) : value;
  return isJsonObject(inner) ? inner : null;
}

function replayed(part: ProviderAnswer["content"][number]): ModelsMessage["content"] {
  const signed = part.providerMetadata && { providerOptions: part.providerMetadata };
  if (part.type === "tool-call") {
    const { type, toolCallId, toolName } = part;
    return [{ type, toolCallId, toolName, input: argumentsIn(part.input) ?? {}, ...signed }];
  }
  const isKept = (part.type === "text" || part.type === "reasoning") && (part.text || signed);
  return isKept ? [{ type: part.type, text: part.text, ...signed }] : [];
}

/** OpenRouter's signed reasoning must go back, also through a gateway that hides who it is. */
function routersReasoning(answer: ProviderAnswer): Pick<ModelsMessage, "providerOptions"> {
  const { message } = firstChoice(answer);
  const details = isJsonObject(message) ? message["reasoning_details"] : undefined;
  if (!Array.isArray(details) || details.length === 0) return {};
  const fields = { reasoning_details: details };
  return { providerOptions: { openrouter: fields, openaiCompatible: fields } };
}

export function stepAnswerOf(answer: ProviderAnswer): StepAnswer {
  const { content, finishReason } = answer;
  return {
    text: withoutReasoning(writtenText(answer)),
    calls: content
      .filter((part) => part.type === "tool-call")
      .map((part) => ({
        id: part.toolCallId,
        name: part.toolName,
        input: argumentsIn(part.input),
      })),
    isCutOff: finishReason.unified === "length",
    said: { role: "assistant", content: content.flatMap(replayed), ...routersReasoning(answer) },
  };
}
