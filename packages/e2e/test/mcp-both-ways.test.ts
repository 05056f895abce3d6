// From an MCP server at an owner to an MCP client at a caller, nothing changes or vanishes.
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const PIXEL = { type: "image", mimeType: "image/gif", data: "R0lGODlhAQABAAAAACw=" };
const LONG_NAME = "a-tool-with-a-name-that-is-too-long-for-one-client";
const ID = "9007199254740993";
const object = (properties) => ({ type: "object", properties });
const text = (words) => ({ type: "text", text: words });

/** Each tool's `result` is its answer, in which "ID" stands for a number and "~" for a bad byte. */
const TOOLS = {
  echo: {
    inputSchema: object({
      filter: object({}),
      "file path": {},
      größe: {},
      row: object({ id: {} }),
    }),
  },
  [LONG_NAME]: {},
  union: { inputSchema: { anyOf: [object({ isbn: { maximum: "ID" } })] }, description: null },
  odd: { inputSchema: "none" },
  both: {
    outputSchema: { ...object({ width: {} }), additionalProperties: false },
    result: {
      content: [text('{"width": 1}'), text("Torn."), PIXEL],
      structuredContent: { width: 1 },
    },
  },
  undeclared: { result: { content: [text("One loan.")], structuredContent: { id: "ID" } } },
  inexact: { outputSchema: object({ id: {} }), result: { structuredContent: { id: "ID" } } },
  garbled: { result: { content: [text("caf~")] } },
};
const SERVER = `
  const tools = Object.entries(${JSON.stringify(TOOLS)}).map(([name, tool]) => ({ name, inputSchema: {}, ...tool }));
  console.log("Starting up");
  require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const result =
      method === "initialize" ? { ...params, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } }
      : method === "tools/list" ? (params.cursor ? { tools: tools.slice(2), nextCursor: null } : { tools: [7, ...tools.slice(0, 2)], nextCursor: "2" })
      : tools.find(({ name }) => name === params.name).result ?? { content: [{ type: "text", text: JSON.stringify(params.arguments) }] };
    const bytes = Buffer.from(JSON.stringify({ jsonrpc: "2.0", id, result }).replaceAll('"ID"', "${ID}") + "\\n");
    process.stdout.write(bytes.map((byte) => (byte === 0x7e ? 0xe9 : byte)));
  });`;
let owner, caller, ask;

const call = async (skill, input) =>
  (await caller.control("call", { peer: "owner", skill, input })).output;

/** A client that sends its parameters as they are written. */
async function openClient(name) {
  const mcp = caller.spawn(["mcp"], { stdin: null });
  let last = 0;
  async function request(method, params, encoding = "utf8") {
    const id = ++last;
    mcp.child.stdin.write(
      `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}\n`,
      encoding,
    );
    const answers = () =>
      mcp.stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    return (await waitFor(() => answers().find((answer) => answer.id === id))).result;
  }
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name, version: "1" },
  };
  await request("initialize", JSON.stringify(hello));
  return request;
}

beforeAll(async () => {
  const tools = Object.fromEntries(Object.keys(TOOLS).map((name) => [name, { min_tier: "known" }]));
  const server = { command: process.execPath, args: [net.file("server.cjs", SERVER)], tools };
  [owner, caller] = await Promise.all([
    net.agent("owner", { config: { mcp_servers: { server } } }),
    net.agent("caller"),
  ]);
  await waitFor(async () =>
    (await owner.control("skills/list", {})).skills.some(({ state }) => state === "served"),
  );
  await connect(caller, owner);
  ask = await openClient("test");
});

afterAll(() => net.close());

test("an odd tool or field in a server's list costs only that tool", async () => {
  const { skills } = await owner.control("skills/list", {});
  expect(skills.filter(({ state }) => state !== "served")).toMatchObject([
    { name: "odd", problem: expect.stringContaining("not an object") },
  ]);
  expect(await call("union", { isbn: 7 })).toEqual({ result: '{"isbn":7}' });
});

test("text, images and structured output all arrive, whichever the tool declares", async () => {
  expect(await call("both")).toEqual({ width: 1, attachments: [text("Torn."), PIXEL] });
  expect(await call("undeclared")).toEqual({
    result: "One loan.",
    attachments: [{ type: "structured", mimeType: "application/json", text: `{"id":${ID}}` }],
  });
});

test.for([
  ["inexact", ID],
  ["garbled", "not valid UTF-8"],
])("the %s result fails, and the owner's log says why", async ([skill, cause]) => {
  await expect(call(skill)).rejects.toMatchObject({ code: "SKILL_FAILED" });
  expect((await owner.control("logs", { skill })).entries.at(-1).reason).toContain(cause);
});

test("a client's arguments arrive under their real names, and it is told of any that did not", async () => {
  const { tools } = await ask("tools/list", "{}");
  const { properties } = tools.find(({ name }) => name === "owner__echo").inputSchema;
  expect(Object.keys(properties).toSorted()).toEqual(["file_path", "filter", "grosse", "row"]);

  const given = { filter: { shelf: 4 }, file_path: "a", grosse: 2, row: { id: 1, stray: 2 } };
  const { structuredContent } = await ask(
    "tools/call",
    JSON.stringify({ name: "owner__echo", arguments: given }),
  );
  expect(JSON.parse(structuredContent.result)).toEqual({
    filter: { shelf: 4 },
    "file path": "a",
    größe: 2,
    row: { id: 1 },
  });
  expect(structuredContent._skapi).toMatch(/third-party.*not sent: row\.stray\.$/);
});

test("a client's input that would change on the way is refused", async () => {
  const echo = (value) => `{"name":"owner__echo","arguments":{"grosse":${value}}}`;
  expect((await ask("tools/call", echo(ID))).content[0].text).toContain(`INVALID_INPUT: ${ID}`);
  expect((await ask("tools/call", echo('"é"'), "latin1")).content[0].text).toContain("not UTF-8");
});

test("an image reaches the client as an image, with nothing that would hide it", async () => {
  const { content, structuredContent } = await ask("tools/call", '{"name":"owner__both"}');
  expect(content).toEqual([
    text(expect.stringMatching(/"width":1.*Torn/)),
    PIXEL,
    text(expect.stringContaining("third-party")),
  ]);
  expect(content[0].text).not.toContain(PIXEL.data);
  expect(structuredContent).toBeUndefined();
});

test("a long name is shortened for Cursor, and for no other client", async () => {
  const cursor = await openClient("cursor-vscode");
  expect((await ask("tools/list", "{}")).tools[0].name).toBe(`owner__${LONG_NAME}`);
  const [{ name }] = (await cursor("tools/list", "{}")).tools;
  expect(`skapi${name}`.length).toBeLessThan(60);
  expect((await cursor("tools/call", JSON.stringify({ name }))).isError).toBeUndefined();
});
