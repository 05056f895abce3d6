import { parentPort, workerData } from "node:worker_threads";
import type { Result } from "@skapi/protocol/result";
import { find, type SearchQuery } from "./finder.ts";

/** Counts the files, so that the core can tell a long search from a stuck one. */
const progress = workerData as Int32Array;

parentPort?.on("message", (query: SearchQuery) => {
  let answer: Result<string>;
  try {
    answer = { ok: true, value: find(query, () => void Atomics.add(progress, 0, 1)) };
  } catch (error) {
    // Any other error would name the folder on the owner's disk.
    const isPatterns = error instanceof SyntaxError;
    answer = { ok: false, error: isPatterns ? error.message : "The search could not be finished." };
  }
  parentPort?.postMessage(answer);
});
