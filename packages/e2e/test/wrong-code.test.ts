// Promises that the types and the linter hold: code that breaks one is refused before it runs.

import { spawnSync } from "node:child_process";
import { cpSync, globSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { afterAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";

const net = new Net();
afterAll(() => net.close());

const from = (path) => JSON.stringify(shippedPath(`packages/${path}.ts`));
const PRELUDE = `
import type { Admission } from ${from("core/src/owner/call/admit")};
import { deliver, type DeliverParts, type Ran } from ${from("core/src/owner/call/deliver")};
import { reply } from ${from("core/src/owner/requests/replies")};
import type { Frame } from ${from("tools/src/call")};
import { type Tool, use } from ${from("tools/src/gate")};
import type { ModelTool } from ${from("tools/src/tool")};
import { FETCH } from ${from("tools/src/web/fetch")};
declare const parts: DeliverParts, admission: Admission, ran: Ran, frame: Frame, tool: ModelTool;
declare const input: Parameters<typeof FETCH.decide>[1];
declare const decision: Awaited<ReturnType<typeof FETCH.decide>>;
declare const noting: Tool<{ to: string; text: string }, typeof decision, void>;
`;
/** What is right, and the same with one promise broken. */
const PAIRS = {
  "charge-without-admission": [
    "deliver(parts, admission, ran)",
    "deliver(parts, { admitted: admission.admitted }, ran)",
  ],
  "charge-at-another-price": [
    "deliver(parts, admission, { ...ran })",
    "deliver(parts, { ...admission, admitted: { ...admission.admitted, price: undefined } }, ran)",
  ],
  "result-past-the-guard": [
    'reply(parts, admission.admitted.head, { type: "error", code: "BUSY" })',
    'reply(parts, admission.admitted.head, { type: "result", body: "{}" })',
  ],
  "tool-run-without-permit": [
    "use(FETCH, frame, input)",
    "FETCH.run({ frame, decision, input, isWhole: true })",
  ],
  "argument-with-no-flow": [
    'const more: typeof noting = { ...noting, flows: () => ({ to: "outside", text: "outside" }) }',
    'const more: typeof noting = { ...noting, flows: () => ({ to: "outside" }) }',
  ],
  "tool-offered-past-the-gate": [
    "const more: ModelTool = tool",
    'const more: ModelTool = { description: "", inputSchema: tool.inputSchema, run: tool.run }',
  ],
};

function run(program, args, cwd) {
  return spawnSync(shippedPath(`node_modules/.bin/${program}`), args, { cwd, encoding: "utf8" });
}

test("a tool that skips the gate does not compile, and nor does a charge without an admission", () => {
  for (const [name, [right, wrong]] of Object.entries(PAIRS)) {
    net.file(`types/${name}.right.mts`, PRELUDE + right);
    net.file(`types/${name}.wrong.mts`, PRELUDE + wrong);
  }
  const config = {
    extends: shippedPath("tsconfig.json"),
    compilerOptions: { typeRoots: [shippedPath("node_modules/@types")] },
    include: ["*.mts"],
  };
  const folder = dirname(net.file("types/tsconfig.json", JSON.stringify(config)));
  const { stdout } = run("tsc", ["--pretty", "false"], folder);
  const refused = new Set(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm));
  expect(refused).toEqual(new Set(Object.keys(PAIRS).map((name) => `${name}.wrong.mts`)));
});

test("the linter refuses an import against the order of the folders", () => {
  const root = join(net.dir, "linted");
  const imports = {
    "owner/call/near": "../requests/it",
    "owner/call/far": "../../shared/store/it",
    "owner/requests/wrong": "../call/near",
    "caller/jobs/wrong": "../../owner/requests/it",
    "shared/store/wrong": "../../caller/jobs/it",
    "unlisted/wrong": "../shared/store/it",
  };
  for (const [file, target] of Object.entries(imports)) {
    const path = join(root, "packages/core/src", `${file}.ts`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `export { it } from "${target}.ts";\n`);
  }
  cpSync(shippedPath("oxlint.config.ts"), join(root, "oxlint.config.ts"));
  writeFileSync(join(root, "package.json"), '{"type":"module"}');
  symlinkSync(shippedPath("node_modules"), join(root, "node_modules"));
  const { diagnostics } = JSON.parse(run("oxlint", ["--format", "json", "packages"], root).stdout);
  const refused = diagnostics.filter(({ code }) => code.includes("no-restricted-imports"));
  expect(new Set(refused.map(({ filename }) => filename))).toEqual(
    new Set(
      Object.keys(imports)
        .filter((file) => file.endsWith("wrong"))
        .map((file) => `packages/core/src/${file}.ts`),
    ),
  );
});

test("no two source files export the same name", () => {
  // The library's names are its users', and the rest is not shipped.
  const apart = /^(sdk|e2e|testkit)\/|\.test\.|-lab\./;
  const cwd = shippedPath("packages");
  const exported = /^export (?:async )?(?:function\*?|const|class|interface|type) (\w+)/gm;
  const definitions = globSync("*/src/**/*.{ts,tsx}", { cwd })
    .filter((file) => !apart.test(file))
    .flatMap((file) => {
      const found = readFileSync(join(cwd, file), "utf8").matchAll(exported);
      return Array.from(new Set(found.map(([, name]) => name)), (name) => ({ name, file }));
    });
  expect(definitions.length).toBeGreaterThan(1000);
  const byName = Map.groupBy(definitions, ({ name }) => name);
  expect([...byName.values()].filter((same) => same.length > 1)).toEqual([]);
});
