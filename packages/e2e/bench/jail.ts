// What a command costs in the jail, beside bare bubblewrap:
//   node packages/e2e/bench/jail.ts
import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { assembleKit, equip } from "@skapi/jail/kit";
import { openJail } from "@skapi/jail/open";
import { NextJail, runJailed } from "@skapi/jail/run";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { summarise, timed } from "@skapi/showcase/bench/statistics";
import { TestFolder } from "@skapi/testkit/test-folder";

const RUNS = 5;
const SAMPLES = 8;
/** No real model answers sooner. A job's next shell jail is stood up meanwhile. */
const THINKING_MS = 300;
const limits = {
  timeMs: MINUTE,
  memoryBytes: 1024 * MIB,
  processes: 256,
  outputBytes: MIB,
  diskBytes: 1024 * MIB,
};

await using folder = new TestFolder();
const [jail, kit] = [
  await openJail(),
  await assembleKit(join(folder.dir, "store"), { python: [], npm: [] }),
];
if (!jail.ok) throw new Error(jail.error);
const equipment = await equip(jail.value, kit, []);

/** The least that bubblewrap needs to run the same command in new namespaces. */
function bare(source: string, argv: string[]): Promise<unknown> {
  const options = [
    ["--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"],
    ...["/usr", "/bin", "/lib", "/lib64", ...equipment.installations].map((path) => [
      "--ro-bind-try",
      path,
      path,
    ]),
    ["--bind", source, "/workspace", "--setenv", "PATH", equipment.env["PATH"]!],
  ];
  return promisify(execFile)("bwrap", [...options.flat(), ...argv]);
}

const job = new AbortController();
const jailed = async (source: string, argv: string[], next?: NextJail): Promise<void> => {
  const cell = { ...equipment, argv, workspace: { source, at: "/workspace" } };
  const { exitCode, stderr } = await runJailed(jail.value, cell, {
    limits,
    signal: job.signal,
    next,
  });
  if (exitCode !== 0) throw new Error(stderr);
};

/** In turns, so that both meet the same load. */
async function compare(command: string, files: number, allowed: number) {
  const source = join(folder.dir, `workspace-${files}`);
  mkdirSync(source, { recursive: true });
  for (let at = 0; at < files; at++) folder.file(`workspace-${files}/${at % 50}/${at}`, "text");
  const samples: number[][] = [[], [], []];
  const next = new NextJail();
  const later = (dir: string, argv: string[]) => jailed(dir, argv, next);
  for (let sample = 0; sample < SAMPLES; sample++) {
    for (const [at, way] of [bare, jailed, later].entries()) {
      await setTimeout(THINKING_MS);
      samples[at]!.push(await timed(() => way(source, ["bash", "-c", command])));
    }
  }
  const [bareMs = 0, firstMs = 0, laterMs = 0] = samples.map((one) => summarise(one).p50Ms);
  const round = (value: number): number => Number(value.toFixed(2));
  return {
    command,
    files,
    bareMs: round(bareMs),
    firstMs: round(firstMs),
    laterMs: round(laterMs),
    firstRatio: round(firstMs / bareMs),
    laterRatio: round(laterMs / bareMs),
    allowed,
  };
}

async function medianRun(...what: Parameters<typeof compare>): ReturnType<typeof compare> {
  const runs = [];
  while (runs.length < RUNS) runs.push(await compare(...what));
  return runs.toSorted((a, b) => a.laterRatio - b.laterRatio)[Math.floor(RUNS / 2)]!;
}

const rows = [
  await medianRun("true", 10, 1.5),
  await medianRun("python3 -c pass", 10, 1.5),
  await medianRun("true", 5000, 2),
];
job.abort();
console.table(rows);
if (rows.some(({ laterRatio, allowed }) => laterRatio > allowed)) {
  console.error("A job's later commands cost more than is allowed, beside bare bubblewrap.");
  process.exitCode = 1;
}
