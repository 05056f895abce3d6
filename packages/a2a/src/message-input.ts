// What a client's message asks for.

import { hash } from "node:crypto";
import { Message, Part, Role, type SendMessageRequest } from "@a2a-js/sdk";
import { textFieldOf } from "@skapi/client/text-field";
import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, type JsonObject, parseJson, sortKeys } from "@skapi/protocol/json";
import { refuseInexact } from "@skapi/protocol/json-text";
import { formatSize, KIB } from "@skapi/protocol/units";
import type { SkillView } from "@skapi/protocol/view";

const LARGEST_KEPT_PART = 16 * KIB;

export interface SentMessage {
  message: Message;
  /** The same for a repeat of it. An id that comes again with other content is another message. */
  digest: string;
  skill: string | undefined;
  base: string | undefined;
  text: string;
  data: JsonObject | undefined;
  attached: { name: string; bytes: Buffer }[];
  urls: string[];
}

export function readMessage({ message, metadata }: SendMessageRequest): SentMessage {
  if (!message?.messageId || message.role !== Role.ROLE_USER || message.parts.length === 0)
    throw new SkapiError("USAGE", "A message needs a messageId, the role ROLE_USER and a part.");
  const [skill, base] = ["skill", "base"].map((key) => {
    const value: unknown = message.metadata?.[key] ?? metadata?.[key] ?? undefined;
    if (value === undefined || typeof value === "string") return value;
    throw new SkapiError("USAGE", `metadata.${key} must be a text.`);
  });
  const texts: string[] = [];
  const attached: SentMessage["attached"] = [];
  const urls: string[] = [];
  let data: JsonObject | undefined;
  for (const [at, { content, filename }] of message.parts.entries()) {
    if (content?.$case === "url") urls.push(content.value);
    else if (content?.$case === "raw")
      attached.push({ name: filename || `file-${at + 1}`, bytes: content.value });
    else if (content?.$case === "text" && filename)
      attached.push({ name: filename, bytes: Buffer.from(content.value) });
    else if (content?.$case === "text") texts.push(content.value);
    else if (isJsonObject(content?.value)) data = { ...data, ...content.value };
    else throw new SkapiError("USAGE", "A part must be a text, a file, or data that is an object.");
  }
  const digest = hash("sha256", JSON.stringify([Message.toJSON(message), skill, base], sortKeys));
  return { message, digest, skill, base, text: texts.join("\n\n"), data, attached, urls };
}

/** A later turn of a session takes plain words, whatever the skill's schema. */
export function inputInMessage(
  { text, data }: SentMessage,
  view: SkillView | undefined,
  isLater: boolean,
): JsonObject {
  if (text === "") return data ?? {};
  const field = view === undefined || (isLater && !data) ? "request" : textFieldOf(view);
  if (field !== undefined && !Object.hasOwn(data ?? {}, field)) return { ...data, [field]: text };
  // Many agents can send nothing but text.
  const typed = data === undefined && parseJson(text);
  if (!isJsonObject(typed)) {
    const schema = "a data part, by the schema in the skill's description";
    throw new SkapiError("INVALID_INPUT", `The text fits no input. Give all of it as ${schema}.`);
  }
  refuseInexact(text);
  return typed;
}

/** For a task's history, which keeps no file and no long input. */
export function inBrief({ message }: SentMessage, taskId: string, contextId: string): JsonObject {
  const parts = message.parts.map((part) => {
    const { content, filename } = part;
    if (filename || content?.$case === "raw") return Part.fromJSON({ text: `(file ${filename})` });
    const size = Buffer.byteLength(JSON.stringify(content?.value));
    return size > LARGEST_KEPT_PART ? Part.fromJSON({ text: `(${formatSize(size)})` }) : part;
  });
  return Message.toJSON({ ...message, parts, taskId, contextId }) as JsonObject;
}
