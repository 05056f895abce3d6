// Runs a search in a worker thread, and ends the thread if its pattern gets stuck.

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Result } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import pLimit from "p-limit";
import type { SearchQuery } from "./finder.ts";

const LIMIT_MS = { file: 2 * SECOND, search: 30 * SECOND };
const IDLE_MS = 30 * SECOND;

interface Searcher {
  worker: Worker;
  /** Files looked at. */
  progress: Int32Array;
}

const withSearcher = pLimit(8);
const idle = new Map<Searcher, NodeJS.Timeout>();

async function takeSearcher(): Promise<Searcher> {
  const [searcher, timer] = [...idle].at(-1) ?? [];
  if (searcher !== undefined) {
    clearTimeout(timer);
    idle.delete(searcher);
    return searcher;
  }
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("./worker.ts", import.meta.url), {
    workerData: progress,
    execArgv: [],
  });
  await once(worker, "online");
  return { worker, progress };
}

function rest(searcher: Searcher): void {
  const retire = (): void => void (idle.delete(searcher), searcher.worker.terminate());
  searcher.worker.unref();
  idle.set(searcher, setTimeout(retire, IDLE_MS).unref());
}

async function answerOf(
  { worker, progress }: Searcher,
  query: SearchQuery,
  signal: AbortSignal,
): Promise<Result<string>> {
  const stuck = new AbortController();
  const began = performance.now();
  let seen = Atomics.load(progress, 0);
  const watchdog = setInterval(() => {
    const now = Atomics.load(progress, 0);
    // A new worker that has yet to load its modules has counted nothing.
    if ((now === seen && now > 0) || performance.now() - began > LIMIT_MS.search) stuck.abort();
    seen = now;
  }, LIMIT_MS.file);
  try {
    worker.postMessage(query);
    const [answer] = await once(worker, "message", {
      signal: AbortSignal.any([signal, stuck.signal]),
    });
    return answer as Result<string>;
  } catch {
    await worker.terminate();
    throw new Error("The search took too long. Use a simpler pattern, or a narrower path.");
  } finally {
    clearInterval(watchdog);
  }
}

export function search(query: SearchQuery, signal: AbortSignal): Promise<string> {
  return withSearcher(async () => {
    signal.throwIfAborted();
    const searcher = await takeSearcher();
    const answer = await answerOf(searcher, query, signal);
    rest(searcher);
    if (answer.ok) return answer.value;
    throw new Error(answer.error);
  });
}
