import { expect, test } from "vitest";
import { modelFailure } from "./failure.ts";

const endpoint = { provider: "openai-compatible", url: "http://127.0.0.1:1/v1" };

test.for([
  [401, "Incorrect API key provided", "key"],
  [400, "API key not valid. Please pass a valid API key.", "key"],
  [403, "Your project does not have access", "key"],
  [402, "This request requires more credits, or fewer max_tokens", "credit"],
  [400, "Your credit balance is too low to access the API.", "credit"],
  [429, "insufficient_quota", "credit"],
  [404, "model: claude-nope", "unknown"],
  [400, "nope is not a valid model ID", "unknown"],
  [503, "Overloaded", "down"],
  [410, "This endpoint was retired", "unknown"],
  [405, "Method not allowed", "down"],
  [405, "Your request was blocked", undefined],
  [200, "Something odd", undefined],
  [403, "Your input was flagged", undefined],
  [404, "No endpoints found that support tool use", undefined],
  [400, "Cannot read: Invalid API key, said the caller", undefined],
])("%i %s is the outage %s", ([statusCode, message, outage]) => {
  const responseBody = JSON.stringify({ error: { message } });
  const isRetryable = statusCode === 429 || statusCode >= 500;
  const error = Object.assign(new Error(message), { statusCode, responseBody, isRetryable });
  expect(modelFailure(error, endpoint).outage).toBe(outage);
});

test.for([
  ["", "down"],
  ["\n<html><title>Please log in</title>", "down"],
  ["<html><title>Request blocked</title>", undefined],
])("200 with the body %j is the outage %s", ([responseBody, outage]) => {
  const error = Object.assign(new Error("Invalid JSON"), { statusCode: 200, responseBody });
  expect(modelFailure(error, endpoint).outage).toBe(outage);
});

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
