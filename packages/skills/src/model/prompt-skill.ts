import { isJsonObject, type JsonObject, parseJson } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import type { Schema } from "@skapi/protocol/schema/compile";

import type { Frame } from "../broker/call.ts";
import { converse, type Turn } from "./converse.ts";
import { quoteInInput, quoteInText } from "./third-party.ts";
import { listedReferences, offeredTools } from "./tools.ts";

/** Whether the schema is one text under `key`, as the default ones are. */
function isOneText({ json: { properties } }: Schema, key: string): boolean {
  if (!isJsonObject(properties) || Object.keys(properties).join() !== key) return false;
  const field = properties[key];
  return isJsonObject(field) && field["type"] === "string" && !("enum" in field);
}

function userTurn({ skill, call, callers }: Frame, input: JsonObject): string {
  if (callers.length === 0 && call.quotations.length > 0)
    return quoteInInput(input, call.quotations);
  const { request, ...others } = input;
  const isPlain = typeof request === "string" && request.trim() && Object.keys(others).length === 0;
  const text = isPlain && isOneText(skill.input, "request") ? request : JSON.stringify(input);
  return quoteInText(text, call.quotations);
}

/** Models like to put their JSON in a fence, or between sentences. */
function readOutput(answer: string, schema: Schema): Result<JsonObject> {
  const fenced = /```(?:json)?\n([^]*?)\n```/.exec(answer)?.[1] ?? "";
  const braced = answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1);
  const value = parseJson(braced) ?? parseJson(fenced);
  return value === undefined ? { ok: false, error: "it is not JSON" } : schema.check(value);
}

/** A skill with no handler: the body is the system prompt, and the input the user turn. */
export async function runPrompt(frame: Frame, input: JsonObject): Promise<JsonObject> {
  const { output } = frame.skill;
  const tools = offeredTools(frame);
  if (listedReferences(frame).length === 0) tools.delete("readReference");
  const user = userTurn(frame, input);
  if (isOneText(output, "result")) {
    return { result: await converse(frame, [{ role: "user", content: user }], tools) };
  }

  // Asked for in words, because servers differ in which response formats they accept.
  const format = `Reply with only a JSON object that fits this schema:\n${JSON.stringify(output.json)}`;
  const messages: Turn[] = [{ role: "user", content: `${user}\n\n${format}` }];
  const answer = await converse(frame, messages, tools);
  const first = readOutput(answer, output);
  if (first.ok) return first.value;

  messages.push(
    { role: "assistant", content: answer || "(nothing)" },
    { role: "user", content: `That reply cannot be used: ${first.error}. ${format}` },
  );
  // With no tools, so that putting the answer right repeats no effect.
  const second = readOutput(await converse(frame, messages, new Map()), output);
  if (second.ok) return second.value;
  throw new Error(`The model's answer does not fit the output schema: ${second.error}`);
}
