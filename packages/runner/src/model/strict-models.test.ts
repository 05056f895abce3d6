import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { modelEndpoint } from "@skapi/agent/model-config";
import { Config } from "@skapi/host/home/config-schema";
import { loadOne } from "@skapi/skill/load-lab";
import { startStrictModel, STRICT_APIS } from "@skapi/testkit/strict/server";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, describe, expect, test } from "vitest";
import { observe } from "../run-lab.ts";
import { probeTools } from "./probe.ts";

const temp = new TestFolder();
const skill = await loadOne(temp.skill("plain", { body: "Help." }));
const scorer = await loadOne(
  temp.skill("scorer", { body: "Score.", skapi: { output: { score: "int" } } }),
);
const READ = { name: "Read", input: { file_path: "a.txt" } };
const write = (name) => ({ name: "Write", input: { file_path: name, content: "Half" } });
afterAll(() => temp.close());

let count = 0;
const newWorkspace = () => ({ dir: dirname(temp.file(`work-${++count}/a.txt`, "one\n")) });
const inOrder =
  (...replies) =>
  () =>
    replies.shift();
const configOf = (model, limits) => Config.parse({ model: model.settings, limits });

describe.for(Object.keys(STRICT_APIS))("through %s", (provider) => {
  test("a refusal fails the call, is paid for, is not tried again, and has no effect", async () => {
    const refusal = {
      text: "I will",
      calls: provider.match(/openai$|azure/) ? [] : [write("b.txt")],
      end: "refusal",
    };
    await using model = await startStrictModel(provider, inOrder({ calls: [READ] }, refusal));
    const workspace = newWorkspace();
    const result = await observe(skill, {}, { config: configOf(model), workspace });
    expect(result).toMatchObject({ status: "failed", reason: expect.stringContaining("declined") });
    const taken = model.exchanges.flatMap(({ usage }) => usage ?? []);
    expect(result.tokens.input).toBe(taken[0].input + taken[1].input);
    expect([taken.length, existsSync(join(workspace.dir, "b.txt"))]).toEqual([2, false]);
  });

  test("a call that was cut off is not run, though it parses, and the model is told", async () => {
    const cutOff = { calls: [write("b.txt"), write("c.txt")], end: "length" };
    await using model = await startStrictModel(provider, inOrder(cutOff, { text: "Done." }));
    const workspace = newWorkspace();
    const result = await observe(skill, {}, { config: configOf(model), workspace });
    expect(result).toMatchObject({ output: { result: "Done." }, isCutOff: false });
    expect(readFileSync(join(workspace.dir, "b.txt"), "utf8")).toBe("Half");
    expect(existsSync(join(workspace.dir, "c.txt"))).toBe(false);
    expect(model.exchanges.at(-1).prompt.blocks.at(-1).text).toMatch(/cut off at your token limit/);
  });

  test("a silence and a repair only add to the conversation", async () => {
    const script = inOrder(
      { calls: [READ] },
      { text: "" },
      { text: "High." },
      { text: '{"score":3}' },
    );
    await using model = await startStrictModel(provider, script);
    const result = await observe(
      scorer,
      {},
      { config: configOf(model), workspace: newWorkspace() },
    );
    expect(result).toMatchObject({ output: { score: 3 }, isCutOff: false });
    const prompts = model.exchanges.filter(({ fault }) => !fault).map(({ prompt }) => prompt);
    expect(prompts.map(({ toolChoice }) => toolChoice)).toEqual(["auto", "auto", "auto", "none"]);
    const texts = ({ system, tools, blocks }) => [system, tools, ...blocks.map(({ text }) => text)];
    const last = texts(prompts.at(-1));
    for (const earlier of prompts.map(texts))
      expect(last.slice(0, earlier.length)).toEqual(earlier);
  });

  test("the audit sees what was sent and said", async () => {
    await using model = await startStrictModel(provider, () => ({ text: "Unbreakable" }));
    const heard = [];
    const observer = { onAnswer: (exchange) => heard.push(exchange) };
    expect((await observe(skill, {}, { config: configOf(model), observer })).status).toBe("done");
    expect(heard).toEqual([
      { system: expect.stringContaining("Help."), answer: expect.anything() },
    ]);
    expect(JSON.stringify(heard[0].answer)).toContain("Unbreakable");
  });

  test("doctor's probe finds no defect in a model that uses its tool", async () => {
    await using model = await startStrictModel(provider, ({ blocks }) =>
      blocks.length > 1
        ? { text: blocks.at(-1).text }
        : { calls: [{ name: "read_note", input: { name: "door" } }] },
    );
    const config = configOf(model);
    const { signal } = new AbortController();
    expect(
      await probeTools({ config, endpoint: modelEndpoint(config).value, signal }),
    ).toBeUndefined();
  });
});
