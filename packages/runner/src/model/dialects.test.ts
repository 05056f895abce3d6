import { dirname } from "node:path";
import { modelEndpoint } from "@skapi/agent/model-config";
import { Config } from "@skapi/host/home/config-schema";
import { loadOne } from "@skapi/skill/load-lab";
import { startStrictModel } from "@skapi/testkit/strict/server";
import { startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { observe } from "../run-lab.ts";

const temp = new TestFolder();
const skill = await loadOne(temp.skill("plain", { body: "Help." }));
const workspace = { dir: dirname(temp.file("work/a.txt", "one\n")) };
const READ = { name: "Read", input: { file_path: "a.txt" } };
afterAll(() => temp.close());

const run = (model, terms) =>
  observe(skill, {}, { config: Config.parse({ model }), workspace, ...terms });
const calling = (call, finish_reason, message) => ({
  body: {
    choices: [
      {
        index: 0,
        finish_reason,
        message: { tool_calls: [{ id: "a", type: "function", ...call }], ...message },
      },
    ],
  },
});
const READ_CALL = { function: { name: "Read", arguments: '{"file_path":"a.txt"}' } };

test.for(["openrouter", "openai-compatible"])(
  "Gemini's reasoning_details go back through %s",
  async (provider) => {
    const details = [
      { type: "reasoning.encrypted", data: "sealed", id: "a", format: "google-gemini-v1" },
    ];
    await using model = await startStubModel(({ toolResults }) =>
      toolResults.length > 0 ? "Done." : calling(READ_CALL, "stop", { reasoning_details: details }),
    );
    expect((await run({ provider, name: "google/gemini-3-pro", url: model.url })).status).toBe(
      "done",
    );
    expect(model.requests[1].body.messages[2].reasoning_details).toEqual(details);
  },
);

test("Gemini's signature goes back through a gateway that speaks the chat API", async () => {
  const signed = { extra_content: { google: { thought_signature: "sealed" } } };
  await using model = await startStubModel(({ toolResults }) =>
    toolResults.length > 0 ? "Done." : calling({ ...READ_CALL, ...signed }, "stop"),
  );
  await run({ name: "gemini-3-pro", url: model.url });
  expect(model.requests[1].body.messages[2].tool_calls).toMatchObject([signed]);
});

test.for([
  ['{"file_path": "b.txt", "content": "Ha', "length", /cut off at your token limit/],
  ['{"file_path": "b.txt", content}', "tool_calls", /not a JSON object/],
  [JSON.stringify('{"file_path": "b.txt", "content": ""}'), "tool_calls", /b\.txt/],
])("a model learns what became of the arguments %s", async ([text, finish, told]) => {
  await using model = await startStubModel(
    ({ toolResults: [result] }) =>
      result ?? calling({ function: { name: "Write", arguments: text } }, finish),
  );
  expect((await run({ name: "stub", url: model.url })).output.result).toMatch(told);
});

test("OpenRouter is told not to shorten a prompt, and its late failure is tried again", async () => {
  const late = { headers: { "retry-after": "0" }, body: { error: { code: 502, message: "Lost" } } };
  await using model = await startStubModel(() => (model.requests.length > 1 ? "Done." : late));
  expect((await run({ provider: "openrouter", name: "a/b", url: model.url })).status).toBe("done");
  expect(model.requests[0].body.plugins).toEqual([{ id: "context-compression", enabled: false }]);
});

test("Groq is asked again when its model has written a tool call badly", async () => {
  const error = {
    code: "tool_use_failed",
    type: "invalid_request_error",
    message: "Failed to call a function.",
  };
  const bad = { status: 400, body: { error } };
  await using model = await startStubModel(() => (model.requests.length > 1 ? "Done." : bad));
  expect((await run({ provider: "groq", name: "stub", url: model.url })).status).toBe("done");
});

test("a model with no reasoning to carry is asked without it, and still stores nothing", async () => {
  await using model = await startStrictModel("openai", () =>
    model.exchanges.at(-1).body.include
      ? { status: 400, error: "Encrypted content is not supported with this model." }
      : { text: "Done." },
  );
  expect([(await run(model.settings)).status, (await run(model.settings)).status]).toEqual([
    "done",
    "done",
  ]);
  expect(model.exchanges.map(({ body }) => body.store)).toEqual([false, false, false]);
});

test.for(["/openai/v1/", "/openai/responses?api-version=2025-04-01-preview"])(
  "Azure's address may also end in %s",
  async (path) => {
    await using model = await startStrictModel("azure", () => ({ text: "Done." }));
    const url = new URL(path, model.settings.url).href;
    expect((await run({ ...model.settings, name: "desk", url })).status).toBe("done");
  },
);

test("Google's imitation of OpenAI's API leads to its own", () => {
  const url = "https://generativelanguage.googleapis.com/v1beta";
  const config = Config.parse({ model: { name: "gemini", url: `${url}/openai/`, key: "k" } });
  expect(modelEndpoint(config).value).toMatchObject({ provider: "google", url });
});

test.for(["google", "openrouter"])(
  "%s is never sent its usual key at another address",
  async (provider) => {
    for (const name of ["GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_API_KEY"])
      vi.stubEnv(name, "planted");
    onTestFinished(() => vi.unstubAllEnvs());
    await using model = await startStrictModel(provider, () => ({ calls: [READ] }));
    await run({ ...model.settings, key: undefined });
    expect(JSON.stringify(model.exchanges[0].headers)).not.toContain("planted");
  },
);
