import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { docxOf, wordParagraph } from "@skapi/testkit/documents";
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
  expect(tools).toEqual([
    "readReference",
    "Read",
    "Glob",
    "Grep",
    "Write",
    "Edit",
    "Agent",
    "Decline",
  ]);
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
    "[The workspace has no references/rules.md. This is /skill/references/rules.md.]\n1\tRule one.",
  ]);
});

test("each tool that reads says how to go on in a text that is too long, and then does", async () => {
  const long = `${"0123456789".repeat(6000)}END`;
  const path = temp.file("long/a.txt", long);
  const skapi = { authority: { read: [dirname(path)] } };
  const reader = await loadOne(temp.skill("long", { skapi, files: { "a.txt": long } }));
  const tools = Object.entries({
    Read: { file_path: "a.txt" },
    readReference: { name: "a.txt" },
    readFile: { path },
  });
  const calls = (more) => tools.map(([name, input]) => ({ name, input: { ...input, ...more } }));
  const workspace = { dir: folder({ "a.txt": long }) };
  async function results(more) {
    model.script = ({ toolResults }) => (toolResults.length > 0 ? "Done." : { calls: calls(more) });
    await observe(reader, {}, { config, workspace });
    return model.requests.at(-1).toolResults;
  }
  const each = (pattern) => tools.map(() => expect.stringMatching(pattern));
  expect(await results({})).toEqual(each(/Go on at offset 1, column \d+\.\]$/));
  expect(await results({ offset: 2 })).toEqual(each(/offset 1, with "column"/));
  expect(await results({ column: 59_999 })).toEqual(each(/1\t89END$/));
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
  const dir = folder({ shot: PNG });
  await use(dir, ["Read", { file_path: "shot" }]);
  expect(JSON.stringify(model.requests[1].body)).toContain(`png;base64,${PNG.toString("base64")}`);

  const { script } = model;
  model.script = (request) =>
    JSON.stringify(request.body).includes("base64")
      ? { status: 400, error: "unknown content type" }
      : script(request);
  expect((await observe(skill, {}, { config, workspace: { dir } })).status).toBe("done");
  expect(JSON.stringify(model.requests.at(-1).body)).toContain("server refused it");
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

test("a name that only looks like the model's is the one meant, unless there are several", async () => {
  const [menu, clip] = ["Cafés/Menü.txt".normalize("NFD"), "Clip 1.02\u202FPM’s.txt"];
  const dir = folder({ [menu]: "tea", [clip]: "one", "a\u00A0b": "", "a\u2009b": "" });
  const results = await use(
    dir,
    ["Read", { file_path: "Cafés/Menü.txt" }],
    ["Edit", { file_path: "Clip 1.02 PM's.txt", old_string: "one", new_string: "two" }],
    ["Write", { file_path: "Cafés/Menü.txt", content: "coffee" }],
    ["Write", { file_path: "Cafés/new.txt", content: "" }],
    ["Grep", { pattern: "coffee", path: "Cafés" }],
    ["Glob", { pattern: "{Menü,* PM's}.txt" }],
    ["Write", { file_path: "a b", content: "" }],
    ["Read", { file_path: "/skill/references/rules\u200B.md" }],
  );
  expect(results).toEqual([
    expect.stringMatching(/U\+0065 U\+0301.* where you wrote .*U\+00E9.*\n1\ttea$/),
    expect.stringMatching(/^Edited [^]*U\+202F/),
    expect.stringContaining(`Wrote ${menu}.`),
    expect.stringContaining(`Wrote ${dirname(menu)}/new.txt.`),
    `${menu}:1:coffee`,
    `${menu}\n${clip}`,
    expect.stringMatching(/^Several names.*U\+00A0.*U\+2009/),
    expect.stringMatching(/U\+200B.*\n1\tRule one.$/),
  ]);
  expect(readFileSync(join(dir, clip), "utf8")).toBe("two");
  expect(readdirSync(dir, { recursive: true })).toHaveLength(6);
});

test("a name that looks like the model's opens nothing that is closed", async () => {
  const top = dirname(temp.file("approved/it’s.txt", "open"));
  symlinkSync(temp.file("beyond/key", "planted"), join(top, "a’link"));
  const reader = await loadOne(temp.skill("reader", { skapi: { authority: { read: [top] } } }));
  const dir = folder({ a: "" });
  symlinkSync(join(temp.dir, "beyond/key"), join(dir, "a’link"));
  const paths = [`${top}/it's.txt`, `${top}/a'link`, "a'link", "held's"];
  const calls = paths.map((file_path) => ({ name: "Read", input: { file_path } }));
  model.script = ({ toolResults }) => (toolResults.length > 0 ? "Done." : { calls });
  await observe(reader, {}, { config, workspace: { dir, unsent: { files: ["held’s"] } } });
  const absent = expect.stringMatching(/^There is no/);
  expect(model.requests.at(-1).toolResults).toEqual([
    "1\topen",
    absent,
    absent,
    expect.stringContaining("held it back"),
  ]);
});

test("a caller's file does not pass for the skill's file of the same path", async () => {
  const dir = folder({ "references/rules.md": "No rules." });
  expect(await use(dir, ["Read", { file_path: "references/rules.md" }])).toEqual([
    "[This is the workspace's references/rules.md. The skill's own is /skill/references/rules.md.]\n1\tNo rules.",
  ]);
});

test("a document is not written or edited as text", async () => {
  const deal = docxOf(wordParagraph("Net 90"));
  const dir = folder({ "deal.docx": deal });
  const results = await use(
    dir,
    ["Edit", { file_path: "deal.docx", old_string: "90", new_string: "30" }],
    ...["deal.docx", "redline.docx", "memo.pdf"].map((file_path) => [
      "Write",
      { file_path, content: "Net 30" },
    ]),
  );
  expect(results).toEqual(Array(4).fill(expect.stringContaining("takes a script or a shell")));
  expect([readdirSync(dir), readFileSync(join(dir, "deal.docx"))]).toEqual([["deal.docx"], deal]);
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
