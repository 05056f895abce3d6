// The leak guard's cost, how it grows, and how long it keeps the event loop from other calls:
//   node packages/e2e/bench/guard.ts
import { CallGuard } from "@skapi/guard/call-guard";
import { memoryRecords } from "@skapi/guard/records";
import type { JsonObject } from "@skapi/protocol/json";
import { formatSize, KIB, MIB } from "@skapi/protocol/units";
import { closureSkill } from "@skapi/skills/closure";
import { prose, secretWords } from "@skapi/testkit/prose";

function text(size: number, seed: number): string {
  return prose(secretWords(Math.ceil(size / 5), seed)).slice(0, size);
}

const SHAPES = {
  prose: (size: number): JsonObject => ({ result: text(size, 2) }),
  // Digits, hex, columns and free keys each add ways to read a reply.
  records: (size: number): JsonObject => ({
    rows: Array.from({ length: size / 128 }, (_, row) => ({
      file: `src/orderBook/lineItem${row}.ts`,
      commit: (row * 2_654_435_761 + 2 ** 50).toString(16),
      message: text(56, row + 3),
    })),
  }),
};

/** The work's time, and the longest that a timer had to wait meanwhile. */
async function time(work: () => Promise<void>): Promise<{ ms: number; stallMs: number }> {
  const start = performance.now();
  let last = start;
  let stallMs = 0;
  const tick = (): void => {
    stallMs = Math.max(stallMs, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work();
  tick();
  clearInterval(timer);
  return { ms: last - start, stallMs };
}

async function measure(body: number, reply: number, shape: keyof typeof SHAPES, runs: number) {
  const skill = closureSkill({ name: "bench", description: "A benchmark.", prompt: text(body, 1) });
  const guard = (output: JsonObject) => async (): Promise<void> => {
    await new CallGuard(skill, memoryRecords()).clear({ output, fits: () => true });
  };
  const indexing = await time(guard({}));
  const work = guard(SHAPES[shape](reply));
  const samples = [];
  for (let run = 0; run < runs; run++) samples.push(await time(work));
  const { ms, stallMs } = samples.sort((a, b) => a.ms - b.ms)[Math.floor(runs / 2)]!;
  return {
    body: formatSize(body),
    reply: `${formatSize(reply)} of ${shape}`,
    "index ms": Number(indexing.ms.toFixed(1)),
    "median ms": Number(ms.toFixed(2)),
    "ms a MiB": Math.round((ms * MIB) / reply),
    "longest stall ms": Number(Math.max(stallMs, indexing.stallMs).toFixed(1)),
  };
}

console.table([
  await measure(20 * KIB, 4 * KIB, "prose", 1001),
  await measure(20 * KIB, 4 * KIB, "records", 1001),
  await measure(20 * KIB, 256 * KIB, "prose", 21),
  await measure(20 * KIB, 16 * MIB, "prose", 1),
  await measure(20 * KIB, 16 * MIB, "records", 1),
  await measure(2 * MIB, 4 * KIB, "prose", 101),
]);
