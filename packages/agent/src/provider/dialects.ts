// Servers that call themselves OpenAI-compatible differ, and a gateway's address does not say which
// is behind it. So a request is changed only after its server has refused it.
import { isJsonObject, type Json, type JsonObject, parseJson } from "@skapi/protocol/json";
import type { JsonPost } from "./types.ts";

interface Concession {
  /** How a server asks for it. */
  complaint: RegExp;
  apply(request: JsonObject): JsonObject;
}

const CONCESSIONS: Concession[] = [
  {
    complaint: /max_completion_tokens/,
    apply: ({ max_tokens: limit, ...rest }) =>
      limit === undefined ? rest : { ...rest, max_completion_tokens: limit },
  },
  {
    // Others refuse a conversation without it, so it is sent first.
    complaint: /reasoning_content/,
    apply: eachMessage(without("reasoning_content")),
  },
  {
    // Mistral's. An image, and a word from skapi, follow a tool's result as the user's.
    complaint: /role '?user'? after role '?tool|roles must alternate/i,
    apply: eachMessage((message, before) =>
      message["role"] === "user" && before?.["role"] === "tool"
        ? [{ role: "assistant", content: "I have the results." }, message]
        : message,
    ),
  },
  {
    // A model behind the Responses API that has no reasoning to carry.
    complaint: /encrypted content is not supported/i,
    apply: without("include"),
  },
];

function objectsIn(value: Json | undefined): JsonObject[] {
  return [value].flat().filter(isJsonObject);
}

function without(field: string): Concession["apply"] {
  return (object) => Object.fromEntries(Object.entries(object).filter(([key]) => key !== field));
}

function eachMessage(
  change: (message: JsonObject, before: JsonObject | undefined) => JsonObject | JsonObject[],
): Concession["apply"] {
  return (request) => {
    const messages = objectsIn(request["messages"]);
    const changed = messages.flatMap((message, at) => change(message, messages[at - 1]));
    return messages.length > 0 ? { ...request, messages: changed } : request;
  };
}

function conceding(body: string, concessions: Concession[]): string {
  if (concessions.length === 0) return body;
  const request = JSON.parse(body) as JsonObject;
  return JSON.stringify(concessions.reduce((made, one) => one.apply(made), request));
}

/** Seen in the wild: arguments as an object or left out, no wrapper, and an id that is no text. */
function standardCall(call: JsonObject): JsonObject {
  const given = isJsonObject(call["function"]) ? call["function"] : call;
  const input = given["arguments"] || given["parameters"] || {};
  const text = typeof input === "string" ? input : JSON.stringify(input);
  const { id } = call;
  return {
    ...call,
    id: typeof id === "string" && id !== "" ? id : null,
    type: "function",
    function: { name: given["name"] ?? "", arguments: text },
  };
}

function standardAnswer(text: string): string {
  const answer = parseJson(text);
  if (!isJsonObject(answer)) return text;
  for (const { message } of objectsIn(answer["choices"])) {
    if (!isJsonObject(message)) continue;
    const calls = [message["tool_calls"], message["function_call"]].map(objectsIn);
    message["role"] = "assistant";
    message["tool_calls"] = calls.find((list) => list.length > 0)?.map(standardCall) ?? [];
  }
  return JSON.stringify(answer);
}

/** Speaks OpenAI's API to the provider's package, and the server's own dialect to the server. */
export function inDialectOf(post: JsonPost): JsonPost {
  /** What the model has been found to need, so that it refuses only once. */
  let needed: Concession[] = [];
  return async (address, init) => {
    let concessions = needed;
    for (;;) {
      const body = conceding(init.body ?? "", concessions);
      const response = await post(address, { ...init, body });
      const text = await response.text();
      if (response.ok) {
        needed = concessions;
        return new Response(standardAnswer(text) || null, response);
      }
      const asked = CONCESSIONS.find(
        (one) => one.complaint.test(text) && conceding(body, [one]) !== body,
      );
      if (asked === undefined) return new Response(text || null, response);
      concessions = [...concessions, asked];
    }
  };
}
