import { type AnthropicProvider, createAnthropic } from "@ai-sdk/anthropic";
import type { ModelEndpoint } from "../model-config.ts";
import { brokenOff } from "./failure.ts";
import type {
  AnswerStream,
  ProviderModel,
  ProviderAnswer,
  ProviderRequest,
  JsonPost,
} from "./types.ts";
import { mayHaveNextStep } from "./caching.ts";

const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

/**
 * Anthropic caches a prompt up to each mark. The skill is the same in every call. The conversation
 * is marked at its end, and where the last request ended, since a look-up goes back only 20 blocks.
 * Writing to the cache costs extra, so what no step can follow is left unmarked.
 */
function withCacheMarks(request: ProviderRequest): ProviderRequest {
  const { prompt } = request;
  const answered = prompt.findLastIndex(({ role }) => role === "assistant");
  const mayGoOn = request.toolChoice ? mayHaveNextStep(request) : answered >= 0;
  const marked = new Set([
    prompt.findLast(({ role }) => role === "system"),
    ...(mayGoOn ? [prompt[answered - 1], prompt.at(-1)] : []),
  ]);
  return {
    ...request,
    prompt: prompt.map((message) =>
      marked.has(message) ? { ...message, providerOptions: CACHED } : message,
    ),
  };
}

/** An error in the middle of a stream comes as a plain object. */
function streamError(error: unknown): Error {
  if (error instanceof Error) return error;
  const { message, isRetryable } = Object(error) as { message?: string; isRetryable?: boolean };
  return Object.assign(new Error(message), { isRetryable });
}

async function gather(stream: AnswerStream): Promise<ProviderAnswer> {
  const content: ProviderAnswer["content"] = [];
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
  throw brokenOff("the stream has no end");
}

/** Streams, because Anthropic ends a long request that does not. */
export function anthropicModel({ name, url, key }: ModelEndpoint, post: JsonPost): ProviderModel {
  const through = (send: JsonPost): ReturnType<AnthropicProvider> =>
    createAnthropic({ baseURL: url, apiKey: key ?? "none", fetch: send as typeof fetch })(name);
  return {
    async doGenerate(request: ProviderRequest): Promise<ProviderAnswer> {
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
  };
}
