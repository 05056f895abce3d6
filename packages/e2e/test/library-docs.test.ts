// The manual's examples, against the bundle in an empty project. `scripts/check-install` does the
// same with the tarball itself, which needs the package registry.
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { OPENAPI_PATH, openApiDocument } from "../../../scripts/openapi.ts";
import { connect, Net } from "../src/net.ts";
import { run } from "../src/processes.ts";

const net = new Net();
const project = join(net.dir, "project");
let caller;

/** The code blocks of a page, by their language. */
function blocks(page, language) {
  const fence = new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\`$`, "gm");
  return [...readFileSync(shippedPath("docs/reference", page), "utf8").matchAll(fence)].map(
    ([, code]) => code,
  );
}

async function succeed(command, args, options) {
  const { code, stdout, stderr } = await run(command, args, { cwd: project, ...options }).finished;
  expect(code, stdout + stderr).toBe(0);
  return { stdout, stderr };
}

beforeAll(async () => {
  net.file("project/package.json", '{ "type": "module" }');
  symlinkSync(dirname(inject("installed")), join(project, "node_modules"));
  cpSync(shippedPath("docs/library"), project, { recursive: true });

  const [acme, started] = await Promise.all([net.agent("acme"), net.agent("caller")]);
  const handler = "export default (input) => ({ result: input.request.toUpperCase() });";
  await acme.serve([net.skill("shout", { handler })]);
  await connect((caller = started), acme);
});

afterAll(() => net.close());

test("the manual shows the examples as they are", () => {
  const files = ["connect.ts", "embed.ts"].map((file) => readFileSync(join(project, file), "utf8"));
  expect(blocks("library.md", "ts")).toEqual(files);
});

test("the examples type-check, and mistakes do not", async () => {
  net.file(
    "project/mistakes.ts",
    `import { connectDaemon, defineSkill } from "skapi";
    import { z } from "zod";
    const base = { name: "a", description: "A." };
    const typed = { ...base, input: z.object({ n: z.int() }), output: z.object({ s: z.string() }) };
    // @ts-expect-error
    defineSkill({ ...typed, handler: ({ n }) => ({ s: n }) });
    // @ts-expect-error
    defineSkill({ ...typed, handler: (input) => ({ s: String(input.m) }) });
    // @ts-expect-error
    defineSkill({ ...base, handler: ({ request }) => ({ result: request.length }) });
    defineSkill({ ...base, input: { n: "int" }, handler: async ({ n }, ctx) => ({ result: await ctx.llm({ user: n }) }) });
    const agent = await connectDaemon();
    // @ts-expect-error
    await agent.trust.promote("acme", { to: "ADMIN" });
    // @ts-expect-error
    (await agent.control("skills/list", {})).skills[0].nothing;`,
  );
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2024"];
  const files = ["connect.ts", "embed.ts", "mistakes.ts"];
  await succeed(shippedPath("node_modules/.bin/tsc"), [...flags, ...files]);
});

test("a program that embeds an owner calls it, prints nothing else, and exits", async () => {
  expect(await succeed(process.execPath, ["embed.ts"], { env: net.env })).toEqual({
    stdout: "{ cents: 750 }\n",
    stderr: "",
  });
});

test("a program that connects to a daemon calls through it, and exits", async () => {
  const { stdout } = await succeed(process.execPath, ["connect.ts"], { env: caller.env });
  expect(stdout).toBe("[ 'shout' ]\nHELLO\nUNKNOWN_SKILL\n");
});

test("the call with curl works as typed", async () => {
  const [script] = blocks("control-api.md", "sh");
  const env = { ...caller.env, PATH: `${dirname(process.execPath)}:${caller.env.PATH}` };
  const { stdout } = await succeed("sh", ["-c", script], { env });
  expect(JSON.parse(stdout).output).toEqual({ result: "HELLO" });
});

test("docs/openapi.json describes today's routes (else run: node scripts/openapi.ts)", () => {
  expect(JSON.parse(readFileSync(OPENAPI_PATH, "utf8"))).toEqual(openApiDocument());
});
