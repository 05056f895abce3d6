// What release 2's manual shows still works, but for the changes that CHANGELOG.md names.
import { execFileSync } from "node:child_process";
import { globSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "@skapi/host/home/config";
import { launcherPath, shippedPath } from "@skapi/host/shipped";
import { splitCommand } from "@skapi/protocol/command-words";
import { LOCAL_ERROR_CODES, PEER_ERRORS } from "@skapi/protocol/errors";

import { connectDaemon } from "@skapi/sdk/index";
import { startStubModel } from "@skapi/testkit/stub-model";
import { flattenObject } from "es-toolkit";
import { afterAll, describe, expect, inject, test } from "vitest";
import { openApiDocument } from "../../../scripts/openapi.ts";
import { createCli } from "../../cli/src/cli.ts";
import { buildProgram } from "../../cli/src/program.ts";
import { parseWorkflow } from "../../workflow/src/file.ts";
import { whyNoJail } from "../src/find-jail.ts";
import { Net } from "../src/net.ts";
import { run } from "../src/processes.ts";
import { RELEASE_COMMITS } from "../src/release-commits.ts";
import { textAt } from "../src/trees.ts";

/** CHANGELOG.md names each of these: they are retired, or have another default. */
const CHANGED_SETTINGS = [
  ...["embeddings", "translation", "similarity", "matches", "max_sentences"].map(
    (key) => `guard.${key}`,
  ),
  ...[
    "steps",
    "call_tokens",
    "command_time",
    "command_memory",
    "command_processes",
    "command_disk",
  ].map((key) => `limits.${key}`),
];
/** It names these too. */
const RETIRED_VALUES = /\.needs\[\]\.what = fetch$|\.waiting\[\]\.kind = translation$/;

const net = new Net();
const model = await startStubModel(() => "Logging in works again.");
afterAll(() => Promise.all([net.close(), model.stop()]));

const archive = join(net.dir, "manual.tar");
const parts = ["README.md", "docs", "config", "packages/sdk/src/index.ts"];
execFileSync("git", ["archive", "-o", archive, RELEASE_COMMITS[2], ...parts], {
  cwd: shippedPath(),
});
execFileSync("tar", ["-xf", archive], { cwd: net.dir });
const page = (path) => textAt(net.dir, path);
const manual = globSync("{README.md,docs/*.md,docs/reference/*.md}", { cwd: net.dir })
  .map(page)
  .join("\n");

const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const blocks = (language, text = manual) =>
  found(text, new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"));

/** Parses the words as today's program does, with their values, and runs nothing. */
async function programFor(name) {
  const program = await buildProgram(createCli({ home: net.dir }), name);
  const disarm = (command) => command.action(() => {}).commands.forEach(disarm);
  program.commands.forEach(disarm);
  return program;
}

test("each command is there, with its arguments and its options", async () => {
  const usages = found(page("docs/reference/commands.md"), /^\| `skapi (.*?)` \|/gm);
  expect(usages.length).toBeGreaterThan(75);
  for (const usage of usages) {
    const names = usage.split(/ [<[]/)[0].split(" ");
    const command = names.reduce(
      (parent, name) =>
        parent?.commands.find((one) => [one.name(), ...one.aliases()].includes(name)),
      await programFor(names[0]),
    );
    expect(command, usage).toBeDefined();
    const shape = (flags) => flags.replace(/^-\w, /, "").replace(/<.*>/, "<>");
    expect(
      command.options.map(({ flags }) => shape(flags)),
      usage,
    ).toEqual(expect.arrayContaining(found(usage, /\[(--[^\]]*)\]/g).map(shape)));
    const words = usage.split(" [--")[0].split(" ").slice(names.length);
    const now = command.registeredArguments;
    expect.soft(now.length, usage).toBeGreaterThanOrEqual(words.length);
    for (const [at, { required, variadic }] of now.entries()) {
      if (required) expect.soft(words[at], usage).toMatch(/^</);
      if (words[at]?.includes("…")) expect.soft(variadic, usage).toBe(true);
    }
  }
});

test("each command line of its pages is parsed", async () => {
  const lines = blocks("sh").join("").replaceAll("\\\n", "");
  const typed = found(lines, /(?<=^|[|&] |bin\/)skapi (.*?)(?= +[#>&|]|$)/gm);
  expect(typed.length).toBeGreaterThan(90);
  for (const line of typed) {
    const words = splitCommand(`skapi ${line.replaceAll(/<(\w+)>/g, "$1")}`).slice(1);
    const parsed = (await programFor(words[0])).parseAsync(words, { from: "user" });
    await expect.soft(parsed, line).resolves.toBeDefined();
  }
});

test("each setting is accepted, and keeps its default", () => {
  const example = page("config/config.example.yaml");
  const settings = blocks("yaml").filter((text) =>
    /^(model|guard|skills|mcp_servers|limits):/.test(text),
  );
  const providers = found(page("docs/reference/models.md"), /^\| `([\w-]+)` \|/gm).slice(1);
  expect([settings.length, providers.length]).toEqual([4, 6]);
  for (const name of providers)
    settings.push(`model: { name: m, url: "http://127.0.0.1", provider: ${name} }`);
  const retired = [example.replaceAll(/^( *)#~ /gm, "$1"), ...settings].flatMap(
    (text) => parseConfig(text, "the manual").retired,
  );
  const [then, now] = [example, ""].map((text) =>
    flattenObject({ ...parseConfig(text, "the example"), retired: 0 }),
  );
  const changed = Object.keys(now).filter(
    (key) => JSON.stringify(then[key]) !== JSON.stringify(now[key]),
  );
  expect(new Set([...retired, ...changed])).toEqual(new Set(CHANGED_SETTINGS));
});

test("its workflows are read", () => {
  const [whole, okr] = blocks("yaml", page("docs/reference/workflows.md"));
  for (const text of [whole + okr, page("docs/examples/review.yaml")])
    expect([...parseWorkflow(text, "the manual").steps.keys()]).toHaveLength(2);
});

/** What a schema lets a value be, as lines: `.a[].b`, `.a is string`, `.a = "x"`, `.a is required`. */
function factsOf(schema, document, path) {
  if (schema.$ref)
    return factsOf(document.components.schemas[schema.$ref.split("/").at(-1)], document, path);
  const inside = (child, step) =>
    typeof child === "object" ? factsOf(child, document, path + step) : [];
  const choices = schema.anyOf ?? schema.oneOf ?? [];
  return [
    path,
    ...[schema.type ?? []].flat().map((type) => `${path} is ${type}`),
    ...[schema.enum ?? schema.const ?? []].flat().map((value) => `${path} = ${value}`),
    ...(schema.required ?? []).map((key) => `${path}.${key} is required`),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, child]) => inside(child, `.${key}`)),
    ...[...choices, ...(schema.allOf ?? [])].flatMap((child) => inside(child, "")),
    ...inside(schema.items, "[]"),
    ...inside(schema.additionalProperties, ".*"),
  ];
}

test("each route takes what it took, and gives what it gave", () => {
  const documents = [JSON.parse(page("docs/openapi.json")), openApiDocument()];
  const facts = (bodyOf) =>
    documents.map(
      (document) =>
        new Set(
          Object.entries(document.paths).flatMap(([route, { post }]) =>
            factsOf(Object.values(bodyOf(post).content)[0].schema, document, `${route} `),
          ),
        ),
    );
  const [took, takes] = facts((post) => post.requestBody);
  const [gave, gives] = facts((post) => post.responses[200]);
  expect(gave.size).toBeGreaterThan(1000);
  const isOf = (old, pattern) => (fact) => pattern.test(fact) && old.has(fact.replace(pattern, ""));
  expect({
    refused: [...took.difference(takes)].filter((fact) => !fact.endsWith("is required")),
    demanded: [...takes.difference(took)].filter(isOf(took, /\.\w+ is required$/)),
    gone: [...gave.difference(gives)].filter((fact) => !RETIRED_VALUES.test(fact)),
    retyped: [...gives.difference(gave)].filter(isOf(gave, / is (?!required)\w+$/)),
  }).toEqual({ refused: [], demanded: [], gone: [], retyped: [] });
});

// Other tests show what these do. The two left out are a CI workflow's and the tests' own.
test("the program still names each of its variables", () => {
  const dist = join(inject("installed"), "dist");
  const program = globSync("**/*.{js,cjs}", { cwd: dist })
    .map((file) => textAt(dist, file))
    .join();
  const names = found(
    manual,
    /`(SKAPI_(?!PACKAGE|TEST)\w+|\w+_PROXY|ANTHROPIC_\w+|NODE_EXTRA\w+)`/g,
  );
  expect(new Set(names).size).toBeGreaterThan(10);
  expect(names.filter((name) => !program.includes(name))).toEqual([]);
});

test("its error codes are there", () => {
  const codes = found(page("docs/reference/cli.md").split("## Error codes")[1], /`([A-Z_]+)`/g);
  expect([...Object.keys(PEER_ERRORS), ...LOCAL_ERROR_CODES]).toEqual(
    expect.arrayContaining(codes),
  );
});

describe("as they were typed", { timeout: 600_000 }, () => {
  const user = join(net.dir, "homes");
  const [, callerHome] = [".skapi", ".skapi-caller"].map((name) => net.home(name).home.dir);
  mkdirSync(join(user, "bin"));
  symlinkSync(launcherPath(), join(user, "bin/skapi"));
  symlinkSync(process.execPath, join(user, "bin/node"));
  // As CHANGELOG.md says for a scripted model.
  const env = {
    ...net.env,
    SKAPI_REVIEWER: "off",
    HOME: user,
    PATH: `${user}/bin:${net.env.PATH}`,
  };
  const linesOf = (text) => blocks("sh", text).join("").replaceAll("\\\n", "").trim().split("\n");
  let printed = "";

  function terminal() {
    const exported = [];
    return async (typed, exitCode = 0) => {
      const command = typed
        .replace("<invite>", printed.match(/skapi1\.[\w.-]+/g)?.at(-1))
        .replace("<job>", /jobs diff (\w+)/.exec(printed)?.[1])
        .replace("http://127.0.0.1:11434/v1", model.url);
      if (command.startsWith("export ")) return exported.push(command);
      const script = [...exported, command].join("\n");
      const finished = await run("sh", ["-c", script], { env, cwd: net.dir }).finished;
      expect.soft(finished.code, `${command}\n${finished.stdout}${finished.stderr}`).toBe(exitCode);
      printed += finished.stdout + finished.stderr;
      return finished;
    };
  }
  const [owner, caller] = [terminal(), terminal()];

  test("its two guides work", async () => {
    const hasJail = (await whyNoJail()) === undefined;
    for (const line of linesOf(page("docs/owner-guide.md"))) {
      if (hasJail || !line.includes("skill allow")) await owner(line);
      if (!line.startsWith("skapi invite")) continue;
      for (const typed of linesOf(page("docs/caller-guide.md"))) await caller(typed);
    }
    expect(printed).toMatch(/4 findings[^]*Logging in works again/);
    expect(page("my-shop/src/orders.ts")).toContain("console.error(error)");
    expect(page("bill.html")).toContain("2.50");
  });

  test("its examples of access and prices work", async () => {
    await owner("skapi invite --for acme");
    await caller("skapi connect <invite>");
    await owner("mkdir -p work/acme");
    const [selling, buying] = page("docs/reference/prices.md").split("# The caller");
    const lines = linesOf(`${page("docs/reference/access.md")}${selling}\`\`\``);
    // The first two are alternatives, and release 2 refused the second after the first.
    for (const line of lines.slice(1))
      await owner(line.replace(" audit", " code-review").replace(" payroll", " fix-finding"));
    for (const line of linesOf(`\`\`\`sh${buying}`)) await caller(line.replace("vendor", "acme"));
  });

  // The other commands print a route's answer as it is.
  test("its JSON fields and exit codes are there", async () => {
    const table = page("docs/reference/cli.md").split("## JSON output")[1];
    const review = "docs/examples/code-review";
    const diff = "diff=@docs/examples/refunds.diff";
    net.file(
      "flow.yaml",
      "steps:\n  one: { peer: acme, skill: code-review, input: { diff: x } }\n",
    );
    await owner("skapi trust grant acme code-review");
    await caller("skapi discover acme --accept");
    for (const [side, name, rest = ""] of [
      [owner, "status"],
      [owner, "skill new", "word-count"],
      [owner, "skill check", review],
      [owner, "skill try", `${review} ${diff}`],
      [owner, "skill withheld", "code-review"],
      [owner, "trust show", "acme"],
      [owner, "statement", "acme"],
      [caller, "discover", "acme"],
      [caller, "call --async", `acme code-review ${diff}`],
      [caller, "run", "flow.yaml"],
      [caller, "install", "acme"],
      [owner, "stop"],
    ] as const) {
      const row = table
        .split("\n")
        .find((line) => line.startsWith("| `") && line.includes(`\`${name}\``));
      const keys = /`\{(.*?)\}`/
        .exec(row)[1]
        .replaceAll(/: \[.*?\]/g, "")
        .split(", ");
      const { json } = await side(`skapi ${name} ${rest} --json`);
      expect.soft(Object.keys(json), name).toEqual(expect.arrayContaining(keys));
    }
    for (const [side, line, exitCode, code] of [
      [caller, "trust show nobody", 1, "NO_SUCH_PEER"],
      [caller, "skill absent", 2, "USAGE"],
      [owner, "status", 3, "DAEMON_DOWN"],
    ] as const)
      expect
        .soft((await side(`skapi ${line} --json`, exitCode)).json)
        .toMatchObject({ error: { code } });
  });

  test("the library has each of its names", async () => {
    const exported = (text) =>
      found(text, /^export.*\{ (.*) \}/gm).flatMap((names) => names.split(", "));
    const index = "packages/sdk/src/index.ts";
    expect(exported(textAt(shippedPath(index)))).toEqual(
      expect.arrayContaining(exported(page(index))),
    );

    await using agent = await connectDaemon({ home: callerHome });
    const [members] = page("docs/reference/library.md").split("| Member |")[1].split("\n\n");
    const paths = found(members, /^\| (`.*?) \|/gm).flatMap((cell) => {
      const names = found(cell, /`([\w.]+)[^`]*`/g);
      return cell.startsWith("`trust.")
        ? names.map((name) => name.replace(/^(trust\.)?/, "trust."))
        : names;
    });
    expect(paths.length).toBeGreaterThan(25);
    for (const path of paths) expect.soft(agent).toHaveProperty(path);
  });
});
