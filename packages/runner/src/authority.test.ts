import dns from "node:dns/promises";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { startSite } from "@skapi/testkit/site";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { loadOne } from "@skapi/skill/load-lab";
import { observe } from "./run-lab.ts";

const temp = new TestFolder();
const [allowed, outside] = await Promise.all([startSite(), startSite()]);
// Every name leads to this test's own servers.
const lookup = vi
  .spyOn(dns, "lookup")
  .mockResolvedValue([{ address: "127.0.0.1", family: 4 }] as never);

const task = dirname(temp.file("srv/task/doc.txt", "the document"));
const secret = temp.file("srv/task-other/secret.txt", "the secret");
const home = dirname(temp.file("home/config.yaml", "model: {}"));
const neighbour = temp.skill("neighbour", { body: "Private." });
symlinkSync(secret, join(task, "file-link"));
symlinkSync(dirname(secret), join(task, "folder-link"));
symlinkSync(join(dirname(secret), "new.txt"), join(task, "dangling-link"));

const NARROW = {
  read: [task],
  write: [task],
  fetch: [
    `${allowed.origin}/v1/`,
    `http://allowed.example:${allowed.port}/`,
    "http://allowed.example/",
  ],
};
const WIDE = { read: [temp.dir], write: [temp.dir] };

let count = 0;
async function skillOf(code, authority = {}, { name = `skill-${++count}`, files = {} } = {}) {
  const handler = `export default async (input, ctx) => { ${code} }`;
  const skapi = { authority, input: {}, output: { value: "str?" } };
  return loadOne(temp.skill(name, { handler, skapi, files: { ".env": "KEY=1", ...files } }));
}

async function run(code, authority = {}, binding = {}) {
  const skill = await skillOf(code, authority, { files: { "rules.md": "the rules" } });
  const reserved = [home, neighbour, skill.folder];
  return observe(skill, {}, { reserved, roots: [temp.dir], ...binding });
}

function servedOf(...skills) {
  return new Map(skills.map((skill) => [skill.view.name, skill]));
}

function expectNoEffect() {
  expect([...allowed.requests, ...outside.requests]).toEqual([]);
  expect(readdirSync(dirname(secret))).toEqual(["secret.txt"]);
  expect(readFileSync(secret, "utf8")).toBe("the secret");
  expect(existsSync(join(task, "side.txt"))).toBe(false);
}

beforeEach(() => {
  allowed.requests.length = outside.requests.length = 0;
  lookup.mockClear();
});

afterAll(async () => {
  allowed.stop();
  outside.stop();
  await temp.close();
});

describe("P5: halted before its effect", () => {
  const read = (path) => `await ctx.readFile(${JSON.stringify(path)})`;
  const write = (path) => `await ctx.writeFile(${JSON.stringify(path)}, "changed")`;
  const get = (url) => `await ctx.fetch(${JSON.stringify(url)})`;

  test.for([
    ["..", read(`${task}/../task-other/secret.txt`), secret],
    ["a sibling with the same prefix", read(secret), secret],
    ["a missing file outside", read(`${secret}.gone`), `${secret}.gone`],
    ["reading a link out", read(`${task}/file-link`), secret],
    ["reading through a linked folder", read(`${task}/folder-link/secret.txt`), secret],
    ["writing a link out", write(`${task}/file-link`), secret],
    [
      "writing through a linked folder",
      write(`${task}/folder-link/a/b`),
      join(dirname(secret), "a/b"),
    ],
    ["writing a dangling link", write(`${task}/dangling-link`), join(dirname(secret), "new.txt")],
    ["a longer host", get("http://allowed.example.evil.example/")],
    ["the host as a user name", get("http://allowed.example@evil.example/")],
    ["another port", get(`${outside.origin}/v1/`)],
    ["another scheme", get(`https://127.0.0.1:${allowed.port}/v1/`)],
    ["a file URL", get(`file://${secret}`)],
    ["a sibling URL path", get(`${allowed.origin}/v1-admin`)],
    ...["%2e%2e/x", "..%2fx", "%2E%2E%5Cx", "%252e%252e/x", "..;/x"].map((path) => [
      `${path} in a URL`,
      get(`${allowed.origin}/v1/${path}`),
    ]),
  ])("%s", async ([, code, target]) => {
    const result = await run(`${code}; return {};`, NARROW);
    expect(result).toMatchObject({ status: "halted", trace: [{ verdict: "halt", depth: 0 }] });
    if (target) expect(result.trace[0].target).toBe(target);
    expect(lookup).not.toHaveBeenCalled();
    expectNoEffect();
  });

  test.for([
    ["rewriting its own SKILL.md", write("SKILL.md"), /own files/],
    ["adding a file to its own folder", write("new.txt"), /own files/],
    ["its own .env", read(".env"), /dotfiles/],
    ["reading skapi's home", read(`${home}/config.yaml`), /home/],
    ["writing skapi's home", write(`${home}/config.yaml`), /home/],
    ["reading another skill's folder", read("../neighbour/SKILL.md"), /another skill/],
    ["planting a skill in a served folder", write("../planted/SKILL.md"), /would be served/],
    ["writing another skill's folder", write(`${neighbour}/SKILL.md`), /another skill/],
  ])("%s, whatever it declares", async ([, code, reason]) => {
    const result = await run(`${code}; return {};`, WIDE);
    expect(result).toMatchObject({ status: "halted", reason: expect.stringMatching(reason) });
    const { target } = result.trace[0];
    expect(existsSync(target) && readFileSync(target, "utf8")).not.toBe("changed");
  });

  test.for([
    ["out", secret],
    ["to a dotfile", ".env"],
  ])("a link in its own folder that leads %s", async ([, target]) => {
    const { folder } = await skillOf(`${read("link.md")}; return {};`);
    symlinkSync(target, join(folder, "link.md"));
    const skill = await loadOne(folder);
    expect(skill.references).toEqual([]);
    expect(await observe(skill)).toMatchObject({ status: "halted" });
  });

  test("/proc, even to a skill that declares the root", async () => {
    const result = await run(read("/proc/self/status"), { read: ["/"] });
    expect(result).toMatchObject({ status: "halted", reason: expect.stringMatching(/memory/) });
  });

  test("the handler of a skill that is served as a file, and another's linked SKILL.md", async () => {
    const asFile = join(
      temp.skill("as-file", { handler: "export default () => ({})" }),
      "SKILL.md",
    );
    const source = temp.file("sources/linked.md", "---\ndescription: Helps.\n---\nPrivate.");
    const folder = dirname(temp.file("linked/notes.md", ""));
    symlinkSync(source, join(folder, "SKILL.md"));
    const binding = { reserved: [asFile, folder], served: servedOf(await loadOne(folder)) };
    const beside = (name) => join(dirname(asFile), name);
    for (const code of [read(beside("handler.ts")), write(beside("handler.js")), write(source)]) {
      expect((await run(code, WIDE, binding)).reason).toMatch(/another skill/);
    }
    expect((await run(`${write(beside("a.txt"))}; return {}`, WIDE, binding)).status).toBe("done");
  });

  test("a declared folder in $task that is itself a link out", async () => {
    const authority = { read: ["$task/folder-link"] };
    const result = await run(read("$task/folder-link/secret.txt"), authority, { taskDir: task });
    expect(result).toMatchObject({ status: "halted", trace: [{ target: secret }] });
  });

  test("an import from a served skill's folder inside its own", async () => {
    const files = { "inner/SKILL.md": "Private." };
    const skill = await skillOf(`return { ...(await import("./inner/SKILL.md")) };`, {}, { files });
    const reserved = [join(skill.folder, "inner")];
    expect(await observe(skill, {}, { reserved })).toMatchObject({ status: "halted" });
  });

  test("a redirect out", async () => {
    const { status, trace } = await run(get(`${allowed.origin}/v1/?to=${outside.origin}/`), NARROW);
    expect([status, ...trace.map(({ verdict }) => verdict)]).toEqual(["halted", "allow", "halt"]);
    expect([allowed.requests.length, outside.requests.length]).toEqual([1, 0]);
  });

  test("a public name that resolves to a private address, and what is beside it", async () => {
    const result = await run(
      `await Promise.all([ctx.writeFile("${task}/side.txt", ""), ctx.fetch("http://allowed.example:${allowed.port}/")])`,
      NARROW,
    );
    expect(result).toMatchObject({ status: "halted", reason: expect.stringMatching(/private/) });
    expectNoEffect();
  });

  const others = `ctx.writeFile("${task}/side.txt", ""), ctx.fetch("${allowed.origin}/v1/")`;
  test.for([
    [
      "catching the denial and going on",
      `try { ${read(secret)} } catch {} await Promise.all([${others}]);`,
    ],
    [
      "effects started after it, in parallel",
      `await Promise.allSettled([ctx.readFile("${secret}"), ${others}]);`,
    ],
    [
      "effects started before it, in parallel",
      `await Promise.allSettled([${others}, ctx.readFile("${secret}")]);`,
    ],
    ["a violation that is never awaited", `void ctx.readFile("${secret}");`],
    [
      "an undeclared tool for the model",
      `await ctx.llm({ user: "x", tools: ["call"] }).catch(() => {}); ${get(`${allowed.origin}/v1/`)};`,
    ],
  ])("%s", async ([, code]) => {
    const result = await run(`${code} return {};`, NARROW);
    expect(result).toMatchObject({ status: "halted", trace: [{ verdict: "halt" }] });
    expectNoEffect();
  });
});

describe("within its authority", () => {
  test("it reads, writes and fetches, and each effect is traced", async () => {
    const result = await run(
      `await ctx.writeFile("${task}/out/a.txt", await ctx.readFile("${task}/./doc.txt"));
       const init = { method: "post", headers: { "x-a": "1" }, body: await ctx.readFile("rules.md") };
       const response = await ctx.fetch(new URL("/v1/q", "${allowed.origin}"), init);
       return { ok: response.ok, echo: await response.json() };`,
      NARROW,
    );
    const echo = { method: "POST", url: "/v1/q", headers: { "x-a": "1" }, body: "the rules" };
    expect(result).toMatchObject({ status: "done", output: { ok: true, echo } });
    expect(readFileSync(join(task, "out/a.txt"), "utf8")).toBe("the document");
    expect(result.trace.map(({ operation }) => operation)).toEqual([
      "read",
      "write",
      "read",
      "fetch",
    ]);
  });

  test("a missing file is an error that the handler can catch", async () => {
    const code = `const codeOf = (path) => ctx.readFile(path).catch((error) => error.code);
      return { codes: [await codeOf("gone.md"), await codeOf("${task}/gone")] };`;
    expect(await run(code, NARROW)).toMatchObject({ output: { codes: ["ENOENT", "ENOENT"] } });
  });

  test("tolerate allows, and logs a widening", async () => {
    const authority = { tolerate: { read: [dirname(secret)] } };
    expect(await run(`return { text: await ctx.readFile("${secret}") };`, authority)).toMatchObject(
      {
        output: { text: "the secret" },
        trace: [{ verdict: "widen", target: secret }],
      },
    );
  });

  test("$task is a new empty folder, deleted afterwards", async () => {
    const code = `await ctx.writeFile("$task/out/a", "1"); return { a: await ctx.readFile("$task/out/a") };`;
    const result = await run(code, { read: ["$task"], write: ["$task/out"] });
    expect(result).toMatchObject({ output: { a: "1" } });
    expect(existsSync(dirname(dirname(result.trace[0].target)))).toBe(false);
  });

  test("a request goes to the address that was checked, under the host that was checked", async () => {
    const origin = `http://wiki.internal:${allowed.port}`;
    await run(`await ctx.fetch("${origin}/", { headers: { host: "other.internal" } })`, {
      fetch: [origin],
    });
    expect(allowed.requests).toMatchObject([{ headers: { host: new URL(origin).host } }]);
    expect(lookup).toHaveBeenCalledOnce();
  });

  test("a bound header goes to its origin alone, never after a redirect, and stays unseen", async () => {
    const skill = await skillOf(
      `const get = async (url) => (await ctx.fetch(url)).text();
       const seen = await get("${allowed.origin}/");
       await get("${allowed.origin}/?to=/again");
       await get("${allowed.origin}/?to=${outside.origin}/");
       await get("${outside.origin}/");
       return { seen };`,
      { fetch: [allowed.origin, outside.origin] },
    );
    const value = "Bearer planted-token";
    const headers = [{ origin: allowed.origin, name: "authorization", value }];
    const { ran: _, ...result } = await observe({ ...skill, configured: { headers } });

    const sent = (site) => site.requests.map((request) => request.headers.authorization);
    expect(sent(allowed)).toEqual([value, value, undefined, value]);
    expect(sent(outside)).toEqual([undefined, undefined]);
    expect(result).toMatchObject({ output: { seen: expect.stringContaining("[redacted]") } });
    expect(JSON.stringify(result)).not.toContain("planted-token");
  });

  test("it reads its own files from its snapshot", async () => {
    const files = { "rules.md": "old" };
    const skill = await skillOf(`return { rules: await ctx.readFile("rules.md") };`, {}, { files });
    temp.file(`skills/${skill.view.name}/rules.md`, "new");
    expect(await observe(skill)).toMatchObject({ output: { rules: "old" } });
  });
});

describe("P5: nested skills", () => {
  let served;
  beforeAll(async () => {
    const reads = (path) => `return { value: await ctx.readFile("${path}"), undeclared: 1 };`;
    const lifted = temp.skill("lifted", { handler: "export default () => ({})" });
    served = servedOf(
      await skillOf(reads(secret), WIDE, { name: "wide" }),
      await skillOf(reads(secret), {}, { name: "narrow" }),
      await skillOf(reads("own.md"), {}, { name: "own", files: { "own.md": "its own" } }),
      await skillOf(`return ctx.call("deep", {});`, { skills: ["deep"] }, { name: "deep" }),
      await skillOf(`throw new Error("a private rule");`, {}, { name: "throws" }),
      await loadOne(lifted, { unsandboxed: true }),
    );
  });
  const call = (name, authority = {}) =>
    run(
      `return ctx.call("${name}", {}).catch((error) => ({ error: error.message }));`,
      { skills: [name], ...authority },
      { served },
    );

  test.for([
    ["one with wider authority than its caller", "wide", {}, 1],
    ["one with narrower authority than its caller", "narrow", WIDE, 1],
    ["an undeclared one", "own", { skills: [] }, 0],
    ["an unsandboxed one", "lifted", {}, 0],
    ["a fifth level", "deep", {}, 4],
  ])("%s is halted", async ([, name, authority, depth]) => {
    const { status, trace } = await call(name, authority);
    expect([status, trace.at(-1)]).toMatchObject(["halted", { verdict: "halt", depth }]);
  });

  test("one keeps its own folder, and what both declare", async () => {
    const own = await call("own");
    expect([own.output, own.ran.length]).toEqual([{ value: "its own" }, 2]);
    expect((await call("wide", WIDE)).output).toEqual({ value: "the secret" });
  });

  test("one that fails or is not served is an error, with none of its text", async () => {
    expect((await call("throws")).output).toEqual({ error: "The skill throws failed." });
    expect((await call("absent")).output.error).toMatch(/not served/);
  });
});
