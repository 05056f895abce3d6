// Usage: node packages/e2e/bench/caller-commands.ts [files in the project]
// What a later run of a caller's command adds to that command's own time.

import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { toolchainVariables } from "@skapi/protocol/toolchain-variables";
import { timed } from "@skapi/showcase/bench/statistics";
import { startStubModel } from "@skapi/testkit/stub-model";
import { median } from "es-toolkit";
import { runAtCaller } from "../src/caller-commands.ts";
import { connect } from "../src/net.ts";
import { write } from "../src/play.ts";
import { folderOf, repositoryOf } from "../src/trees.ts";
import { installedNet } from "./performance/releases.ts";

const FILES = Number(process.argv[2] ?? 2000);
const DEPENDENCIES = 30_000;
const RUNS = 30;
/** No real model answers sooner. */
const THINKING_MS = 500;
/** So short that its own time hides nothing. */
const COMMAND = ["cat", "src/0/0.js", "node_modules/p7/lib0/0.js"];

function files(count: number, pathOf: (at: number) => string): Record<string, string> {
  const source = (at: number): string => `export const value = ${at};\n`.repeat(80);
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [pathOf(at), source(at)]));
}

await using net = await installedNet();
const dir = repositoryOf(net, "project", {
  ".gitignore": "node_modules\n",
  ...files(FILES, (at) => `src/${Math.floor(at / 10)}/${at % 10}.js`),
});
const inPackage = (at: number): string => `lib${Math.floor(at / 10) % 5}/${at % 10}.js`;
folderOf(
  net,
  "project/node_modules",
  files(DEPENDENCIES, (at) => `p${Math.floor(at / 50)}/${inPackage(at)}`),
);

const here = ([program = "", ...args]: string[]): Promise<number> =>
  timed(async () => execFileSync(program, args, { cwd: dir }));
const rounds: Record<"run" | "own" | "trip" | "status", number>[] = [];
let askedAt = 0;
await using model = await startStubModel(async ({ toolResults }) => {
  const run = performance.now() - askedAt;
  const step = toolResults.length;
  if (step > 0 && step % 2 === 0) {
    if (!toolResults.at(-1)?.includes(`edit ${step - 2}\n`)) throw new Error(toolResults.at(-1));
    await setTimeout(THINKING_MS);
    // A machine that has just been idle is slower, and the command meets one too.
    const trip = await timed(() => caller.control("call", echo));
    rounds.push({ run, trip, own: await here(COMMAND), status: await here(["git", "status"]) });
  }
  if (rounds.length > RUNS) return "Done.";
  if (step % 2 === 0) return { calls: [write("src/0/0.js", `edit ${step}\n`)] };
  await setTimeout(THINKING_MS);
  askedAt = performance.now();
  return { calls: [runAtCaller(COMMAND.join(" "))] };
});

const [owner, caller] = await Promise.all([
  net.agent("owner", { env: model.env }),
  net.agent("caller"),
]);
await owner.serve([
  net.skill("tdd", { body: "Test first." }),
  net.skill("echo", { handler: "export default ({ request }) => ({ result: request })" }),
]);
await connect(caller, owner);
const echo = { peer: "owner", skill: "echo", input: { request: "x" } };
for (let warming = 0; warming < 50; warming++) await caller.control("call", echo);
const run = { commands: ["cat"], env: toolchainVariables(process.env) };
await caller.control("call", { ...echo, skill: "tdd", workspace: { dir, run } });

const later = rounds.slice(1);
const middle = (of: (round: (typeof rounds)[number]) => number): string =>
  median(later.map(of)).toFixed(1);
const ratio = median(later.map(({ run, own, trip, status }) => (run - own) / (trip + 2 * status)));
console.log(
  `A later run adds ${middle(({ run, own }) => run - own)} ms to the command's ${middle(({ own }) => own)}.`,
  `A round trip takes ${middle(({ trip }) => trip)} ms, and git status ${middle(({ status }) => status)}:`,
  `${ratio.toFixed(2)} × what is allowed (target: at most 1).`,
);
if (ratio > 1) process.exitCode = 1;
