// The leak guard's cost beside release 2's, and how long it keeps the event loop from other calls:
//   node packages/e2e/bench/guard.ts
import { globSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CallGuard } from "@skapi/guard/call-guard";
import { memoryRecords } from "@skapi/guard/records";
import { shippedPath } from "@skapi/host/shipped";
import type { JsonObject } from "@skapi/protocol/json";
import { formatSize, KIB, MIB } from "@skapi/protocol/units";
import type { Skill } from "@skapi/skill/skill";
import { closureSkill } from "@skapi/skill/closure";
import { prose, secretWords } from "@skapi/testkit/prose";
import { type NewGuard, release2Guard } from "./release-2-guard.ts";

function text(size: number, seed: number): string {
  return prose(secretWords(Math.ceil(size / 5), seed)).slice(0, size);
}

/** Real English and code. The skill's is from the examples, and the reply's the reference. */
function manual(pattern: string, size: number): string {
  const pages = globSync(shippedPath(pattern)).sort();
  const all = pages.map((page) => readFileSync(page, "utf8")).join("\n");
  return all.repeat(Math.ceil(size / all.length)).slice(0, size);
}

const SHAPES = {
  Markdown: (size: number, seed: number): JsonObject => ({
    result: manual("docs/reference/*.md", (seed + 1) * size).slice(-size),
  }),
  prose: (size: number, seed: number): JsonObject => ({ result: text(size, seed + 2) }),
  // Digits, hex, columns and free keys each add ways to read a reply.
  records: (size: number, seed: number): JsonObject => ({
    rows: Array.from({ length: size / 128 }, (_, row) => ({
      file: `src/orderBook/lineItem${row}.ts`,
      commit: ((32 * seed + row) * 2_654_435_761 + 2 ** 50).toString(16),
      message: text(56, 32 * seed + row + 3),
    })),
  }),
};

/** The work's processor time, which other programs disturb little, and a timer's longest wait. */
async function time(work: () => Promise<unknown>): Promise<{ ms: number; stallMs: number }> {
  const start = process.cpuUsage();
  let last = performance.now();
  let stallMs = 0;
  const tick = (): void => {
    stallMs = Math.max(stallMs, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work();
  tick();
  clearInterval(timer);
  const { user, system } = process.cpuUsage(start);
  return { ms: (user + system) / 1000, stallMs };
}

const checkWith = (newGuard: NewGuard) => (skill: Skill, input: JsonObject, output: JsonObject) => {
  const guard = newGuard(skill);
  guard.addCallerText(input);
  return guard.clear({ output, fits: () => true });
};
let [calls, reviews] = [0, 0];
const reviewer = async (): Promise<undefined> => {
  reviews++;
};
const current = checkWith((skill) => {
  calls++;
  return new CallGuard(skill, memoryRecords(), reviewer);
});
const old = checkWith(await release2Guard());
const skillOf = (size: number, isReal = false) =>
  closureSkill({
    name: "bench",
    description: "A benchmark.",
    prompt: isReal ? manual("docs/examples/**/*.md", size) : text(size, 1),
  });

/** The median of each, run in turns. */
async function race(runs: number, ...works: (() => Promise<unknown>)[]) {
  const samples = works.map(() => [] as { ms: number; stallMs: number }[]);
  for (let run = 0; run < runs; run++) {
    for (const [place, work] of works.entries()) samples[place]!.push(await time(work));
  }
  return samples.map((own) => own.sort((a, b) => a.ms - b.ms)[Math.floor(runs / 2)]!);
}

async function measure(body: number, reply: number, shape: keyof typeof SHAPES, runs: number) {
  const skill = skillOf(body, shape === "Markdown");
  const input = { request: "Go." };
  const indexing = await time(() => current(skill, input, {}));
  await old(skill, input, {});
  // Different ones, or the processor would learn every branch of a small one by heart.
  const outputs = Array.from({ length: reply < MIB ? 32 : 1 }, (_, at) => SHAPES[shape](reply, at));
  const [first, second] = [0, 0].map(() => {
    let turn = 0;
    return () => outputs[turn++ % outputs.length]!;
  });
  const [now, before] = await race(
    runs,
    () => current(skill, input, first!()),
    () => old(skill, input, second!()),
  );
  return {
    body: formatSize(body),
    reply: `${formatSize(reply)} of ${shape}`,
    "index ms": Number(indexing.ms.toFixed(1)),
    "median ms": Number(now!.ms.toFixed(3)),
    "release 2 ms": Number(before!.ms.toFixed(3)),
    ratio: Number((now!.ms / before!.ms).toFixed(2)),
    "longest stall ms": Number(Math.max(now!.stallMs, indexing.stallMs).toFixed(1)),
  };
}

/** One line is added in the middle of a file. */
async function measureFile(size: number) {
  using dir = mkdtempDisposableSync(join(tmpdir(), "skapi-guard-"));
  const [before, file] = [join(dir.path, "before"), join(dir.path, "after")];
  const content = text(size, 2);
  writeFileSync(before, content);
  writeFileSync(file, `${content.slice(0, size / 2)}A new line.\n${content.slice(size / 2)}`);
  const skill = skillOf(20 * KIB);
  const clear = (sent: string | undefined) => () =>
    new CallGuard(skill, memoryRecords()).clear({
      output: {},
      fits: () => true,
      changes: [{ path: "a.txt", file, before: sent }],
    });
  const [edited, added] = await race(3, clear(before), clear(undefined));
  return {
    file: formatSize(size),
    "edited ms": Math.round(edited!.ms),
    "all new ms": Math.round(added!.ms),
  };
}

console.table([
  await measure(20 * KIB, 4 * KIB, "Markdown", 3001),
  await measure(20 * KIB, 4 * KIB, "prose", 3001),
  await measure(20 * KIB, 4 * KIB, "records", 3001),
  await measure(20 * KIB, 16 * MIB, "Markdown", 5),
  await measure(20 * KIB, 16 * MIB, "prose", 5),
  await measure(20 * KIB, 16 * MIB, "records", 5),
  await measure(2 * MIB, 4 * KIB, "prose", 101),
]);
console.table([await measureFile(16 * MIB)]);
console.log(`Of ${calls} calls with no model's text, ${reviews} were reviewed.`);
