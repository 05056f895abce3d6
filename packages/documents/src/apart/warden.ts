// The main thread of a reader's process. Another thread reads, so this one is always free to watch
// the memory. V8's own limit would leave out WebAssembly and buffers.

import { Worker } from "node:worker_threads";
import { MIB } from "@skapi/protocol/units";
import { DOCUMENT_LIMITS } from "../limits.ts";
import type { ReaderAnswer, ReaderOrder } from "./orders.ts";

const LOOK_EVERY_MS = 10;
const { memoryBytes } = DOCUMENT_LIMITS;

/** `process.exit` would wait for the other thread. */
function die(): void {
  process.kill(process.pid, "SIGKILL");
}

function look(): void {
  if (process.memoryUsage.rss() > memoryBytes) die();
}

const reader = new Worker(new URL("./reader.ts", import.meta.url), {
  resourceLimits: { maxOldGenerationSizeMb: memoryBytes / MIB },
});
let watch: NodeJS.Timeout | undefined;

process.on("disconnect", die);
process.on("message", (order: ReaderOrder) => {
  watch = setInterval(look, LOOK_EVERY_MS);
  reader.postMessage(order);
});
reader.on("error", die);
reader.on("message", (result: ReaderAnswer["result"]) => {
  clearInterval(watch);
  const isSpent = process.memoryUsage.rss() > memoryBytes / 3;
  process.send?.({ result, isSpent } satisfies ReaderAnswer);
});
