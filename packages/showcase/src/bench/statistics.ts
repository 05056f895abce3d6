export interface Summary {
  n: number;
  p50Ms: number;
  p95Ms: number;
  p99Ms: number;
  minMs: number;
  maxMs: number;
}

const BINS = 10;
const BAR_WIDTH = 40;

/** Percentiles by nearest rank, so each is a time that was really measured. */
export function summarise(samples: readonly number[]): Summary {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share: number): number =>
    Number((sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? 0).toFixed(2));
  return {
    n: sorted.length,
    p50Ms: at(0.5),
    p95Ms: at(0.95),
    p99Ms: at(0.99),
    minMs: at(0),
    maxMs: at(1),
  };
}

/** Each bin is wider than the last by one factor, or a single slow call would flatten the rest. */
export function histogram(samples: readonly number[]): string[] {
  const { minMs, maxMs } = summarise(samples);
  const least = Math.max(minMs, 0.01);
  const factor = Math.max(1.01, (maxMs / least) ** (1 / BINS));
  const binOf = (ms: number): number =>
    Math.min(BINS - 1, Math.max(0, Math.floor(Math.log(ms / least) / Math.log(factor))));
  const bins = Map.groupBy(samples, binOf);
  const fullest = Math.max(...bins.values().map(({ length }) => length));
  return Array.from({ length: Math.max(...bins.keys()) + 1 }, (_, bin) => {
    const count = bins.get(bin)?.length ?? 0;
    const from = (least * factor ** bin).toFixed(1).padStart(8);
    return `${from} ms │${"█".repeat(Math.ceil((BAR_WIDTH * count) / fullest))} ${count || ""}`.trimEnd();
  });
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Does `work` `n` times, with `concurrency` under way at once. */
export async function inFlight<Value>(
  n: number,
  concurrency: number,
  work: () => Promise<Value>,
): Promise<Value[]> {
  const values: Value[] = [];
  let started = 0;
  async function worker(): Promise<void> {
    try {
      while (started++ < n) values.push(await work());
    } finally {
      // After a failure the others stop too.
      started = n;
    }
  }
  await Promise.all(Array.from({ length: concurrency }, worker));
  return values;
}
