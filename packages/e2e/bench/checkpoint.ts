// Usage: node packages/e2e/bench/checkpoint.ts
// What a checkpoint costs in a workspace of 1,000 files and in one of 10,000, beside other ways.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { tidy } from "@skapi/jail/tidy";
import { KIB } from "@skapi/protocol/units";
import { summarise, timed } from "@skapi/showcase/bench/statistics";
import { beginningOf } from "@skapi/workspace/beginning";
import { type Checkpoints, checkpointsOf } from "@skapi/workspace/checkpoints";
import type { Stamps } from "@skapi/workspace/content";
import { layOut } from "@skapi/workspace/folder";
import { Lab, stored } from "@skapi/workspace/lab";
import { NO_FILES } from "@skapi/workspace/manifest";
import { figure, versus } from "./performance/report.ts";

const SIZES = [1000, 10_000] as const;
const FILES_IN_A_FOLDER = 25;
const ROUNDS = 15;
const FEW_ROUNDS = 3;

interface Run {
  dir: string;
  store: string;
  checkpoints: Checkpoints;
  /** The same call in a new folder. */
  again(): Promise<Run>;
}

const text = (): string => randomBytes(2 * KIB).toString("hex");
const nameOf = (at: number): string => `src/module-${Math.floor(at / FILES_IN_A_FOLDER)}/${at}.ts`;
const bytesOf = ({ store }: Run): number =>
  lstatSync(join(store, "log"), { throwIfNoEntry: false })?.size ?? 0;

using lab = new Lab();
let made = 0;
const newPath = (): string => join(lab.dir, `folder-${++made}`);

async function start(count: number): Promise<Run> {
  const [blobs, store] = [await lab.blobs(`blobs-${count}`), newPath()];
  const texts = Array.from({ length: count }, (_, at) => [nameOf(at), text()]);
  const files = await stored(blobs, Object.fromEntries(texts));
  async function again(): Promise<Run> {
    const [dir, stamps]: [string, Stamps] = [newPath(), new Map()];
    await layOut(dir, { files: NO_FILES, strays: [] }, files, blobs, stamps);
    const beginning = await beginningOf(dir, { name: "", files, stamps, blobs });
    return { dir, store, checkpoints: checkpointsOf(dir, store, beginning), again };
  }
  return again();
}

const runs = [await start(SIZES[0]), await start(SIZES[1])];

/** Of this process and, in steps of 10 ms, of the programs that it has run. */
function processorMs(): number {
  const { user, system } = process.cpuUsage();
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1)?.split(" ") ?? [];
  return (user + system) / 1000 + 10 * (Number(fields[13]) + Number(fields[14]));
}

/** The two workspaces take turns. `prepare` is not timed, and gives what is. */
async function compare(
  what: string,
  rounds: number,
  prepare: (run: Run, round: number) => (() => unknown) | Promise<() => unknown>,
): Promise<void> {
  const sides = runs.map((run) => ({ run, ms: [] as number[], bytes: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { run, ms, bytes } of sides) {
      const [work, before] = [await prepare(run, round), bytesOf(run)];
      const began = processorMs();
      await work();
      ms.push(processorMs() - began);
      bytes.push(bytesOf(run) - before);
    }
  }
  const times = sides.map(({ ms }) => summarise(ms).p50Ms);
  const cells = sides.map(({ bytes }, at) => {
    const added = summarise(bytes).p50Ms;
    return `${figure(times[at] ?? 0)} ms${added > 0 ? `, ${figure(added / KIB)} KiB` : ""}`;
  });
  const [small = 0, large = 0] = times;
  console.log(`| ${what} | ${cells.join(" | ")} | ${(large / small).toFixed(2)} × |`);
}

function rewrite({ dir }: Run, from: number, count: number): string[] {
  const paths = Array.from({ length: count }, (_, at) => join(dir, nameOf(from + at)));
  for (const path of paths) writeFileSync(path, text());
  return paths;
}

function step({ checkpoints }: Run, written?: string[]): () => Promise<void> {
  return async () => checkpoints.settle(await checkpoints.take(written));
}

function bareWalk(dir: string): void {
  for (const name of readdirSync(dir))
    if (lstatSync(`${dir}/${name}`).isDirectory()) bareWalk(`${dir}/${name}`);
}

const program =
  (name: string, ...args: string[]) =>
  (): unknown =>
    execFileSync(name, args);

console.log("| | 1,000 files | 10,000 files | Ratio |\n| --- | --- | --- | --- |");
await compare("The first checkpoint, after one edit", 1, (run) => step(run, rewrite(run, 0, 1)));
await compare("After one edit", ROUNDS, (run, round) => step(run, rewrite(run, round, 1)));
await compare("After a program that changed nothing", ROUNDS, (run) => step(run));
await compare("After a program that changed one file", ROUNDS, (run, round) => {
  rewrite(run, 100 + round, 1);
  return step(run);
});
await compare("After a program that changed 100 files", FEW_ROUNDS, (run, round) => {
  rewrite(run, 200 + 100 * round, 100);
  return step(run);
});
await compare("Restoring all that, once the files are laid out", 1, async (run) => {
  const [id, { checkpoints }] = [await run.checkpoints.take(), await run.again()];
  return () => checkpoints.restore(id);
});

await compare("Floor: a bare walk in Node", ROUNDS, (run) => () => bareWalk(run.dir));
await compare("Floor: a walk by `find`", ROUNDS, ({ dir }) => program("find", dir, "-size", "+1G"));
await compare("The jail's own walk", ROUNDS, (run) => () => tidy(run.dir, Infinity, Infinity));
await compare("Another way: `git add` and `git write-tree`", FEW_ROUNDS, (run, round) => {
  const git = `git --git-dir ${run.store}.git --work-tree ${run.dir} -c core.fsync=all`;
  const snapshot = program("sh", "-ec", `${git} add -Af; ${git} write-tree`);
  if (round === 0) {
    execFileSync("git", ["init", "-q", "--bare", `${run.store}.git`]);
    snapshot();
  }
  rewrite(run, round, 1);
  return snapshot;
});
await compare("Another way: `cp -a`, with no wait for the disk", 1, ({ dir }) =>
  program("cp", "-a", dir, newPath()),
);

await compare("After a program that made 5,000 files", 1, (run) => {
  mkdirSync(join(run.dir, "node_modules"));
  for (let at = 0; at < 5000; at++) writeFileSync(join(run.dir, `node_modules/${at}`), text());
  return step(run);
});
await compare("After one edit, with all that before it", ROUNDS, (run, round) =>
  step(run, rewrite(run, 800 + round, 1)),
);

const clock = { checkpoint: [] as number[], floor: [] as number[] };
for (let round = 0; round < ROUNDS; round++) {
  for (const run of runs) {
    clock.checkpoint.push(await timed(step(run, rewrite(run, 900 + round, 1))));
    clock.floor.push(await timed(() => appendFile(`${run.store}.floor`, text(), { flush: true })));
  }
}
const [mine, floor] = [summarise(clock.checkpoint).p50Ms, summarise(clock.floor).p50Ms];
console.log(`\nBy the clock, after one edit: ${versus(mine, floor, "ms", "a synced append")}`);
