import { Config } from "@skapi/host/home/config-schema";
import { MIB } from "@skapi/protocol/units";
import { startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, describe, expect, test } from "vitest";
import { closureSkill } from "@skapi/skill/closure";
import { loadOne } from "@skapi/skill/load-lab";
import { observe } from "../run-lab.ts";

const temp = new TestFolder();
afterAll(() => temp.close());

let count = 0;
function load(handler, files = {}, options = {}) {
  return loadOne(temp.skill(`skill-${++count}`, { handler, files }), options);
}

const PACKAGES = {
  "node_modules/old/package.json": `{ "main": "lib" }`,
  "node_modules/old/lib/index.js": `exports.twice = (n) => n * require("./factor.json");`,
  "node_modules/old/lib/factor.json": "2",
  "node_modules/modern/package.json": `{ "type": "module", "exports": { "import": "./m.js" } }`,
  "node_modules/modern/m.js": "export const one = await Promise.resolve(1);",
};

describe.for([{ unsandboxed: false }, { unsandboxed: true }])("a handler (%o)", (options) => {
  test("imports TypeScript, CommonJS and ES modules from its folder", async () => {
    const handler = `import { twice } from "old"; import { one } from "modern";
      import { Level, type Shape } from "./lib/level.ts"; import type { Ctx } from "absent";
      export default (): Shape => ({ n: twice(one + Level.High) });`;
    const files = {
      ...PACKAGES,
      "lib/level.ts": "export enum Level { Low, High }; export interface Shape {}",
    };
    expect(await observe(await load(handler, files, options))).toMatchObject({ output: { n: 4 } });
  });

  test("needs no package for an import that gives only types", async () => {
    const handler = `import { SkillContext } from "absent"; import { type Json } from "absent";
      export default (input: Json, ctx: SkillContext) => ({ n: 1 });`;
    expect(await observe(await load(handler, {}, options))).toMatchObject({ output: { n: 1 } });
  });

  test("that throws fails, with the cause", async () => {
    const skill = await load(`export default () => {\n\n  throw new Error("no");\n}`, {}, options);
    expect(await observe(skill)).toMatchObject({
      status: "failed",
      reason: expect.stringContaining(
        options.unsandboxed ? "Error: no" : "no (handler.ts, line 3)",
      ),
    });
  });

  test("must return an object", async () => {
    const result = await observe(await load(`export default () => "text"`, {}, options));
    expect(result).toMatchObject({ status: "failed", reason: expect.stringMatching(/an object/) });
  });

  test("can go on without a model", async () => {
    const handler = `export default (_, ctx) => ctx.llm({ user: "x" }).catch(({ code }) => ({ code }))`;
    expect(await observe(await load(handler, {}, options))).toMatchObject({
      output: { code: "NO_MODEL" },
    });
  });

  test("is stopped by an abort, with its model request", async () => {
    const abort = new AbortController();
    await using model = await startStubModel(() => new Promise(() => abort.abort()));
    const config = Config.parse({ model: { name: "stub", url: model.url } });
    const skill = await load(`export default (_, ctx) => ctx.llm({ user: "x" })`, {}, options);
    expect(await observe(skill, {}, { config, signal: abort.signal })).toMatchObject({
      status: "aborted",
    });
    await expect.poll(() => model.requests[0].signal.aborted).toBe(true);
  });
});

describe("the sandbox", () => {
  test.for([
    [
      `import fs from "node:fs";`,
      /line 1: the sandbox has no node:fs.*ctx\.readFile.*--unsandboxed/,
    ],
    [`require("child_process");`, /has no child_process/],
    [`import "../outside.js";`, /own folder only/],
    [`import "./.env";`, /less dotfiles/],
    [`import "above";`, /own folder only/],
    [`import "absent";`, /cannot find absent/],
    [`const = 1;`, /handler.ts, line 1/],
  ])("refuses %s at load", async ([line, problem]) => {
    temp.file("skills/outside.js", "export {}");
    temp.file("node_modules/above/index.js", "export {}");
    await expect(load(`${line}\nexport default () => ({})`, { ".env": "A=1" })).rejects.toThrow(
      problem,
    );
  });

  test("has the usual globals, and none that lead out", async () => {
    const skill = await load(`export default async (_, ctx) => {
      const order = [];
      clearTimeout(setTimeout(() => order.push("cleared"), 1));
      await new Promise((resolve) => {
        setTimeout(() => order.push("timer"), 2);
        setTimeout(resolve, 9);
        queueMicrotask(() => order.push("microtask"));
      });
      const signal = AbortSignal.timeout(1);
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      console.log("seen", { a: 1 });
      ctx.progress(0.5);
      const world = Function("return this")();
      return {
        order,
        host: new URL("https://example.com:443/a").host,
        bytes: structuredClone([...new TextEncoder().encode("é")]),
        ambient: ["process", "fetch", "std", "os", "WebAssembly"].filter((name) => name in world),
        imported: await import("node:" + order.length).then(() => true, () => false),
      };
    }`);
    const result = await observe(skill);
    expect(result.output).toEqual({
      order: ["microtask", "timer"],
      host: "example.com",
      bytes: [195, 169],
      ambient: [],
      imported: false,
    });
    expect(result).toMatchObject({ logs: ['seen {"a":1}'], progress: [0.5] });
  });

  test.for([
    [`() => fetch("/")`, /fetch is not defined.*use ctx\.fetch/],
    [`{ run() {} }`, /must be a function/],
    [`() => { throw { message: "no" }; }`, /"message":"no"/],
  ])("says what is wrong with %s", async ([handler, reason]) => {
    expect((await observe(await load(`export default ${handler}`))).reason).toMatch(reason);
  });

  test("has all of console, and logs what a handler would not notice", async () => {
    const skill = await load(`export default async (_, ctx) => {
      console.time("a");
      console.assert(!AbortSignal.abort().aborted, new Map([[1n, new Error("no")]]));
      await ctx.llm({ system: "a", user: "b" }).catch(() => {});
      ctx.readFile("SKILL.md");
      return {};
    }`);
    expect((await observe(skill)).logs).toEqual([
      'Failed: [["1","Error: no"]]',
      expect.stringMatching(/ignores system/),
      expect.stringMatching(/without awaiting/),
    ]);
  });

  test("carries no state from one call to the next", async () => {
    const skill = await load(`let calls = 0;
      export default () => {
        const state = [++calls, globalThis.left ?? null, ({}).polluted ?? null];
        globalThis.left = Object.prototype.polluted = 1;
        return { state, random: Math.random(), id: crypto.randomUUID() };
      }`);
    const outputs = [];
    for (let call = 0; call < 6; call += 1) outputs.push((await observe(skill)).output);
    expect(outputs.map(({ state }) => state)).toEqual(Array(6).fill([1, null, null]));
    expect(new Set(outputs.flatMap(({ random, id }) => [random, id])).size).toBe(12);
  });

  test("takes and gives 16 MiB, and any string", async () => {
    const text = `\0\uD800é😀${"x".repeat(16 * MIB - 64)}`;
    const result = await observe(await load("export default (input) => input"), { text });
    expect(result.output?.text === text).toBe(true);
  });

  test("does not count waiting as CPU time", async () => {
    const config = Config.parse({ limits: { sandbox_cpu: "200ms" } });
    const skill = await load(
      "export default () => new Promise((done) => setTimeout(done, 500, {}))",
    );
    expect(await observe(skill, {}, { config })).toMatchObject({ status: "done" });
  });

  test.for([
    [
      "a memory bomb",
      "const all = []; for (;;) try { all.push(new Uint8Array(1e6)); } catch {}",
      /sandbox_memory/,
    ],
    ["runaway recursion", "const down = () => down() + 1; down();", /call stack/],
    ["a slow pattern", `/(a+)+$/.test("a".repeat(60) + "b");`, /sandbox_cpu/],
    ["an endless loop", "for (;;);", /sandbox_cpu/],
    ["a flood of effects", `for (;;) ctx.readFile("SKILL.md");`, /too many effects/],
    ["a promise that never settles", "await new Promise(() => {});", /nothing will settle/],
    [
      "a timer that throws",
      `await new Promise(() => setTimeout(() => { throw Error("late"); }));`,
      /late/,
    ],
  ])("ends %s, and serves the next call", async ([, code, reason]) => {
    const cpu = reason.source === "sandbox_cpu" ? "100ms" : "2s";
    const config = Config.parse({ limits: { sandbox_cpu: cpu, sandbox_memory: "16 MiB" } });
    const skill = await load(
      `export default async (input, ctx) => { if (input.bad) { ${code} } return {}; }`,
    );
    expect(await observe(skill, { bad: true }, { config })).toMatchObject({
      status: "failed",
      reason: expect.stringMatching(reason),
    });
    expect(await observe(skill)).toMatchObject({ status: "done" });
  });

  test("finishes 128 calls at once while endless loops hold its engines", async () => {
    const everyoneAsked = Promise.withResolvers();
    await using model = await startStubModel(({ user }) => {
      if (model.requests.length === 128) everyoneAsked.resolve();
      return everyoneAsked.promise.then(() => user);
    });
    const config = Config.parse({
      model: { name: "stub", url: model.url },
      limits: { sandbox_cpu: "1h" },
    });
    const skill = await load(`export default async ({ n }, ctx) => {
      if (n < 0) for (;;);
      const kept = new Uint8Array(n % 32 === 0 ? 4e6 : 1).fill(n);
      return { n: Number(await ctx.llm({ user: String(n) })), kept: kept.at(-1) };
    }`);
    const abort = new AbortController();
    const loops = [-1, -2].map((n) => observe(skill, { n }, { config, signal: abort.signal }));
    const numbers = [...Array(128).keys()];
    const results = await Promise.all(numbers.map((n) => observe(skill, { n }, { config })));
    abort.abort();
    expect(results.map(({ output }) => output)).toEqual(numbers.map((n) => ({ n, kept: n })));
    expect(await Promise.all(loops)).toMatchObject([{ status: "aborted" }, { status: "aborted" }]);
  });
});

test("an unsandboxed handler imports node: modules, and an edit to any of its files reloads it", async () => {
  const handler = `import { basename } from "node:path"; import word from "./word.ts";
    export default () => ({ word, file: basename(import.meta.filename) })`;
  const loadWith = (word) =>
    loadOne(temp.skill("lifted", { handler, files: { "word.ts": `export default "${word}"` } }), {
      unsandboxed: true,
    });
  const [before, after] = [await loadWith("old"), await loadWith("new")];
  expect((await observe(before)).output).toEqual({ word: "old", file: "handler.ts" });
  expect((await observe(after)).output).toEqual({ word: "new", file: "handler.ts" });
});

test("a closure's output becomes plain JSON, and its definition is read strictly", async () => {
  const definition = {
    name: "now",
    description: "Tells the time.",
    handler: () => ({ at: new Date(0) }),
  };
  expect((await observe(closureSkill(definition))).output).toEqual({
    at: "1970-01-01T00:00:00.000Z",
  });
  expect(() => closureSkill({ ...definition, hiden: true })).toThrow(/hiden/);
});
