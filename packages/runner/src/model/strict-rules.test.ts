// A stand-in that accepts anything proves nothing. So each rule is broken once, in a real request.
import { dirname } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { loadOne } from "@skapi/skill/load-lab";
import { greyPng } from "@skapi/testkit/png";
import { COMMON_RULES } from "@skapi/testkit/strict/api";
import { PromptCache } from "@skapi/testkit/strict/prompt-cache";
import { startStrictModel, STRICT_APIS } from "@skapi/testkit/strict/server";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, expect, test } from "vitest";
import { observe } from "../run-lab.ts";

const IMAGE = greyPng(20, 20);
const temp = new TestFolder();
const skill = await loadOne(temp.skill("plain", { body: "Help." }));
const workspace = { dir: dirname(temp.file("work/a.png", IMAGE)) };
afterAll(() => temp.close());

const replacing = (from, to) => (request) => {
  request.body = JSON.parse(JSON.stringify(request.body).replace(from, to));
};
const setting = (fields) => (request) => Object.assign(request.body, fields);
const withoutKey = (request) => (request.headers = {});
const withoutReasoning = (request) => {
  const kept = (key, value) => {
    if (key === "thoughtSignature" || key === "reasoning_details") return undefined;
    return Array.isArray(value)
      ? value.filter((one) => !/^(thinking|reasoning)$/.test(one.type))
      : value;
  };
  request.body = JSON.parse(JSON.stringify(request.body), kept);
};

/** By the start of the rule's words. */
const BREACHES = {
  "Each tool call": replacing("call_1_1", "other"),
  "An image has": replacing(IMAGE.toString("base64"), greyPng(1, 8001).toString("base64")),
  "An image does not": replacing("image/png", "image/jpeg"),
  "The key": withoutKey,
  "x-api-key": withoutKey,
  max_tokens: setting({ max_tokens: undefined }),
  "This model cannot be forced": setting({ tool_choice: { type: "any" } }),
  "A thinking block is bound": ({ body }) => body.tools.pop(),
  "A thinking block is missing": withoutReasoning,
  "A message or a text": ({ body }) => body.messages.push({ role: "user", content: [] }),
  "The conversation must end": ({ body }) =>
    body.messages.push({ role: "assistant", content: [{ text: "A" }] }),
  "At most 4": replacing(/"type":"tool_(use|result)"/g, '"cache_control":{},$&'),
  "store must": setting({ store: undefined }),
  "Item not found": ({ body }) => body.input.push({ type: "item_reference", id: "rs_1" }),
  "A function call": withoutReasoning,
  "A strict function": replacing(/,"strict":false/g, ""),
  "API version": ({ url }) => url.searchParams.set("api-version", "2025-01-01-preview"),
  "There is no such deployment": setting({ model: "next-reasoner" }),
  "The responses to parallel": ({ body: { contents } }) =>
    contents.splice(3, 0, { role: "user", parts: [contents[2].parts.pop()] }),
  "contents.parts": ({ body }) => body.contents.push({ role: "model", parts: [] }),
  "parameters has": ({ body }) =>
    (body.tools[0].functionDeclarations[0].parameters = { $schema: "" }),
  "The content of a tool": ({ body }) => (body.messages[3].content = [{ type: "text", text: "" }]),
  "An assistant message": ({ body }) => body.messages.push({ role: "assistant", content: "" }),
  "A message has an unsupported": ({ body }) => (body.messages[2].reasoning_content = "Hm."),
  "Too many images": ({ body: { messages } }) => messages.push(...Array(5).fill(messages.at(-1))),
  reasoning_details: withoutReasoning,
  "Unexpected role": ({ body }) => body.messages.splice(-2, 1),
};

test.for(Object.keys(STRICT_APIS))("each rule of %s's stand-in can fail", async (provider) => {
  const calls = [
    { name: "Read", input: { file_path: "a.png" } },
    { name: "Glob", input: { pattern: "*" } },
  ];
  await using model = await startStrictModel(provider, ({ blocks }) =>
    blocks.length > 1 ? { text: "Done." } : { calls },
  );
  await observe(skill, {}, { config: Config.parse({ model: model.settings }), workspace });
  const good = model.exchanges.at(-1);
  const send = async (breach) => {
    const { "content-length": _, ...headers } = good.headers;
    const request = { url: new URL(good.url), headers, body: JSON.parse(good.sent) };
    breach(request);
    const body = JSON.stringify(request.body);
    const response = await fetch(request.url, { method: "POST", headers: request.headers, body });
    return `${response.status} ${await response.text()}`;
  };
  expect(await send(() => {})).toMatch(/^200/);
  for (const rule of Object.keys({ ...COMMON_RULES, ...STRICT_APIS[provider].rules })) {
    const [, breach] = Object.entries(BREACHES).find(([start]) => rule.startsWith(start));
    expect(await send(breach)).toMatch(new RegExp(`^400 .*${RegExp.escape(rule)}`));
  }
});

test("the stand-ins' cache serves only what is unchanged, and marked where marks are needed", () => {
  const block = (letter, hasCacheMark) => ({
    kind: "text",
    text: letter.repeat(8192),
    hasCacheMark,
  });
  const prompt = (blocks, more) => ({ system: "", tools: [], toolChoice: "auto", blocks, ...more });
  const cachedOf = (first, second, needsMarks = false) => {
    const cache = new PromptCache();
    cache.pass(first, needsMarks);
    return cache.pass(second, needsMarks);
  };
  const [a, b, c] = [block("a"), block("b"), block("c")];
  const marked = block("b", true);
  expect(cachedOf(prompt([a, b]), prompt([a, b, c]))).toBe(4096);
  expect(cachedOf(prompt([a, b]), prompt([c, b]))).toBe(0);
  expect(cachedOf(prompt([a, b]), prompt([a, b], { tools: [1] }))).toBe(0);
  expect(cachedOf(prompt([a, b]), prompt([a, b], { toolChoice: "none" }))).toBe(0);
  expect(cachedOf(prompt([a, b]), prompt([a, b, marked]), true)).toBe(0);
  expect(cachedOf(prompt([a, marked]), prompt([a, b, marked]), true)).toBe(4096);
  expect(cachedOf(prompt([a, marked]), prompt([a, b, ...Array(20).fill(c), marked]), true)).toBe(0);
});
