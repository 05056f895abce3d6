import { expect, test } from "vitest";
import { modelFailure } from "./failure.ts";

const endpoint = { provider: "openai-compatible", url: "http://127.0.0.1:1/v1" };

test.for([
  [429, "Too many tokens, please wait before trying again.", "outage", true],
  [429, "Request too large for this model on tokens per min", "too long", false],
  [413, "", "too long", false],
  [502, "Upstream: maximum context length is 8192 tokens", "too long", false],
  [503, "The image service is overloaded", "outage", true],
  [500, "Failed to parse tool call arguments as JSON", "other", true],
  [500, "tools param requires --jinja flag", "tools", false],
  [404, "No endpoints found that support image input", "request", false],
  [401, "Wrong key", "other", false],
])("%i %s is of the kind %s", ([statusCode, message, kind, mayPass]) => {
  const responseBody = JSON.stringify({ error: { message } });
  const isRetryable = statusCode === 429 || statusCode >= 500;
  const error = Object.assign(new Error(message), { statusCode, responseBody, isRetryable });
  expect(modelFailure(error, endpoint)).toMatchObject({ kind, mayPass });
});
