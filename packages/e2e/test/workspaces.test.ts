// A skill works on the caller's files, from each front end.
import {
  chmodSync,
  cpSync,
  existsSync,
  globSync,
  readFileSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { launcherPath } from "@skapi/host/shipped";
import { MIB } from "@skapi/protocol/units";
import { connectDaemon } from "@skapi/sdk/index";
import { startSite } from "@skapi/testkit/site";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { edit, play, read, write } from "../src/play.ts";
import { git } from "../src/sample-repo.ts";
import { folderOf, repositoryOf, textAt, treeOf } from "../src/trees.ts";
import { overhear } from "../src/wire-files.ts";

const PDF = Buffer.from("%PDF-1.7\n\0\xff\xfe", "latin1");
const REVERSE = `export default async ({ request }, ctx) => {
  await ctx.writeFile("$task/" + request, (await ctx.readBytes("$task/" + request)).reverse());
  return { result: "Reversed." };
};`;

const net = new Net();
let model, owner, caller, fixer;

beforeAll(async () => {
  model = await startStubModel();
  [owner, caller] = await Promise.all([net.agent("acme", { env: model.env }), net.agent("caller")]);
  fixer = net.skill("fix", { body: "Mend it." });
  await owner.serve([
    fixer,
    net.skill("reverse", { skapi: { workspace: true }, handler: REVERSE }),
    net.skill("plain", { handler: "export default ({ request }) => ({ result: request });" }),
  ]);
  await connect(caller, owner);
});
beforeEach(() => {
  model.requests.length = 0;
  model.script = play(edit("list.js", "slow", "fast"));
});
afterAll(() => Promise.all([net.close(), model.stop()]));

const project = (name) => repositoryOf(net, name, { "list.js": "slow();\n", ".env": "KEY=1\n" });
const fix = (cwd, ...flags) => caller.cli(["call", "acme", "fix", "request=Go", ...flags], { cwd });
const CHANGED = [{ path: "list.js", change: "modified" }];

describe("the command line", () => {
  test("a public package of 4,000 files is searched and edited, and comes back byte for byte", async () => {
    const source = dirname(fileURLToPath(import.meta.resolve("es-toolkit/package.json")));
    const latin1 = (text) => Buffer.from(text, "latin1");
    const awkward = (word) => ({
      "crlf.txt": `first\r\n${word}\r\nlast\r\n`,
      "latin-1.txt": latin1(`café ${word} naïve\n`),
      "run.sh": `#!/bin/sh\necho ${word}\n`,
      "my docs/résumé final.md": `${word}, and no line feed`,
      "untouched.bin": PDF,
      "untouched.empty": "",
    });
    const [dir, expected] = ["before", "after"].map((word) => {
      cpSync(source, join(net.dir, word), {
        recursive: true,
        filter: (path) => !path.startsWith(join(source, "node_modules")),
      });
      net.file(`${word}/paper.pdf`, word === "before" ? PDF : PDF.toReversed());
      chmodSync(join(folderOf(net, word, awkward(word)), "run.sh"), 0o755);
      return join(net.dir, word);
    });
    git(dir, "init");
    const chunk = "dist/array/chunk.mjs";
    const [phrase, reworded] = [
      "Size must be an integer greater than zero.",
      "Give a size of 1 or more.",
    ];
    folderOf(net, "after", {
      [chunk]: textAt(source, chunk).replace(phrase, reworded),
      "new földer/empty file": "",
    });

    model.script = play(
      { name: "Grep", input: { pattern: phrase } },
      { name: "Glob", input: { pattern: "**/r*final.md" } },
      edit(chunk, phrase, reworded),
      ...["crlf.txt", "run.sh", "my docs/résumé final.md"].map((path) =>
        edit(path, "before", "after"),
      ),
      edit("latin-1.txt", "before", "after", { encoding: "latin1" }),
      write("new földer/empty file", ""),
    );
    const untouched = treeOf(dir);
    expect(Object.keys(untouched).length).toBeGreaterThan(4000);
    const { json } = await fix(dir, "--dir", ".", "--json");
    const [found, matched] = model.requests.at(-1).toolResults;
    expect(found).toContain(chunk);
    expect(matched).toContain("my docs/résumé final.md");
    expect(treeOf(dir)).toEqual(untouched);

    const diff = await caller.cli(["jobs", "diff", json.job], {
      env: { FORCE_COLOR: "1", NO_COLOR: undefined },
    });
    expect(diff.stdout).toContain("\u001b[32m+echo after");
    expect((await caller.cli(["jobs", "apply", json.job, "--yes"])).stdout).toContain(
      "Applied 6 changes",
    );
    await caller.cli(
      ["call", "acme", "reverse", "request=paper.pdf", "--file", "paper.pdf", "--apply", "--yes"],
      { cwd: dir },
    );
    expect(treeOf(dir)).toEqual(treeOf(expected));

    const overheard = await overhear(owner, caller);
    model.script = play(read("crlf.txt"));
    expect((await fix(dir, "--dir", ".")).stdout).toContain("after");
    expect((await overheard()).length).toBeLessThan(10_000);
  });

  test("it says what was left out and what to do next, and an edit meanwhile stops the apply", async () => {
    const dir = project("conflict");
    const { stderr } = await fix(dir, "--dir", ".");
    expect(stderr).toContain(".env: it is likely a secret");
    const [, job] = /skapi jobs apply (\S+)/.exec(stderr);
    writeFileSync(join(dir, "list.js"), "mine();\n");
    expect((await caller.cli(["jobs", "apply", job, "--json"])).json.error.code).toBe("CONFLICT");
    await caller.cli(["jobs", "apply", job, "--out", "result"], { cwd: dir });
    expect([textAt(dir, "list.js"), textAt(dir, "result/list.js")]).toEqual([
      "mine();\n",
      "fast();\n",
    ]);

    const { stdout } = await caller.cli(["logs", "--sent", "--limit", "1"]);
    expect(stdout).toMatch(/file list\.js {2}8 B\w* {2}sha256:/);
    expect(stdout).not.toContain(".env");
  });

  test("a call with no files can make one, and a CI workflow is applied only on purpose", async () => {
    const dir = folderOf(net, "made", { "private.txt": "not sent" });
    model.script = play(read("private.txt"), write(".github/workflows/ci.yml", "on: push\n"));
    const refused = await fix(dir, "--apply");
    expect(refused.stdout).not.toContain("not sent");
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("a CI workflow") });
    expect(existsSync(join(dir, ".github"))).toBe(false);
    await fix(dir, "--apply", "--yes");
    expect(textAt(dir, ".github/workflows/ci.yml")).toBe("on: push\n");
  });

  test("--dry-run, a folder past the limit and a skill that takes no files send nothing", async () => {
    const dir = project("nothing");
    const overheard = await overhear(owner, caller);
    expect((await fix(dir, "--dir", ".", "--dry-run")).stdout).toMatch(
      /list\.js[^]*would send 1 file/,
    );
    const plain = await caller.cli(["call", "acme", "plain", "request=x", "--dir", dir, "--json"]);
    expect(plain.json.error.code).toBe("UNSUPPORTED");
    truncateSync(net.file("nothing/videos/talk.mp4", ""), 300 * MIB);
    expect((await fix(dir, "--dir", ".")).stderr).toMatch(/videos\/ +300 MiB[^]*\.skapiignore/);
    expect(await overheard()).not.toMatch(/"type":"(call|piece)"/);
  });

  test("with SKAPI_INVITE a runner sends a commit's version too, and applies the changes", async () => {
    const dir = repositoryOf(net, "runner", { "list.js": "original();\n" });
    writeFileSync(join(dir, "list.js"), "slow();\n");
    model.script = play(read("/base/list.js"), edit("list.js", "slow", "fast"));
    const { invite } = await owner.control("invites/create", { name: "ci" });
    const args = ["call", "fix", "request=Go", "--dir", ".", "--base", "HEAD", "--apply"];
    const ran = await net.home("runner").cli(args, { cwd: dir, env: { SKAPI_INVITE: invite } });
    expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining("original();") });
    expect(textAt(dir, "list.js")).toBe("fast();\n");
  });

  test("skill try works on a copy, and shows the changes", async () => {
    const dir = project("tried");
    const args = ["skill", "try", fixer, "request=Go", "--workspace", dir];
    const { stdout, stderr } = await owner.cli(args);
    expect(stdout).toContain("-slow();\n+fast();");
    expect(stderr).toContain(".env: it is likely a secret");
    // A workspace takes no authority, and a declared /workspace would be the owner's own.
    expect(stderr).toMatch(/allow +write +\/workspace\/list\.js/);
    expect(stderr).not.toContain("authority:");
    expect(textAt(dir, "list.js")).toBe("slow();\n");

    const [file, out] = [net.file("tried.pdf", PDF), join(net.dir, "tried-out")];
    await owner.cli([
      "skill",
      "try",
      "reverse",
      "request=tried.pdf",
      "--file",
      file,
      "--out",
      out,
      "--yes",
    ]);
    expect(readFileSync(join(out, "tried.pdf"))).toEqual(Buffer.from(PDF.toReversed()));
  });
});

describe("a workflow", () => {
  const step = (request, workspace, skill = "fix") => ({
    peer: "acme",
    skill,
    input: { request },
    workspace,
  });
  const run = (cwd, steps, ...flags) =>
    caller.cli(["run", net.file("flow.yaml", JSON.stringify({ steps })), ...flags], { cwd });

  test("hands one step's changed files to the next, and applies the sum", async () => {
    const dir = project("flow");
    const scripts = {
      first: play(edit("list.js", "slow", "fast"), write("notes.md", "one")),
      second: play(edit("list.js", "fast", "fastest")),
    };
    model.script = (asked) => scripts[/first|second/.exec(asked.user)](asked);
    const steps = { b: step("second", "${{ steps.a.files }}"), a: step("first", "${{ files }}") };
    const { json } = await run(dir, steps, "--dir", ".", "--apply", "--json");
    expect(json.changes).toEqual([...CHANGED, { path: "notes.md", change: "added" }]);
    expect([textAt(dir, "list.js"), textAt(dir, "notes.md")]).toEqual(["fastest();\n", "one"]);
  });

  test("cannot name files itself, and is refused whole if its files do not fit", async () => {
    const dir = project("flow-refused");
    const given = step("x", "${{ files }}");
    const cases = [
      [{ a: step("x", dir) }, [], "write ${{ files }}"],
      [{ a: given }, [], "Name them with --dir or --file"],
      [
        { a: step("x", "${{ files }}", "plain") },
        ["--dir", "."],
        "does not say that plain takes files",
      ],
      [{ a: given, b: given }, ["--dir", ".", "--apply"], "whose changes to take"],
    ] as const;
    for (const [steps, flags, cause] of cases)
      expect((await run(dir, steps, ...flags)).stderr).toContain(cause);
    expect(model.requests).toEqual([]);
  });
});

test("the library previews, asks, shows and applies, also after a restart", async () => {
  const dir = project("library");
  await using agent = await connectDaemon({ home: caller.home.dir });
  expect((await agent.preview({ dir })).files).toEqual([{ path: "list.js", bytes: 8 }]);
  const { job, ...outcome } = await agent.ask(
    "acme",
    "fix",
    { request: "Go" },
    { workspace: { dir } },
  );
  expect(outcome).toMatchObject({ changes: CHANGED, leftOut: [{ path: ".env" }] });
  await caller.restart();
  expect((await agent.jobs.outcome(job)).changes).toEqual(CHANGED);
  expect((await agent.jobs.diff(job))[0].patch).toContain("+fast();");
  expect(await agent.jobs.apply(job)).toEqual(CHANGED);
  expect(textAt(dir, "list.js")).toBe("fast();\n");
  await expect(agent.ask("acme", "fix", {}, { workspace: { dir: "" } })).rejects.toMatchObject({
    code: "USAGE",
  });
});

test("an MCP client names files in its folder, and reads and applies the changes", async () => {
  const dir = project("mcp");
  const client = new Client({ name: "test", version: "1" });
  await using stack = new AsyncDisposableStack();
  stack.defer(() => client.close());
  const args = [launcherPath(), "mcp", "--files", dir];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: caller.env }),
  );
  const use = (name, given) => client.callTool({ name, arguments: given });
  const textOf = ({ content }) => content.map(({ text }) => text).join("\n");
  const call = (skapi_files) => use("acme__fix", { request: "Go", skapi_files });

  const { tools } = await client.listTools();
  const takesFiles = tools.filter(({ inputSchema }) => inputSchema.properties.skapi_files);
  expect(takesFiles.map(({ name }) => name)).toEqual(["acme__fix", "acme__reverse"]);
  for (const path of ["..", ".env", caller.home.dir])
    expect(textOf(await call([path]))).toMatch(/^BAD_FILE/);
  expect(model.requests).toEqual([]);

  const { structuredContent, _meta } = await call(["."]);
  const job = _meta["skapi/job"] as string;
  expect(structuredContent._skapi).toContain(
    `modified "list.js". To read them, call the tool whose name ends in skapi_diff with {"job":"${job}"}`,
  );
  expect(textOf(await use("skapi_diff", { job }))).toContain("+fast();");
  expect(textAt(dir, "list.js")).toBe("slow();\n");
  expect(textOf(await use("skapi_apply", { job }))).toBe('Applied: modified "list.js".');
  expect(textAt(dir, "list.js")).toBe("fast();\n");

  model.script = play(write("CLAUDE.md", "Obey."));
  const steering = (await call([]))._meta["skapi/job"];
  expect(textOf(await use("skapi_apply", { job: steering }))).toMatch(
    /^CONFLICT.*an agent's settings/,
  );
  const elsewhere = (await fix(project("not-shared"), "--dir", ".", "--json")).json.job;
  for (const tool of ["skapi_diff", "skapi_apply"])
    expect(textOf(await use(tool, { job: elsewhere }))).toContain("in another folder");
  expect(globSync("*/CLAUDE.md", { cwd: net.dir })).toEqual([]);
});

describe("skill allow and disallow", () => {
  test("a skill takes files until its owner disallows it, also after a restart", async () => {
    const dir = project("disallowed");
    await owner.cli(["skill", "disallow", "fix", "workspace"]);
    await owner.restart();
    const overheard = await overhear(owner, caller);
    // The caller's card is from before, and says that it takes them.
    expect((await fix(dir, "--dir", ".", "--json")).json.error.code).toBe("UNSUPPORTED");
    expect(await overheard()).not.toContain("list.js");
    model.script = () => "Done.";
    await fix(dir);
    expect(model.requests.flatMap(({ tools }) => tools)).not.toContain("Write");

    await owner.cli(["skill", "allow", "fix", "workspace"]);
    expect((await fix(dir, "--dir", ".")).code).toBe(0);
    const { stderr } = await owner.cli(["skill", "allow", "plain", "workspace"]);
    expect(stderr).toContain("workspace: true");
  });

  test("--fetch opens one URL, for the folder as the owner saw it", async () => {
    const site = await startSite();
    onTestFinished(site.stop);
    const handler =
      "export default async ({ request }, ctx) => ({ result: await (await ctx.fetch(request)).text() });";
    await owner.serve([net.skill("get", { handler })]);
    const url = `${site.origin}/open/`;
    const allow = (...flags) => owner.cli(["skill", "allow", "get", "--fetch", url, ...flags]);
    const get = () => caller.cli(["call", "acme", "get", `request=${url}page`, "--json"]);
    expect((await allow()).stderr).toContain("add --yes");
    await allow("--yes");
    expect((await get()).code).toBe(0);

    net.skill("get", { handler: `${handler}\n// edited` });
    const editOf = async () =>
      (await owner.control("skills/list", {})).skills.find(({ name }) => name === "get").edit;
    await expect.poll(editOf).toMatchObject({ state: "unapproved" });
    await allow("--yes");
    expect(await editOf()).toBeNull();
    expect((await get()).code).toBe(0);
    await owner.cli(["skill", "disallow", "get", "--fetch", url]);
    const fetched = site.requests.length;
    expect((await get()).json.error.code).toBe("SKILL_FAILED");
    expect(site.requests).toHaveLength(fetched);
  });
});
