import { messageOf } from "@skapi/protocol/errors";
import { isJsonObject, type Json, parseJson } from "@skapi/protocol/json";
import { SECOND } from "@skapi/protocol/units";
import type { APICallError } from "ai";
import type { ModelEndpoint } from "../model-config.ts";
import { modelProxy } from "./proxy.ts";
import type { ModelOutage, StepFailure } from "./types.ts";

/** Why a request got no answer. Unlike a provider's error, it holds no part of the request. */
export class ModelFailure extends Error {
  readonly kind: StepFailure["kind"];
  readonly mayPass: boolean;
  readonly outage: ModelOutage | undefined;
  /** How long the server has asked to be left alone. */
  readonly retryAfterMs: number | undefined;

  constructor(
    cause: string,
    {
      kind = "other",
      mayPass = false,
      outage = kind === "outage" ? "down" : undefined,
      retryAfterMs,
    }: Partial<Omit<ModelFailure, keyof Error>> = {},
  ) {
    super(cause);
    this.kind = kind;
    this.mayPass = mayPass;
    this.outage = outage;
    this.retryAfterMs = retryAfterMs;
  }
}

/** An answer that began and did not end. The same request may well get a whole one. */
export function brokenOff(how: string): ModelFailure {
  return new ModelFailure(`its answer broke off (${how})`, { mayPass: true });
}

/** Each server has its own words for a prompt that is more than it takes. */
const TOO_LONG = new RegExp(
  [
    "context[ _](?:length|size|window|limit)",
    "(?:prompt|input|request|entity|payload|messages?)(?: is| are)? too (?:long|large)",
    "too many (?:input tokens|tokens|images)",
    "max(?:imum)? (?:prompt|model|input|sequence) length",
    "(?:input|prompt) (?:length|tokens?(?: count)?)\\b.{0,40}(?:should be|must be|exceed)",
    "exceed.{0,40}(?:token limit|number of (?:tokens|images))",
    "reduce the length",
  ].join("|"),
  "i",
);
/** Groq checks what its model wrote, and blames the request if that is no valid tool call. */
const BAD_GENERATION = /tool_use_failed|output_parse_failed/;
/** llama.cpp and Ollama answer 500 to one, and may do so each time. */
const BAD_TOOL_CALL = /tool|pars(?:e|ing)/i;
/** OpenAI answers 429 to an account that has no money left. */
const NO_CREDIT = /insufficient_quota/;
/** Google, Anthropic and OpenRouter answer 400 to these three. */
const BAD_KEY = /^(?:(?:invalid|incorrect) api key|api key (?:not valid|expired))/i;
const LOW_BALANCE = /^your credit balance is too low/i;
const NO_SUCH_MODEL =
  /^(?:invalid model|\S+ is not a valid model|(?:the )?model \S+ (?:does not exist|not found|has been decommissioned))/i;
/** OpenRouter answers 403 to an input that is flagged, and a firewall to one that looks like an attack. */
const ABOUT_THE_INPUT = /moderat|flagged|content|policy|safety|blocked|cloudflare/i;
const UNTRUSTED = /CERT|SSL|TLS|SIGNATURE/;
/** Local servers answer 500 to an image that their model cannot take. */
const ABOUT_AN_IMAGE = /image|multimodal|\bvision/i;
const CONNECTION_LOST = /^(?:UND_ERR_SOCKET|UND_ERR_RES_CONTENT_LENGTH_MISMATCH|ECONNRESET|EPIPE)$/;
const MAX_WORDS_LENGTH = 1000;
const MAX_NESTING = 6;
/** Where servers put the words of an error, the likeliest first. */
const WORDY_KEYS = ["error", "errors", "message", "Message", "detail", "msg", "title"];

function wordsIn(value: Json | undefined, depth: number): string | undefined {
  if (typeof value === "string") return value || undefined;
  if (depth === MAX_NESTING) return undefined;
  if (Array.isArray(value)) return wordsIn(value[0], depth + 1);
  if (!isJsonObject(value)) return undefined;
  const found = WORDY_KEYS.flatMap((key) => wordsIn(value[key], depth + 1) ?? []);
  // OpenRouter keeps the words of the provider behind it here.
  const behind = isJsonObject(value["metadata"]) ? value["metadata"]["raw"] : undefined;
  return (
    [...new Set([...found, ...(typeof behind === "string" ? [behind] : [])])].join(": ") ||
    undefined
  );
}

/** What a response's body says is wrong, whatever its shape. */
export function serverWords(body: string): string {
  const start = body.slice(0, 16 * MAX_WORDS_LENGTH);
  const page = /^\s*</.test(start) ? /<title>([^<]*)/i.exec(start)?.[1] : undefined;
  return (wordsIn(parseJson(body), 0) ?? page ?? start).trim().slice(0, MAX_WORDS_LENGTH);
}

function retryAfter(headers: Record<string, string> = {}): number | undefined {
  const after = headers["retry-after"] || "none";
  // A date is by the server's clock, which this machine's may not match.
  const now = Date.parse(headers["date"] ?? "") || Date.now();
  const readings = [
    Number(headers["retry-after-ms"] || "none"),
    Number(after) * SECOND,
    Date.parse(after) - now,
  ];
  const ms = readings.find((reading) => !Number.isNaN(reading));
  return ms === undefined ? undefined : Math.max(0, ms);
}

export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;
}

function unreachable({ url }: ModelEndpoint, error: unknown): string {
  const proxy = modelProxy(new URL(url));
  const route = proxy ? ` It was tried through the proxy ${proxy.host}.` : "";
  const root = rootCause(error);
  const why = messageOf(root instanceof AggregateError ? root.errors[0] : root);
  return `${url} did not answer: ${why.replace(/\.$/, "")}.${route}`;
}

function pathAdvice({ url, provider }: ModelEndpoint, status: number): string {
  const isLost = status < 300 || status === 404 || status === 405;
  const isVersioned = provider === "azure" || /\/v\d/.test(new URL(url).pathname);
  return isLost && !isVersioned ? ` The URL may lack /v1: try ${url}/v1` : "";
}

function kindOf(status: number, words: string): StepFailure["kind"] {
  // A request that is alone more than a minute's quota is not helped by waiting.
  if (status === 429) return /request too large/i.test(words) ? "too long" : "other";
  if (status === 413 || TOO_LONG.test(words)) return "too long";
  if (status > 500) return "other";
  if (/tool/i.test(words) && (status !== 500 || /support|require/i.test(words))) return "tools";
  return [400, 415, 422].includes(status) || ABOUT_AN_IMAGE.test(words) ? "request" : "other";
}

function outageIn(status: number, words: string, body: string): ModelOutage | undefined {
  if (status === 402 || LOW_BALANCE.test(words) || (status === 429 && NO_CREDIT.test(body)))
    return "credit";
  if (status === 401 || BAD_KEY.test(words) || (status === 403 && !ABOUT_THE_INPUT.test(words)))
    return "key";
  // Something else answers in the model's place, such as a login page or a proxy with nothing behind it.
  const isNoModel = (status === 200 && /^\s*(?:<|$)/.test(body)) || status === 405;
  if (isNoModel && !ABOUT_THE_INPUT.test(words)) return "down";
  const isLost = [404, 410].includes(status) && kindOf(status, words) === "other";
  return isLost || NO_SUCH_MODEL.test(words) ? "unknown" : undefined;
}

/** All that decides whether a request is tried again, changed or given up. */
export function modelFailure(error: unknown, endpoint: ModelEndpoint): ModelFailure {
  const root = rootCause(error);
  if (root instanceof ModelFailure) return root;
  const { statusCode, responseBody, responseHeaders, isRetryable, data } = Object(
    error,
  ) as Partial<APICallError>;
  const isLost = CONNECTION_LOST.test(String(Object(root).code));
  if (isLost || (statusCode === undefined && root !== error)) {
    const isDown = (isLost || isRetryable === true) && !UNTRUSTED.test(String(Object(root).code));
    // One that breaks off may have been paid for, and may break off each time.
    const kind = isDown && statusCode === undefined ? "outage" : "other";
    const isUnreached = statusCode === undefined && (isDown || isRetryable === true);
    const outage = isUnreached ? "down" : undefined;
    return new ModelFailure(unreachable(endpoint, error), { kind, mayPass: isDown, outage });
  }

  const words = serverWords(responseBody ?? "") || messageOf(error);
  if (BAD_GENERATION.test(responseBody ?? "")) return new ModelFailure(words, { mayPass: true });
  // OpenRouter answers 200 at once, and puts the status of a later failure in the body.
  const lateStatus = statusCode === 200 ? Number(Object(data).code) || 0 : 0;
  const status = lateStatus || (statusCode ?? 0);
  const outage = outageIn(status, words, responseBody ?? words);
  const kind = outage ? "other" : kindOf(status, words);
  const isPassing = isRetryable === true || lateStatus === 429 || lateStatus >= 500;
  const mayPass = kind === "other" && isPassing && !outage && !NO_CREDIT.test(responseBody ?? "");
  const isOutage = mayPass && !(statusCode === 500 && BAD_TOOL_CALL.test(words));
  const verdict = {
    kind: isOutage ? ("outage" as const) : kind,
    mayPass,
    outage,
    retryAfterMs: retryAfter(responseHeaders),
  };
  if (statusCode === undefined || responseBody === undefined)
    return new ModelFailure(words, verdict);
  const isExplained = statusCode >= 300 && wordsIn(parseJson(responseBody), 0) !== undefined;
  const lead = statusCode < 300 ? "the response is not an answer" : `HTTP ${statusCode}`;
  const said = isExplained ? words : `${lead}: ${words}`;
  const advice = pathAdvice(endpoint, statusCode);
  return new ModelFailure(advice ? `${said.replace(/\.$/, "")}.${advice}` : said, verdict);
}

export function withoutKey(cause: string, { key }: ModelEndpoint): string {
  return key ? cause.replaceAll(key, "[redacted]") : cause;
}
