// How many tokens one request uses: at most before it is sent, and as nearly as is known afterwards.

import { SECOND } from "@skapi/protocol/units";
import type { APICallError } from "ai";
import type { RequestBound, Tokens } from "../model-call.ts";
import type { ModelEndpoint } from "../model-config.ts";
import { rootCause } from "./failure.ts";
import type { Tariff } from "./tariff.ts";
import type { ProviderAnswer, ProviderMessage, ProviderRequest } from "./types.ts";

/** A provider's own words about tools, and its chat template. */
const UNSEEN_TOKENS = 1000;
/** For an image that has been scaled to fit. */
const IMAGE_TOKENS = 6000;
const LARGEST_WINDOW = 2_000_000;
const LONGEST_ANSWER = 128_000;
/** Several times what they reach, in tokens a second. */
const FASTEST: Partial<Record<ModelEndpoint["provider"], number>> = { groq: 8000, cerebras: 8000 };
const USUAL_FASTEST = 1000;
/** A gateway that has stopped waiting, while the model behind it may have gone on. */
const TIMED_OUT = [408, 504, 524];
const UNREACHED =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|TLS/;

/** By the last message of a request that was answered: the tokens that its provider read. */
const readUpTo = new WeakMap<ProviderMessage, number>();

/** A caller chooses the text, and can choose one in which each byte is a token. */
function mostTokensIn(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function mostTokensOf(messages: ProviderMessage[]): number {
  return messages
    .flatMap<string | { type: string }>(({ content }) => content)
    .map((part) =>
      typeof part !== "string" && part.type === "file" ? IMAGE_TOKENS : mostTokensIn(part),
    )
    .reduce((sum, tokens) => sum + tokens, 0);
}

function mostInput({ prompt, tools }: ProviderRequest): number {
  const at = prompt.findLastIndex((message) => readUpTo.has(message));
  const known = at === -1 ? mostTokensIn(tools ?? []) : readUpTo.get(prompt[at]!)!;
  return known + mostTokensOf(prompt.slice(at + 1)) + UNSEEN_TOKENS;
}

/** Servers report what they like, and a count must never be negative. */
function whole(given: unknown, most = Number.MAX_SAFE_INTEGER): number {
  return typeof given === "number" && given > 0 ? Math.min(Math.ceil(given), most) : 0;
}

export class RequestCount implements RequestBound {
  readonly input: number;
  readonly output: number;
  readonly #endpoint: ModelEndpoint;
  readonly #tariff: Tariff;
  readonly #last: ProviderMessage | undefined;

  constructor(endpoint: ModelEndpoint, tariff: Tariff, request: ProviderRequest) {
    this.#endpoint = endpoint;
    this.#tariff = tariff;
    this.#last = request.prompt.at(-1);
    // What is longer than the window is refused, and costs nothing.
    this.input = Math.min(mostInput(request), tariff.window ?? LARGEST_WINDOW);
    this.output = endpoint.maxOutputTokens ?? LONGEST_ANSWER;
  }

  at(input: number, output: number): Tokens {
    const [plain = null, written] = [0, input].map((cacheWrite) =>
      this.#tariff.costOf({ input, cacheRead: 0, cacheWrite, output, reasoning: 0 }),
    );
    const cost = plain && Math.max(plain, written ?? 0);
    return { model: this.#endpoint.name, input, output, cached: 0, cost, isEstimate: true };
  }

  answered({ usage: { inputTokens, outputTokens, raw }, content }: ProviderAnswer): Tokens {
    const input = whole(inputTokens.total);
    if (input === 0) return this.at(this.input, mostTokensIn(content));
    if (this.#last) readUpTo.set(this.#last, input);
    // Some servers leave the reasoning out of the completion, and have it only in their total.
    const output = Math.max(whole(outputTokens.total), whole(raw?.["total_tokens"]) - input);
    const cacheRead = whole(inputTokens.cacheRead, input);
    const cacheWrite = whole(inputTokens.cacheWrite, input - cacheRead);
    const reasoning = whole(outputTokens.reasoning, output);
    const cost = this.#tariff.costOf({ input, cacheRead, cacheWrite, output, reasoning });
    const { name: model } = this.#endpoint;
    return { model, input, output, cached: cacheRead, cost, isEstimate: false };
  }

  /** Only a stream ends when its reader leaves. Any other answer may be written to its end. */
  cancelled(ms: number, output: number): Tokens {
    const isStream = this.#endpoint.provider === "anthropic";
    return this.at(this.input, isStream ? this.#writtenIn(ms, output) : output);
  }

  /** Undefined if the server was not reached, or has refused the request. */
  failed(error: unknown, ms: number, output: number): Tokens | undefined {
    const { statusCode = 0, data } = Object(error) as Partial<APICallError>;
    // OpenRouter answers 200 at once, and puts the status of a later refusal in the body.
    const status = statusCode === 200 ? Number(Object(data).code) || 200 : statusCode;
    if (TIMED_OUT.includes(status)) return this.at(this.input, output);
    const root = rootCause(error);
    const { code } = Object(root instanceof AggregateError ? root.errors[0] : root) as {
      code?: unknown;
    };
    if (status >= 300 || UNREACHED.test(String(code))) return undefined;
    return this.at(this.input, this.#writtenIn(ms, output));
  }

  #writtenIn(ms: number, most: number): number {
    const speed = FASTEST[this.#endpoint.provider] ?? USUAL_FASTEST;
    return Math.min(most, speed * Math.ceil(ms / SECOND));
  }
}
