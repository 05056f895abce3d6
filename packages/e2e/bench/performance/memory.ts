// A process's resident memory, in bytes. Linux only.

import { readFileSync, writeFileSync } from "node:fs";

/** Now, or at its peak. */
export function memory(pid: number, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return 1024 * Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]);
}

/** Returns a function that gives the most that each process has grown since now. */
export function watchGrowth(pids: number[]): () => number[] {
  const before = pids.map((pid) => memory(pid));
  // Resets the peak.
  for (const pid of pids) writeFileSync(`/proc/${pid}/clear_refs`, "5");
  return () => pids.map((pid, at) => memory(pid, "VmHWM") - (before[at] ?? 0));
}
