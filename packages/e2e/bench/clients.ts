// Usage: node packages/e2e/bench/clients.ts <folder> [client, way or scenario]... [--verbose]
// Drives the real agent clients that npm has installed in <folder>, against a stub model, in a
// network namespace that has only loopback. docs/performance.md says how to install them.

import { execFileSync, spawnSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { startStubModel } from "@skapi/testkit/stub-model";
import { connect, Net } from "../src/net.ts";
import { BY_MCP } from "./clients/by-mcp.ts";
import { BY_SKILL } from "./clients/by-skill.ts";
import { CLAUDE_CODE } from "./clients/claude-code.ts";
import { CODEX } from "./clients/codex.ts";
import { GEMINI_CLI } from "./clients/gemini-cli.ts";
import { OPENCODE } from "./clients/opencode.ts";
import { SCENARIOS, UNSHORTENED } from "./clients/scenarios.ts";
import { tryClient } from "./clients/trial.ts";

const DRIVERS = [CLAUDE_CODE, CODEX, GEMINI_CLI, OPENCODE];
const WAYS = [BY_SKILL, BY_MCP];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { verbose: { type: "boolean" }, inside: { type: "boolean" } },
});
const [folder, ...wanted] = positionals;
const names = [
  ...DRIVERS.map(({ command }) => command),
  ...[...WAYS, ...SCENARIOS, UNSHORTENED].map(({ name }) => name),
];
if (folder === undefined || wanted.some((word) => !names.includes(word)))
  throw new Error(`Name the clients' folder, and then any of: ${names.join(" ")}`);
if (!values.inside) {
  const again = ["--map-root-user", "--net", ...process.argv, "--inside"];
  process.exit(spawnSync("unshare", again, { stdio: "inherit" }).status ?? 1);
}
execFileSync("ip", ["link", "set", "lo", "up"]);

function chosen<Item>(all: Item[], nameOf: (item: Item) => string, usual = all): Item[] {
  const named = all.filter((item) => wanted.includes(nameOf(item)));
  return named.length > 0 ? named : usual;
}

const modules = resolve(folder, "node_modules");
// opencode would download ripgrep, which Codex has. No folder here has skapi.
const ripgrep = globSync(join(modules, "@openai/codex-*/vendor/*/codex-path"));
const path = [dirname(process.execPath), ...ripgrep, "/usr/bin", "/bin"].join(delimiter);

await using ownersModel = await startStubModel();
await using net = new Net();
const [owner, caller] = await Promise.all([
  net.agent("acme", { env: ownersModel.env }),
  net.agent("caller"),
]);
await owner.serve([net.skill("fix", { body: "You mend a project." })]);
await owner.succeed(["skill", "price", "fix", "2", "--currency", "USD"]);
await connect(caller, owner);
await caller.succeed(["discover", "acme"]);
await caller.succeed(["discover", "acme", "--accept"]);
const world = { net, owner, ownersModel, caller, bin: join(modules, ".bin"), path };

for (const driver of chosen(DRIVERS, ({ command }) => command)) {
  const { version } = JSON.parse(
    readFileSync(join(modules, driver.package, "package.json"), "utf8"),
  );
  for (const way of chosen(WAYS, ({ name }) => name)) {
    for (const scenario of chosen([...SCENARIOS, UNSHORTENED], ({ name }) => name, SCENARIOS)) {
      const { approvals, faults, transcript } = await tryClient(world, driver, way, scenario);
      if (values.verbose || faults.length > 0)
        for (const entry of transcript) console.error(entry.slice(0, 1500));
      const verdict = faults.length > 0 ? `FAILED: ${faults.join("; ")}` : "applied, one charge";
      console.log(
        `${driver.name} ${version}, ${way.name}, ${scenario.name}: ${verdict}, approvals: ${approvals}`,
      );
      if (faults.length > 0) process.exitCode = 1;
    }
  }
}
