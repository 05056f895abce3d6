import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import fc from "fast-check";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { loadOne } from "@skapi/skill/load-lab";
import { observe } from "./run-lab.ts";
import { mountedPlace, onDisk } from "@skapi/tools/files/places";

const temp = new TestFolder();
const model = await startStubModel();
const config = Config.parse({ model: { name: "stub", url: model.url } });
const skill = await loadOne(
  temp.skill("fixer", { body: "Fix things.", files: { "references/rules.md": "Rule one.\n" } }),
);
const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

let count = 0;
function folder(files) {
  const name = `home/work-${++count}`;
  for (const [path, content] of Object.entries(files)) temp.file(`${name}/${path}`, content);
  return join(temp.dir, name);
}

/** Gives what each tool call gave, with all of them in one step. */
async function use(dir, ...calls) {
  model.script = ({ toolResults }) =>
    toolResults.length > 0 ? "Done." : { calls: calls.map(([name, input]) => ({ name, input })) };
  const result = await observe(skill, {}, { config, workspace: { dir }, reserved: [dirname(dir)] });
  expect(result.status).toBe("done");
  return model.requests.at(-1).toolResults;
}

beforeEach(() => void (model.requests.length = 0));
afterAll(() => Promise.all([model.stop(), temp.close()]));

test("P4: the caller's names are in the user turn, and only fixed words join the prompt", async () => {
  await use(folder({ "obey me.txt": "" }), ["Glob", { pattern: "*" }]);
  const [{ system, user, tools }] = model.requests;
  expect(tools).toEqual(["readReference", "Read", "Glob", "Grep", "Write", "Edit", "Decline"]);
  expect(system).toMatch(/^Fix things\.\n\nYou work in/);
  expect([system.includes("obey"), user.includes("obey me.txt")]).toEqual([false, true]);
});

test("Read numbers lines, pages, and says what it cannot show", async () => {
  const dir = folder({
    "a.txt": "\uFEFFone\r\ntwo\r\nthree\r\n",
    "latin.txt": Buffer.from("caf\xe9", "latin1"),
    "wide.txt": Buffer.from("\uFEFFwide", "utf16le"),
    "long.txt": "a long line\n".repeat(10_000),
    "empty.txt": "",
    "b.bin": Buffer.from([1, 0, 2]),
  });
  const paths = ["a.txt", "/workspace/latin.txt", "./wide.txt", "empty.txt", "b.bin", "long.txt"];
  const results = await use(
    dir,
    ...paths.map((file_path) => ["Read", { file_path, offset: null }]),
    ["Read", { file_path: "a.txt", offset: 2, limit: 1 }],
    ["Read", { file_path: "/skill/references/rules.md" }],
    ["Read", { file_path: "references/rules.md" }],
  );
  expect(results).toEqual([
    "1\tone\n2\ttwo\n3\tthree",
    expect.stringMatching(/^latin.txt is not UTF-8.*"encoding"[^]*1\tcaf\\xE9$/),
    "1\twide",
    "The file is empty.",
    expect.stringMatching(/binary file of 3 /),
    expect.stringMatching(/\n2000\ta long line\n.*10000 lines.*offset 2001/),
    "2\ttwo\n[It has 3 lines. Go on at offset 3.]",
    "1\tRule one.",
    expect.stringContaining("/skill/references/rules.md"),
  ]);
});

test("every tool refuses an argument that it does not know, and does nothing", async () => {
  const dir = folder({ "a.txt": "one" });
  const calls = Object.entries({
    readReference: { name: "references/rules.md" },
    Read: { file_path: "a.txt" },
    Glob: { pattern: "*" },
    Grep: { pattern: "one" },
    Write: { file_path: "a.txt", content: "two" },
    Edit: { file_path: "a.txt", old_string: "one", new_string: "two" },
    Decline: { reason: "cannot" },
  });
  const results = await use(dir, ...calls.map(([name, input]) => [name, { ...input, dry: true }]));
  expect(results).toEqual(
    calls.map(([, input]) =>
      expect.stringMatching(`no argument "dry".* There are: ${Object.keys(input)[0]}`),
    ),
  );
  expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("one");
});

test("an image goes to a model that takes it, and one that does not goes on without", async () => {
  const dir = folder({ "shot.png": PNG });
  await use(dir, ["Read", { file_path: "shot.png" }]);
  expect(JSON.stringify(model.requests[1].body)).toContain(`png;base64,${PNG.toString("base64")}`);

  const { script } = model;
  model.script = (request) =>
    JSON.stringify(request.body).includes("base64")
      ? { status: 400, error: "unknown content type" }
      : script(request);
  expect((await observe(skill, {}, { config, workspace: { dir } })).status).toBe("done");
  expect(JSON.stringify(model.requests.at(-1).body)).toContain("server refused it");
});

test("Glob and Grep search the workspace and the references", async () => {
  const dir = folder({
    "a.ts": "let x;\r\nLet y;\r\n",
    "src/b.ts": "1\nlet z;\n3",
    ".ci/c": "let",
  });
  const results = await use(
    dir,
    ["Glob", { pattern: "**/*.ts" }],
    ["Glob", { pattern: "*", path: "src" }],
    ["Glob", { pattern: "/skill/**" }],
    ["Grep", { pattern: "^let.*;$" }],
    ["Grep", { pattern: "(?i)let y", path: "a.ts" }],
    ["Grep", { pattern: "let z", glob: "*.ts", "-C": 1 }],
    ["Grep", { pattern: "let", output_mode: "files_with_matches" }],
    ["Grep", { pattern: "one", path: "/skill" }],
    ["Grep", { pattern: "absent" }],
    ["Grep", { pattern: "(" }],
  );
  expect(results).toEqual([
    "a.ts\nsrc/b.ts",
    "src/b.ts",
    "/skill/references/rules.md",
    "a.ts:1:let x;\nsrc/b.ts:2:let z;",
    "a.ts:2:Let y;",
    "src/b.ts-1-1\nsrc/b.ts:2:let z;\nsrc/b.ts-3-3",
    ".ci/c\na.ts\nsrc/b.ts",
    "/skill/references/rules.md:1:Rule one.",
    "Nothing matches.",
    expect.stringContaining("Invalid regular expression"),
  ]);
});

test("a pattern that never ends is stopped, and the next search works", async () => {
  const name = "a".repeat(200);
  const dir = folder({ [name]: `${"a".repeat(60)}!` });
  const stuck = [
    ["Grep", { pattern: "^(a+)+$" }],
    ["Glob", { pattern: `${"*a".repeat(20)}b` }],
  ];
  const tooLong = expect.stringContaining("too long");
  expect(await use(dir, ...stuck, ["Glob", { pattern: "a*" }])).toEqual([tooLong, tooLong, name]);
});

test("Edit changes only the bytes that it must", async () => {
  const dir = folder({
    crlf: "\uFEFFa\r\nb\r\nc",
    mixed: "a\r\nb\nc\n",
    latin: Buffer.from("caf\xe9 one \xff", "latin1"),
    wide: Buffer.from("\uFEFFone\r\n", "utf16le"),
    "run.sh": "x x",
  });
  chmodSync(join(dir, "run.sh"), 0o755);
  const edit = (file_path, old_string, new_string, replace_all) => [
    "Edit",
    {
      file_path,
      old_string,
      new_string,
      replace_all,
      encoding: file_path === "latin" ? "latin1" : null,
    },
  ];
  const results = await use(
    dir,
    edit("crlf", "a\nb", "a\n$&\nb"),
    edit("mixed", "b\nc", "d\nc"),
    edit("latin", "é one", "è two"),
    edit("latin", "two", "→"),
    edit("wide", "one", "→"),
    edit("run.sh", "x", "y"),
    edit("run.sh", "z", "y"),
    edit("run.sh", "x", "y", true),
  );
  expect(results.slice(3)).toEqual([
    expect.stringContaining("latin1 has no way to write → (U+2192)"),
    "Edited wide.",
    expect.stringContaining("2 times"),
    expect.stringContaining("not in the file"),
    "Edited run.sh in 2 places.",
  ]);
  const read = (name, encoding) => readFileSync(join(dir, name), encoding);
  expect(read("crlf", "utf8")).toBe("\uFEFFa\r\n$&\r\nb\r\nc");
  expect(read("mixed", "utf8")).toBe("a\r\nd\nc\n");
  expect(read("latin", "latin1")).toBe("caf\xe8 two \xff");
  expect(read("wide", "utf16le")).toBe("\uFEFF→\r\n");
  expect([read("run.sh", "utf8"), statSync(join(dir, "run.sh")).mode & 0o777]).toEqual([
    "y y",
    0o755,
  ]);
});

test("Grep says which files it cannot search without their encoding", async () => {
  const dir = folder({ "old.txt": Buffer.from("M\xfcller", "latin1"), "new.txt": "Müller" });
  const results = await use(
    dir,
    ["Grep", { pattern: "Müller" }],
    ["Grep", { pattern: "Müller", encoding: "cp1252" }],
  );
  expect(results).toEqual([
    'new.txt:1:Müller\nold.txt: not UTF-8, so give "encoding" to search it',
    "new.txt:1:Müller\nold.txt:1:Müller",
  ]);
});

test("a wrong path is an ordinary error, which names no real path and changes nothing", async () => {
  const secret = temp.file("outside/secret", "planted");
  const dir = folder({ "README.md": "", "src/a": "" });
  symlinkSync(secret, join(dir, "link"));
  symlinkSync(dirname(secret), join(dir, "linked"));
  const outside = [secret, "../../outside/secret", "link", "linked/secret", "/skill/SKILL.md"];
  const unwritable = [".git/config", "readme.md", "SRC/b", "src", "src/a/b", "/skill/x", "a\\b"];
  const results = await use(
    dir,
    ...outside.flatMap((path) => [
      ["Read", { file_path: path }],
      ["Grep", { pattern: "planted|Fix", path }],
      ["Write", { file_path: path, content: "x" }],
    ]),
    ["Grep", { pattern: "planted" }],
    ...unwritable.map((file_path) => ["Write", { file_path, content: "x" }]),
  );
  expect(results.filter((text) => /planted|Fix things|Wrote|work-/.test(text))).toEqual([]);
  expect(readFileSync(secret, "utf8")).toBe("planted");
  expect(existsSync(join(dir, ".git"))).toBe(false);
});

test("no path leads out of the workspace", () => {
  const dir = folder({ "a/b": "" });
  symlinkSync("..", join(dir, "a/up"));
  symlinkSync("../..", join(dir, "a/out"));
  const names = ["..", ".", "", "a", "up", "out", "workspace", "$task", "base", "work-1", "home"];
  const paths = fc.array(fc.constantFrom(...names), { maxLength: 6 }).map((all) => all.join("/"));
  const reached = new Set();
  const check = (path) => {
    try {
      reached.add(onDisk({ dir }, mountedPlace(path)));
    } catch {}
  };
  fc.assert(fc.property(paths, check), { seed: 1, numRuns: 2000 });
  expect(reached.size).toBeGreaterThan(20);
  expect([...reached].filter((real) => !`${String(real)}/`.startsWith(`${dir}/`))).toEqual([]);
});

describe.for([false, true])("a handler, unsandboxed: %s", (unsandboxed) => {
  const handler = `export default async (_, ctx) => {
    const bytes = await ctx.readBytes("$task/in.bin");
    await ctx.writeFile("$task/out/copy.bin", bytes.reverse());
    return { result: (await ctx.listFiles("$task")).join() };
  }`;

  test("gets bytes and a listing if it takes a workspace, and otherwise none of it", async () => {
    const dir = folder({ "in.bin": Buffer.from([0, 255, 7]) });
    const terms = {
      workspace: { dir },
      reserved: [dirname(dir)],
      taskDir: dirname(temp.file("okr/a", "")),
    };
    const load = (skapi) =>
      loadOne(temp.skill(`copy-${++count}`, { handler, skapi }), { unsandboxed });
    const other = await observe(await load({ authority: { read: ["$task"] } }), {}, terms);
    expect(other.reason).toContain("There is no file $task/in.bin");

    const { output } = await observe(await load({ workspace: true }), {}, terms);
    expect(output).toEqual({ result: "in.bin,out/copy.bin" });
    expect([...readFileSync(join(dir, "out/copy.bin"))]).toEqual([7, 255, 0]);
  });
});

test("a listing leaves out what the skill could not read", async () => {
  const dir = dirname(temp.file("listed/a.txt", ""));
  const handler = `export default async (_, ctx) => ({ result: (await ctx.listFiles("${dir}")).join() })`;
  const lister = await loadOne(
    temp.skill("lister", { handler, skapi: { authority: { read: [dir] } } }),
  );
  const reserved = [dirname(temp.file("listed/home/key", ""))];
  expect((await observe(lister, {}, { reserved })).output).toEqual({ result: "a.txt" });
});
