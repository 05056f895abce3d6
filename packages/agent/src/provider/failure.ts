import { messageOf } from "@skapi/protocol/errors";
import { isJsonObject, type Json, parseJson } from "@skapi/protocol/json";
import { SECOND } from "@skapi/protocol/units";
import type { APICallError } from "ai";
import type { ModelEndpoint } from "../model-config.ts";
import { proxyFor } from "./proxy.ts";
import { ResponseTooLarge } from "./transport.ts";

/** Why a request got no answer. */
export interface Failure {
  /** For the owner. It may quote the prompt. */
  cause: string;
  mayPass: boolean;
  /** How long the server has asked to be left alone. */
  retryAfterMs: number | undefined;
}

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

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause instanceof Error ? rootOf(error.cause) : error;
}

function unreachable({ url }: ModelEndpoint, error: unknown): string {
  const proxy = proxyFor(new URL(url));
  const route = proxy
    ? ` It is reached through the proxy ${proxy.host}, unless NO_PROXY names it.`
    : "";
  const root = rootOf(error);
  const why = messageOf(root instanceof AggregateError ? root.errors[0] : root);
  return `${url} did not answer: ${why.replace(/\.$/, "")}.${route}`;
}

function pathAdvice({ url, provider }: ModelEndpoint, status: number): string {
  const isLost = status < 300 || status === 404 || status === 405;
  const isVersioned = provider === "azure" || /\/v\d/.test(new URL(url).pathname);
  return isLost && !isVersioned ? ` The URL may lack /v1: try ${url}/v1` : "";
}

export function failureOf(error: unknown, endpoint: ModelEndpoint): Failure {
  const root = rootOf(error);
  if (root instanceof ResponseTooLarge)
    return { cause: root.message, mayPass: false, retryAfterMs: undefined };
  const { statusCode, responseBody, responseHeaders, isRetryable } = Object(
    error,
  ) as Partial<APICallError>;
  const retry = { mayPass: isRetryable === true, retryAfterMs: retryAfter(responseHeaders) };
  if (statusCode === undefined || responseBody === undefined) {
    const isNetwork = statusCode === undefined && root !== error;
    return { ...retry, cause: isNetwork ? unreachable(endpoint, error) : messageOf(error) };
  }
  const words = serverWords(responseBody) || messageOf(error);
  const isExplained = statusCode >= 300 && wordsIn(parseJson(responseBody), 0) !== undefined;
  const status = statusCode < 300 ? "the response is not an answer" : `HTTP ${statusCode}`;
  const said = isExplained ? words : `${status}: ${words}`;
  const advice = pathAdvice(endpoint, statusCode);
  return { ...retry, cause: advice ? `${said.replace(/\.$/, "")}.${advice}` : said };
}
