// The messages that skapi writes, and what any message weighs.

import { BYTES_A_TOKEN } from "../conversation.ts";
import { defuseMarkers } from "../markers.ts";
import type { ProviderMessage, ToolUse } from "../provider/types.ts";

export type MessagePart = Exclude<ProviderMessage["content"], string>[number];
export type ImagePart = Extract<MessagePart, { type: "file" }>;

export interface ToolOutcome {
  text: string;
  isError: boolean;
  images?: { mediaType: string; base64: string }[];
  /** The tool has put a question to the caller. */
  isQuestion?: boolean;
  isUnfinished?: boolean;
}

export const IMAGE_BYTES = 1600 * BYTES_A_TOKEN;
const REFUSED_IMAGE = "[An image was here, but the model's server refused it.]";

export function partsOf({ content }: ProviderMessage): MessagePart[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** In bytes, as are all sizes of a run. */
export function weighMessages(messages: readonly ProviderMessage[]): number {
  const weights = messages.flatMap(partsOf).map((part) => {
    if (part.type === "file") return IMAGE_BYTES;
    return Buffer.byteLength(part.type === "text" ? part.text : JSON.stringify(part));
  });
  return weights.reduce((sum, weight) => sum + weight, 0);
}

export function textMessage(role: "user" | "assistant", text: string): ProviderMessage {
  return { role, content: [{ type: "text", text: defuseMarkers(text) }] };
}

export function outcomeMessages(outcomes: readonly (ToolUse & ToolOutcome)[]): ProviderMessage[] {
  if (outcomes.length === 0) return [];
  const content = outcomes.map(({ id, name, isError, text }) => {
    const output = { type: isError ? "error-text" : "text", value: defuseMarkers(text) } as const;
    return { type: "tool-result", toolCallId: id, toolName: name, output } as const;
  });
  // Few servers take an image in a tool's result, and all that take images take one from the user.
  const images = outcomes
    .flatMap((outcome) => outcome.images ?? [])
    .map(({ mediaType, base64 }): ImagePart => ({
      type: "file",
      mediaType,
      data: { type: "data", data: base64 },
    }));
  const shown: ProviderMessage[] = images.length > 0 ? [{ role: "user", content: images }] : [];
  return [{ role: "tool", content }, ...shown];
}

/** Those that came after the model's last answer. */
export function unseenImages(messages: readonly ProviderMessage[]): ImagePart[] {
  const unseen = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return unseen.flatMap(partsOf).filter((part) => part.type === "file");
}

/** A server does not say which image it refuses. So one at a time is left out, and then all are. */
export function withoutSuspects(messages: ProviderMessage[], refusals: number): ProviderMessage[] {
  if (refusals === 0) return messages;
  const images = unseenImages(messages);
  const suspects: MessagePart[] =
    refusals > images.length ? images : images.slice(refusals - 1, refusals);
  return messages.map((message) => {
    if (message.role !== "user") return message;
    const note = { type: "text", text: REFUSED_IMAGE } as const;
    return {
      ...message,
      content: message.content.map((part) => (suspects.includes(part) ? note : part)),
    };
  });
}
