import { createAnthropic } from "@ai-sdk/anthropic";
import type { ModelEndpoint } from "../model-config.ts";
import type { AnswerStream, Model, ModelAnswer, ModelRequest, Post } from "./types.ts";

const CACHED = { cacheControl: { type: "ephemeral" } };

/**
 * Anthropic caches a prompt up to each mark. The skill is the same in every call. The conversation
 * is marked at its end, and where the last request ended, since a look-up goes back only 20 blocks.
 * Writing to the cache costs extra, so a lone question with no tools is left unmarked.
 */
function withCacheMarks(request: ModelRequest): ModelRequest {
  const { prompt, tools = [] } = request;
  const asking = prompt.filter(({ role }) => role === "user" || role === "tool");
  const marked = new Set([
    prompt.findLast(({ role }) => role === "system"),
    ...(tools.length > 0 || asking.length > 1 ? asking.slice(-2) : []),
  ]);
  return {
    ...request,
    prompt: prompt.map((turn) => {
      if (!marked.has(turn)) return turn;
      const anthropic = { ...turn.providerOptions?.["anthropic"], ...CACHED };
      return { ...turn, providerOptions: { ...turn.providerOptions, anthropic } };
    }),
  };
}

/** An error in the middle of a stream comes as a plain object. */
function streamError(error: unknown): Error {
  if (error instanceof Error) return error;
  const { message, isRetryable } = Object(error) as { message?: string; isRetryable?: boolean };
  return Object.assign(new Error(message), { isRetryable });
}

async function gather(stream: AnswerStream): Promise<ModelAnswer> {
  const content: ModelAnswer["content"] = [];
  const open = new Map<string, Extract<(typeof content)[number], { type: "text" | "reasoning" }>>();
  for await (const part of stream) {
    if (part.type === "error") throw streamError(part.error);
    if (part.type === "finish") return { ...part, content, warnings: [] };
    if (part.type === "tool-call") content.push(part);
    if (part.type === "text-start" || part.type === "reasoning-start") {
      const block =
        part.type === "text-start" ? ({ type: "text" } as const) : ({ type: "reasoning" } as const);
      const { providerMetadata } = part;
      const begun = { ...block, text: "", ...(providerMetadata && { providerMetadata }) };
      open.set(part.id, begun);
      content.push(begun);
    }
    if (part.type === "text-delta" || part.type === "reasoning-delta") {
      const block = open.get(part.id);
      if (block) block.text += part.delta;
      // The signature of a block of reasoning, which must go back with it.
      if (block && part.providerMetadata) block.providerMetadata = part.providerMetadata;
    }
  }
  throw new Error("its answer broke off");
}

/** Streams, because Anthropic ends a long request that does not. */
export function anthropicModel({ name, url, key }: ModelEndpoint, post: Post): Model {
  const through = (send: Post): Model =>
    createAnthropic({ baseURL: url, apiKey: key ?? "none", fetch: send as typeof fetch })(name);
  return Object.assign(through(post), {
    async doGenerate(request: ModelRequest): Promise<ModelAnswer> {
      let whole: Response | undefined;
      const streaming = through(async (address, init) => {
        const response = await post(address, init);
        if (!response.ok || response.headers.get("content-type")?.includes("event-stream"))
          return response;
        whole = response;
        return new Response("");
      });
      const { stream } = await streaming.doStream(withCacheMarks(request));
      // Some gateways answer in one piece, whatever is asked.
      const answered = whole;
      return answered ? through(async () => answered).doGenerate(request) : gather(stream);
    },
  });
}
