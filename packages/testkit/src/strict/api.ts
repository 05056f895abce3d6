// What a stand-in needs to know of one provider's API.

import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { RawReply, ToolCall } from "../stub-model.ts";

/** One piece of a conversation, in the same terms for every API. */
export interface PromptBlock {
  kind: "text" | "image" | "reasoning" | "call" | "result";
  isModels: boolean;
  /** For an image, its data URL. */
  text: string;
  /** Of a call, and of its result. */
  id?: string;
  signature?: string;
  hasCacheMark?: boolean;
}

export interface ReadPrompt {
  system: string;
  tools: unknown[];
  toolChoice: string;
  blocks: PromptBlock[];
  hasSystemMark?: boolean;
}

export interface WireRequest {
  url: URL;
  headers: IncomingHttpHeaders;
  body: any;
  prompt: ReadPrompt;
  /** The signature of the reasoning that came with each answer's first call, by the call's id. */
  signed: ReadonlyMap<string, string>;
}

export interface StrictAnswer {
  text: string;
  calls: (ToolCall & { id: string })[];
  end: "stop" | "calls" | "length" | "refusal";
  signature: string;
  /** `cached` and `written` are parts of the input, and `reasoning` is a part of the output. */
  usage: Record<"input" | "cached" | "written" | "output" | "reasoning", number>;
}

/** By what the server says of a request that breaks the rule. */
export type ApiRules = Record<string, (request: WireRequest) => boolean>;

export interface StrictApi {
  /** As an owner would write them in `config.yaml`. */
  model: string;
  base: string;
  /** Where it takes requests. */
  path: string;
  read(body: any): ReadPrompt;
  rules: ApiRules;
  tooLong: string;
  /** Whether it caches only up to the marks that a request sets. */
  needsCacheMarks?: boolean;
  answer(answer: StrictAnswer, body: any): RawReply;
}

export const STRICT_KEY = "strict-key";
const MAX_IMAGE_SIDE = 8000;

/** Of the prompt before each block, and last of all of it. A cache mark is no part of a prompt. */
export function prefixHashes({ system, tools, blocks }: ReadPrompt): string[] {
  const hash = createHash("sha256").update(JSON.stringify([tools, system]));
  const hashes = [hash.copy().digest("base64")];
  for (const { hasCacheMark: _, ...block } of blocks)
    hashes.push(hash.update(JSON.stringify(block)).copy().digest("base64"));
  return hashes;
}

export function imageBytes({ text }: PromptBlock): Buffer {
  return Buffer.from(text.slice(text.indexOf(",") + 1), "base64");
}

function images({ prompt }: WireRequest): PromptBlock[] {
  return prompt.blocks.filter(({ kind }) => kind === "image");
}

function isPng(image: PromptBlock): boolean {
  return imageBytes(image).toString("latin1", 1, 4) === "PNG";
}

export const COMMON_RULES: ApiRules = {
  "Each tool call must be followed by its result, before anything else": ({ prompt }) => {
    const open = new Set<string | undefined>();
    for (const { kind, id } of prompt.blocks) {
      if (kind === "call") open.add(id);
      else if (kind === "result" ? !open.delete(id) : open.size > 0) return false;
    }
    return open.size === 0;
  },
  "An image has a side of over 8000 pixels": (request) =>
    images(request)
      .filter(isPng)
      .map(imageBytes)
      .every((png) => Math.max(png.readUInt32BE(16), png.readUInt32BE(20)) <= MAX_IMAGE_SIDE),
  "An image does not match its media type": (request) =>
    images(request).every((image) => isPng(image) === image.text.startsWith("data:image/png")),
};

export function hasBearer({ headers }: WireRequest): boolean {
  return headers.authorization === `Bearer ${STRICT_KEY}`;
}

/** Each answer that called tools has come back with the signature that it was given. */
export function hasItsReasoning({ prompt: { blocks }, signed }: WireRequest): boolean {
  return blocks.every(({ kind, id = "" }, at) => {
    if (kind !== "call" || !signed.has(id)) return true;
    const answer = blocks.slice(
      blocks.findLastIndex((one, i) => i < at && !one.isModels) + 1,
      at + 1,
    );
    return answer.some(({ signature }) => signature === signed.get(id));
  });
}

/** Claude's: a signature holds only after the very system text, tools and messages that led to it. */
export function isReasoningBound({ prompt }: WireRequest): boolean {
  const hashes = prefixHashes(prompt);
  return prompt.blocks.every(
    ({ kind, signature }, at) => kind !== "reasoning" || signature === hashes[at],
  );
}
