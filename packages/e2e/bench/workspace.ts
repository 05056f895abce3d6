// Usage: node packages/e2e/bench/workspace.ts [first|transfer|secrets|limit|traffic ...]
// Sends real source files, cut from this checkout's dependencies, to a skill that does nothing.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { zstdCompressSync } from "node:zlib";
import { databaseBytes } from "@skapi/bridge/xmtp/database";
import { shippedPath } from "@skapi/host/shipped";
import { KIB, MIB, SECOND } from "@skapi/protocol/units";
import { WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import { timed } from "@skapi/showcase/bench/statistics";
import { hasSecretName } from "@skapi/workspace/secrets/names";
import { SecretScreen } from "@skapi/workspace/secrets/screen";
import { LIFTED_LIMITS } from "../src/agent.ts";
import type { Net } from "../src/net.ts";
import { git } from "../src/sample-repo.ts";
import { waitFor } from "../src/wait.ts";
import { type Pair, startBare, startPair } from "./performance/contenders.ts";
import { watchGrowth } from "./performance/memory.ts";
import { installedNet } from "./performance/releases.ts";
import { figure, type Row, tableLine, versus } from "./performance/report.ts";

const FILES_IN_A_FOLDER = 25;
const RUNS = 5;
const PROCESSES = ["owner's core", "its bridge", "caller's core", "its bridge", "relay"];

function* sourceFiles(): Generator<Buffer> {
  const dir = shippedPath("node_modules/.pnpm");
  for (const name of readdirSync(dir).sort()) {
    const found = globSync("node_modules/**/*.{js,mjs,cjs,ts,md}", {
      cwd: join(dir, name),
      withFileTypes: true,
    });
    for (const file of found)
      if (file.isFile()) yield readFileSync(join(file.parentPath, file.name));
  }
}

/** Each file starts with a mark of its own, so that no two are alike. Returns all their bytes. */
function writeSources(net: Net, files: number, bytes: number): Buffer {
  const all = Buffer.alloc(bytes);
  let filled = 0;
  while (filled < bytes)
    for (const source of sourceFiles()) if ((filled += source.copy(all, filled)) === bytes) break;
  const size = Math.floor(bytes / files);
  const mark = randomBytes(4).toString("hex");
  for (let at = 0; at < files; at++) {
    all.write(`// ${mark} ${at}\n`, at * size);
    const path = `tree/src/module-${Math.floor(at / FILES_IN_A_FOLDER)}/file-${at}.ts`;
    net.file(path, all.subarray(at * size, (at + 1) * size));
  }
  git(join(net.dir, "tree"), "init");
  return all;
}

async function startWorking(net: Net): Promise<Pair & { work: () => Promise<unknown> }> {
  const pair = await startPair(net, "files");
  const handler = 'export default async () => ({ result: "done" });';
  await pair.owner.serve([net.skill("work", { skapi: { workspace: true }, handler })]);
  const send = (dir: string): Promise<unknown> =>
    pair.library.call(pair.owner.name, "work", { request: "" }, { workspace: { dir } });
  await Promise.all([pair.call(), send(join(net.file("small/file", "small"), ".."))]);
  return { ...pair, work: () => send(join(net.dir, "tree")) };
}

/** In seconds, of all its threads. */
function processorTime(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/** The time of one call with the files, and what it cost each of `PROCESSES`. */
interface Watched {
  ms: number;
  grown: number[];
  spent: number[];
}

async function watchedWork(
  net: Net,
  { owner, caller, work }: Pair & { work: () => Promise<unknown> },
): Promise<Watched> {
  const ofAgents = [owner, caller].flatMap((agent) => [agent.pid("core"), agent.pid("bridge")]);
  const pids = await Promise.all([...ofAgents, net.relayPid()]);
  const [growth, before] = [watchGrowth(pids), pids.map(processorTime)];
  const ms = await timed(work);
  const spent = pids.map((pid, at) => processorTime(pid) - before[at]!);
  return { ms, grown: growth().map((bytes) => Math.round(bytes / MIB)), spent };
}

function byProcess(values: number[], unit: string): string {
  return `${values.map((value, at) => `${PROCESSES[at]} ${figure(value)}`).join(", ")} ${unit}`;
}

function growthRow(what: string, grown: number[]): Row {
  const isMet = Math.max(...grown) <= 150;
  return { what, measured: byProcess(grown, "MiB"), target: ["each at most 150 MiB", isMet] };
}

/** The bare SDK has no such load, so these do not run beside the call that is compared with it. */
async function smallCallsBeside(pair: Pair, work: Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  const over = work.then(() => true);
  do times.push(await timed(() => pair.call()));
  while (!(await Promise.race([over, sleep(SECOND / 4, false)])));
  return times;
}

/** Each run has new agents and a new relay, and the bare SDK sends the same files, compressed. */
async function firstCall(): Promise<Row[]> {
  // Nothing is removed until the end, since a disk is slow to make files right after that.
  await using stack = new AsyncDisposableStack();
  const runs: (Watched & { floor: number; ratio: number; bytes: number })[] = [];
  while (runs.length < RUNS) {
    const net = stack.use(await installedNet());
    const compressed = zstdCompressSync(writeSources(net, 10_000, 100 * MIB));
    const [pair, bare] = [await startWorking(net), await startBare(stack, net)];
    await bare.call("", "alone");
    // Neither pays for writing back what was made before it.
    execFileSync("sync");
    const [run, text] = [await watchedWork(net, pair), compressed.toString("base64")];
    execFileSync("sync");
    const floor = await timed(() => bare.sendInParts(text));
    runs.push({ ...run, floor, ratio: run.ms / floor, bytes: compressed.length });
    console.error(
      `Run ${runs.length}: ${versus(run.ms, floor, "ms", "bare")}; grown: ${byProcess(run.grown, "MiB")}`,
    );
  }
  const median = runs.toSorted((a, b) => a.ratio - b.ratio)[Math.floor(RUNS / 2)]!;
  const mostGrown = PROCESSES.map((_, at) => Math.max(...runs.map(({ grown }) => grown[at]!)));
  return [
    {
      what: `First call: 10,000 files, 100 MiB, ${figure(median.bytes / MIB)} MiB compressed`,
      measured: versus(median.ms, median.floor, "ms", "bare"),
      target: ["at most 2.5 ×", median.ratio <= 2.5],
    },
    { what: "Processor time in that call", measured: byProcess(median.spent, "s") },
    growthRow("Peak growth of each process in any of the first calls", mostGrown),
  ];
}

async function transfer(): Promise<Row[]> {
  await using net = await installedNet();
  writeSources(net, 10_000, 100 * MIB);
  const pair = await startWorking(net);
  const first = await timed(() => pair.work());

  appendFileSync(join(net.dir, "tree/src/module-7/file-180.ts"), "// changed\n");
  const tap = await pair.owner.tap();
  // A tap starts with what the inbox still holds of the first call.
  await pair.caller.control("ping", { peer: pair.owner.id });
  await waitFor(() => tap.messages.some(({ text }) => text.includes('"type":"ping"')));
  tap.messages.length = 0;
  const second = await timed(() => pair.work());
  const bytes = tap.messages.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  tap.close();
  writeSources(net, 10_000, 100 * MIB);
  const small = await smallCallsBeside(pair, pair.work());
  const slowest = Math.max(...small);
  return [
    {
      what: "Second call, with one file changed",
      measured: `${figure(bytes / KIB)} KiB sent, in ${versus(second, first, "ms", "the first")}`,
      target: ["under 50 KiB, at most 0.1 ×", bytes < 50 * KIB && second <= first / 10],
    },
    {
      what: "Small calls beside another such transfer",
      measured: `the slowest of ${small.length} took ${figure(slowest)} ms`,
      target: ["at most 1 s", slowest <= SECOND],
    },
  ];
}

/** The time of the search for secrets alone, on the very files of a first call. */
async function secrets(): Promise<Row[]> {
  await using net = await installedNet();
  writeSources(net, 10_000, 100 * MIB);
  const pair = await startWorking(net);
  const first = await timed(() => pair.work());
  let search = 0;
  for (const path of globSync(join(net.dir, "tree/src/*/*"))) {
    const bytes = readFileSync(path);
    const began = performance.now();
    if (!hasSecretName(path)) Array.from(new SecretScreen(bytes.length).watch([bytes]));
    search += performance.now() - began;
  }

  const core = await pair.caller.pid("core");
  const bytesRead = (): number =>
    Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${core}/io`, "utf8"))?.[1]);
  const before = bytesRead();
  await pair.work();
  const reread = bytesRead() - before;
  return [
    {
      what: "Looking for secrets in a first call: 10,000 files, 100 MiB",
      measured: versus(search, first - search, "ms", "the rest of the call"),
      target: ["at most 0.25 ×", search <= (first - search) / 4],
    },
    {
      what: "All that the caller's core and its git read in a second call",
      measured: `${figure(reread / MIB)} MiB`,
      target: ["under 5 MiB", reread < 5 * MIB],
    },
  ];
}

async function limit(): Promise<Row[]> {
  await using net = await installedNet();
  writeSources(net, WORKSPACE_LIMITS.files, WORKSPACE_LIMITS.bytes);
  const pair = await startWorking(net);
  const { ms, grown } = await watchedWork(net, pair);
  const what = `Peak growth at the limit: 50,000 files and 256 MiB, in ${figure(ms / SECOND)} s`;
  return [growthRow(what, grown)];
}

/** Random bytes, which neither compress nor repeat. */
async function traffic(): Promise<Row[]> {
  const [each, total] = [32 * MIB, 2048 * MIB];
  await using net = await installedNet("this", {
    config: { limits: { ...LIFTED_LIMITS, workspace_cache: "128 MiB" } },
  });
  const pair = await startWorking(net);
  const homes = [pair.owner.home, pair.caller.home];
  const peaks = { cache: 0, database: 0 };
  for (let sent = 0; sent < total; sent += each) {
    for (let at = 0; at < each / MIB; at++) net.file(`tree/${at}.bin`, randomBytes(MIB));
    await pair.work();
    for (const home of homes) {
      const used = execFileSync("du", ["-sk", join(home.dir, "workspaces")], { encoding: "utf8" });
      peaks.cache = Math.max(peaks.cache, (KIB * Number.parseInt(used)) / MIB);
      peaks.database = Math.max(peaks.database, databaseBytes(home.xmtp) / MIB);
    }
  }
  const [cache, database] = [figure(peaks.cache), figure(peaks.database)];
  return [
    {
      what: "Peak disk use of either side over 2 GiB of new files, with a quota of 128 MiB",
      measured: `\`workspaces/\` ${cache} MiB, \`xmtp.db\` ${database} MiB`,
      target: ["each under 300 MiB", Math.max(peaks.cache, peaks.database) < 300],
    },
  ];
}

const SCENARIOS = new Map(Object.entries({ first: firstCall, transfer, secrets, limit, traffic }));
for (const name of process.argv.length > 2 ? process.argv.slice(2) : SCENARIOS.keys()) {
  const scenario = SCENARIOS.get(name);
  if (scenario === undefined)
    throw new Error(`The scenarios are: ${[...SCENARIOS.keys()].join(", ")}.`);
  console.log((await scenario()).map(tableLine).join("\n"));
}
