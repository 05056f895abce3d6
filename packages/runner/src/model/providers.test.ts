import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { Readable } from "node:stream";
import { createGzip } from "node:zlib";
import { Config } from "@skapi/host/home/config-schema";
import { anthropicStream, startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import {
  afterAll,
  afterEach,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from "vitest";
import { modelEndpoint } from "@skapi/agent/model-config";
import { probeWindow } from "./probe.ts";
import { modelProxy } from "@skapi/agent/provider/proxy";
import { loadOne } from "@skapi/skill/load-lab";
import { observe } from "../run-lab.ts";

const temp = new TestFolder();
const model = await startStubModel();
const plain = await loadOne(temp.skill("plain", { body: "Be brief." }));
const reader = await loadOne(
  temp.skill("reader", { body: "Read.", files: { "a.md": "The rules." } }),
);
const { signal } = new AbortController();

let count = 0;
/** Each has a name of its own, so that nothing learnt about one model helps the next. */
const configOf = (settings = {}) =>
  Config.parse({ model: { name: `model-${++count}`, url: model.url, ...settings } });
const run = (settings, skill = plain, terms = {}) =>
  observe(skill, { request: "Go." }, { config: configOf(settings), ...terms });
/** A deadline that leaves no time for another try. */
const noRetry = () => ({ deadline: () => Date.now() });
const choice = (message, finish_reason = "stop", rest = {}) => ({
  body: {
    choices: [{ index: 0, finish_reason, message: { role: "assistant", ...message } }],
    ...rest,
  },
});
const READ = {
  id: "a",
  type: "function",
  function: { name: "readReference", arguments: '{"name":"a.md"}' },
};

async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

beforeEach(() => {
  model.requests.length = 0;
  model.script = () => "Fine.";
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => Promise.all([model.stop(), temp.close()]));

test.for([
  ["https://api.openai.com/v1/", "openai"],
  ["https://acme.openai.azure.com/openai/v1", "azure"],
  ["https://generativelanguage.googleapis.com/v1beta", "google"],
  ["https://openrouter.ai/api/v1", "openrouter"],
  ["https://api.groq.com/openai/v1", "groq"],
  ["https://api.cerebras.ai/v1", "cerebras"],
  ["https://api.anthropic.com/v1/messages", "anthropic"],
  ["https://api.groq.com.example.org/v1", "openai-compatible"],
])("%s is spoken to as %s", ([url, provider]) => {
  expect(modelEndpoint(configOf({ url, key: "k" })).value.provider).toBe(provider);
});

describe("a server that refuses a part of the request", () => {
  const refuseMaxTokens = ({ body }) =>
    "max_tokens" in body ? { status: 400, error: "Use 'max_completion_tokens' instead." } : "Fine.";

  test("gets the limit under its other name, and is asked the wrong way only once", async () => {
    model.script = refuseMaxTokens;
    const config = configOf({ max_output_tokens: 2000 });
    expect((await observe(plain, {}, { config })).output).toEqual({ result: "Fine." });
    await observe(plain, {}, { config });
    expect(model.requests.map(({ body }) => body.max_completion_tokens)).toEqual([
      undefined,
      2000,
      2000,
    ]);
  });

  test.for([
    ["groq", false, 2],
    ["cerebras", false, 2],
    ["openai-compatible", false, 3],
    ["openai-compatible", true, 2],
  ])(
    "%s, where replayed reasoning_content is needed: %s",
    async ([provider, isNeeded, requests]) => {
      model.script = ({ body, toolResults }) => {
        if (toolResults.length === 0)
          return choice({ reasoning: "Hm.", tool_calls: [READ] }, "tool_calls");
        const has = body.messages.some((message) => "reasoning_content" in message);
        return has === isNeeded ? "Fine." : { status: 400, error: "Bad 'reasoning_content'" };
      };
      expect((await run({ provider }, reader)).output).toEqual({ result: "Fine." });
      expect(model.requests).toHaveLength(requests);
    },
  );
});

test("an Azure deployment without the Responses API is asked at the address that its portal gives", async () => {
  const path = "/openai/deployments/desk/chat/completions?api-version=2025-01-01-preview";
  await run({ url: new URL(path, model.url).href, key: "planted" });
  expect(model.requests).toMatchObject([{ path, headers: { "api-key": "planted" } }]);
});

test("a provider's own key variable never follows another URL", async () => {
  vi.stubEnv("OPENAI_API_KEY", "planted");
  await run({ provider: "openai" });
  expect(JSON.stringify(model.requests[0].headers)).not.toContain("planted");
});

test.for([
  { tool_calls: [{ id: 7, function: { name: "readReference", arguments: { name: "a.md" } } }] },
  { tool_calls: { name: "readReference", parameters: { name: "a.md" } } },
  { role: "model", tool_calls: [], function_call: READ.function },
])("a tool call of another shape is run: %j", async (message) => {
  model.script = ({ toolResults: [result] }) => result ?? choice(message);
  expect((await run({}, reader)).output).toEqual({ result: "The rules." });
});

test.for([
  [{ status: 400, body: { error: "No such model" } }, /failed: No such model$/],
  [{ status: 400, body: { object: "error", message: "Too long" } }, /: Too long$/],
  [{ status: 422, body: { detail: [{ msg: "Extra inputs" }] } }, /: Extra inputs$/],
  [{ status: 400, body: [{ error: { code: 400, message: "Bad key" } }] }, /: Bad key$/],
  [
    { status: 400, body: { error: { message: "Upstream", metadata: { raw: "Why" } } } },
    /Upstream: Why$/,
  ],
  [{ status: 403, body: "<html><title>Blocked by policy</title>" }, /HTTP 403: Blocked by policy$/],
  [{ body: { error: { message: "Out of credit" } } }, /not an answer: Out of credit$/],
  [choice({ content: null, refusal: "I cannot." }), /declined.*I cannot/],
  [choice({ content: "Half of" }, "content_filter"), /content filter/],
  [choice({ content: "Half of" }, "error"), /broke off \(error\)/],
  [{ body: { choices: [{ message: { content: "Ha" }, error: { message: "Lost" } }] } }, /Lost/],
  [choice({ content: " \n" }), /empty/],
  [choice({ content: "<think>Hm.</think>" }), /empty/],
])("the call fails, and the owner learns why: %j", async ([reply, reason]) => {
  model.script = () => reply;
  expect(await run({}, plain, noRetry())).toMatchObject({
    status: "failed",
    reason: expect.stringMatching(reason),
  });
});

test("a tool call that the server left as text is no answer", async () => {
  const skill = await loadOne(temp.skill("writer", { skapi: { authority: { write: ["$task"] } } }));
  model.script = () => '<tool_call>{"name": "writeFile"}</tool_call>';
  expect((await run({}, skill)).reason).toMatch(/tool call as text/);
});

test("a model that falls silent after its steps is asked once for its answer", async () => {
  const answers = [choice({ tool_calls: [READ] }), "", "Done."];
  model.script = () => answers.shift() ?? "";
  expect((await run({}, reader)).output).toEqual({ result: "Done." });
  answers.push(choice({ tool_calls: [READ] }));
  expect([(await run({}, reader)).status, model.requests.length]).toEqual(["failed", 6]);
});

test("a model reads a reference that has a stray byte", async () => {
  const skill = temp.skill("latin");
  temp.file("skills/latin/a.md", Buffer.from("café", "latin1"));
  model.script = ({ toolResults: [result] }) => result ?? choice({ tool_calls: [READ] });
  expect((await run({}, await loadOne(skill))).output).toEqual({ result: "caf\uFFFD" });
});

test("the tokens of a refused answer are counted", async () => {
  const usage = { prompt_tokens: 9, completion_tokens: 2 };
  model.script = () => choice({ content: "No" }, "content_filter", { usage });
  expect((await run()).tokens).toMatchObject({ input: 9, output: 2 });
});

test.for([{ status: 404, body: "404 page not found" }, { body: { error: "Unexpected endpoint" } }])(
  "a URL without /v1 gets the hint: %j",
  async (reply) => {
    model.script = () => reply;
    expect((await run({ url: new URL(model.url).origin })).reason).toContain(`try ${model.url}`);
  },
);

describe("Retry-After", () => {
  const busy = (after) => ({
    status: 429,
    headers: { "retry-after": after },
    body: { error: "Slow down" },
  });

  test("of a minute is waited for", async () => {
    model.script = () => busy("60");
    const stop = new AbortController();
    const logs = [];
    const onLog = (line) => (logs.push(line), stop.abort());
    const result = await run({}, plain, { signal: stop.signal, observer: { onLog } });
    expect([result.status, logs]).toEqual(["aborted", [expect.stringContaining("60 s")]]);
  });

  test("is followed more often than an error without it", async () => {
    model.script = () => (model.requests.length < 5 ? busy("0") : "Fine.");
    expect((await run()).output).toEqual({ result: "Fine." });
  });

  test.for(["60", new Date(Date.now() + 3_600_000).toUTCString()])(
    "past the deadline fails at once (%#)",
    async (after) => {
      model.script = () => busy(after);
      const { reason } = await run({}, plain, { deadline: () => Date.now() + 50_000 });
      expect([reason, model.requests.length]).toEqual([
        expect.stringMatching(/Slow down.*deadline/),
        1,
      ]);
    },
  );
});

test.for([
  ["openai-compatible", { "content-encoding": "gzip" }],
  ["anthropic", { "content-type": "text/event-stream" }],
])(
  "an endless response from %s is given up, and not asked for again",
  async ([provider, headers]) => {
    let requests = 0;
    const url = await listen((_, response) => {
      requests += 1;
      const endless = new Readable({ read: () => endless.push(`: ${"x".repeat(65_536)}\n\n`) });
      response.on("close", () => endless.destroy()).writeHead(200, headers);
      (headers["content-encoding"] ? endless.pipe(createGzip({ level: 1 })) : endless).pipe(
        response,
      );
    });
    expect([(await run({ provider, url })).reason, requests]).toEqual([
      expect.stringContaining("over 32 MiB"),
      1,
    ]);
  },
);

describe("a proxy", () => {
  test("carries the request, unless NO_PROXY names the server", async () => {
    const seen = [];
    const proxy = await listen((incoming, response) => {
      seen.push(incoming.url);
      const onward = forward(`${model.url}/chat/completions`, { method: "POST" });
      incoming.pipe(onward).on("response", (answer) => answer.pipe(response));
    });
    vi.stubEnv("http_proxy", proxy.replace("http://", ""));
    vi.stubEnv("no_proxy", "");
    expect((await run()).status).toBe("done");
    vi.stubEnv("no_proxy", "127.0.0.1");
    expect((await run()).status).toBe("done");
    expect(seen).toEqual([`${model.url}/chat/completions`]);
  });

  test("on another machine is never sent what is meant for this one", () => {
    vi.stubEnv("http_proxy", "http://proxy.example:3128");
    expect(modelProxy(new URL("http://localhost:11434/v1"))).toBeUndefined();
    expect(modelProxy(new URL("http://models.example/v1")).host).toBe("proxy.example:3128");
  });
});

describe("Anthropic's API", () => {
  const anthropic = { provider: "anthropic" };
  const usage = {
    input_tokens: 3,
    cache_read_input_tokens: 900,
    cache_creation_input_tokens: 20,
    output_tokens: 5,
  };
  const message = (content, stop_reason = "end_turn") => ({
    id: "m",
    type: "message",
    content,
    stop_reason,
    usage,
  });
  const said = message([{ type: "text", text: "Fine." }]);
  const marks = ({ body }) =>
    [body.system, ...body.messages.map(({ content }) => content)].map(
      (blocks) => "cache_control" in blocks.at(-1),
    );

  test("is streamed, with the skill and the conversation cached, and gets its reasoning back", async () => {
    const thinking = { type: "thinking", thinking: "Let me see.", signature: "signed" };
    const use = (id) => ({ type: "tool_use", id, name: "readReference", input: { name: "a.md" } });
    model.script = ({ toolResults: { length } }) =>
      anthropicStream(length < 2 ? message([thinking, use(`t${length}`)], "tool_use") : said);
    expect(await run(anthropic, reader)).toMatchObject({
      output: { result: "Fine." },
      tokens: { input: 3 * 923, output: 15 },
      cachedTokens: 3 * 900,
    });
    const last = model.requests[2];
    expect(last.body.stream).toBe(true);
    expect(marks(last)).toEqual([true, false, false, true, false, true]);
    expect(last.body.messages[1].content).toMatchObject([thinking, use("t0")]);
  });

  test("is not paid to cache a question that nothing can follow", async () => {
    await run(anthropic);
    expect(marks(model.requests[0])).toEqual([true, false]);
  });

  test("may answer in one piece behind a gateway", async () => {
    model.script = () => ({ body: said });
    expect([(await run(anthropic)).output, model.requests.length]).toEqual([
      { result: "Fine." },
      1,
    ]);
  });

  const { headers, body } = anthropicStream(said);
  const begun = body.slice(0, body.indexOf("event: content_block_stop"));
  const error = { type: "error", error: { type: "invalid_request_error", message: "Blocked" } };
  test.for([
    [begun, /broke off/],
    [`${begun}event: error\ndata: ${JSON.stringify(error)}\n\n`, /Blocked/],
    [anthropicStream({ ...said, stop_reason: "refusal" }).body, /declined/],
  ])("fails the call when its stream does not end well (%#)", async ([stream, reason]) => {
    model.script = () => ({ headers, body: stream });
    expect((await run(anthropic, plain, noRetry())).reason).toMatch(reason);
  });
});

describe("a prompt that its server cuts", () => {
  const sized = (bytes) =>
    loadOne(temp.skill(`long-${bytes}`, { body: "Follow this rule. ".repeat(bytes / 18) }));
  const reading = (tokens, rest) =>
    choice({ content: "Fine." }, "stop", {
      usage: { prompt_tokens: tokens, completion_tokens: 1 },
      ...rest,
    });

  /** Ollama's two routes, for a model that reads so many tokens. */
  const ollama = async (window, tokens) => {
    const origin = await listen(({ url }, response) => {
      const loaded = { models: [{ name: "small:latest", context_length: window }] };
      const { body } = reading(tokens, { system_fingerprint: "fp_ollama" });
      response.end(JSON.stringify(url === "/api/ps" ? loaded : body));
    });
    return { name: "small", url: `${origin}/v1` };
  };

  test("fails the call, with what to set", async () => {
    model.script = () => reading(2050);
    expect((await run({}, await sized(33_000))).reason).toMatch(/2050.*OLLAMA_CONTEXT_LENGTH/);
  });

  test.for([
    ["cut by a little", 4096, "failed"],
    ["cut to half of the window", 2050, "failed"],
    ["less its earlier messages", 25, "failed"],
    ["whole", 3000, "done"],
  ])("is known from Ollama's count: %s", async ([, tokens, status]) => {
    expect((await run(await ollama(4096, tokens), await sized(12_000))).status).toBe(status);
  });

  test("is not suspected of a gateway that leaves out the cached tokens", async () => {
    model.script = () => reading(12);
    expect((await run({}, await sized(33_000))).status).toBe("done");
  });

  test("is foreseen by the probe", async () => {
    const probe = (config) =>
      probeWindow({ config, endpoint: modelEndpoint(config).value, signal });
    expect(await probe(configOf(await ollama(4096, 9)))).toMatch(/4096.*OLLAMA_/);
    expect(await probe(configOf(await ollama(32_768, 9)))).toBeUndefined();
    expect(await probe(configOf())).toBeUndefined();
    model.script = () => reading(2050);
    expect(await probe(configOf())).toMatch(/OLLAMA_CONTEXT_LENGTH/);
  });
});
