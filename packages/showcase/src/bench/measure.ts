import { setTimeout as sleep } from "node:timers/promises";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import { MINUTE } from "@skapi/protocol/units";
import { inFlight, timed } from "./statistics.ts";

export interface Pace {
  n: number;
  perMinute: number;
  /** Told how many are done. */
  onProgress: (done: number) => void;
}

export interface Load extends Pace {
  concurrency: number;
}

export interface Throughput {
  samples: number[];
  callsPerSecond: number;
}

/** Lets most of a minute's allowance go at once, as the peer's own limit does, and then paces. */
function pacer(perMinute: number): () => Promise<void> | undefined {
  const began = performance.now();
  let sent = 0;
  return () => {
    const wait = began + (sent++ / perMinute - 0.8) * MINUTE - performance.now();
    return wait > 0 ? sleep(wait) : undefined;
  };
}

/** Hot reconnects: the cached card's hash goes out, and "unchanged" comes back. */
export async function measureReconnects(
  control: Control,
  peer: string,
  { n, perMinute, onProgress }: Pace,
): Promise<number[]> {
  const paced = pacer(perMinute);
  const samples: number[] = [];
  let discarded = 0;
  while (samples.length < n) {
    onProgress(samples.length);
    await paced();
    const began = performance.now();
    const { unchanged, throttled } = await control("discover", {
      peer,
      background: true,
      timeoutMs: 2 * MINUTE,
    });
    if (unchanged && !throttled) samples.push(performance.now() - began);
    else if (++discarded > n)
      throw new SkapiError(
        "RATE_LIMITED",
        "The peer keeps delaying or changing its card. Try a lower --rate.",
      );
    // An owner that made us wait has an empty bucket, so give it time to refill.
    if (throttled) await sleep((2 * MINUTE) / perMinute);
  }
  return samples;
}

export async function measureCalls(
  control: Control,
  request: CallRequest,
  { n, concurrency, perMinute, onProgress }: Load,
): Promise<Throughput> {
  const paced = pacer(perMinute);
  const began = performance.now();
  let done = 0;
  using _ticker = setInterval(() => onProgress(done), 200);
  const samples = await inFlight(n, concurrency, async () => {
    await paced();
    const ms = await timed(() => control("call", request));
    done++;
    return ms;
  });
  return {
    samples,
    callsPerSecond: Number(((1000 * n) / (performance.now() - began)).toFixed(1)),
  };
}
