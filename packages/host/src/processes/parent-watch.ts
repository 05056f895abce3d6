// A service ends with its parent. One whose main thread is stuck can notice only from another.

import { Worker } from "node:worker_threads";
import { ORPHAN_GRACE_MS } from "./child-main.ts";

const WATCH = `
  const { workerData: { parent, graceMs } } = require("node:worker_threads");
  setInterval(() => {
    if (process.ppid !== parent) setTimeout(() => process.kill(process.pid, "SIGKILL"), graceMs);
  }, 1000);`;

let unwatched: number | undefined;

export function noteParent(): void {
  unwatched = process.ppid;
}

/**
 * Call it before running code that may never return. The thread costs some 10 MB, so no other
 * service has one. In a program that embeds an agent it does nothing.
 */
export function watchParent(): void {
  if (unwatched === undefined) return;
  const workerData = { parent: unwatched, graceMs: ORPHAN_GRACE_MS };
  unwatched = undefined;
  new Worker(WATCH, { eval: true, workerData }).unref();
}
