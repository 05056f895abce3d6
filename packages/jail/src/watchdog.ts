import { statfsSync } from "node:fs";
import { totalmem } from "node:os";
import { setTimeout } from "node:timers/promises";
import { MIB, SECOND } from "@skapi/protocol/units";
import type { Inmate, JailLimits } from "./jail.ts";
import { measure } from "./tidy.ts";

export type Limit = "time" | "memory" | "machine" | "processes" | "output" | "disk";

const LOOK_EVERY_MS = 25;
/** A look at a large workspace is slow. Resting this many times as long bounds the cost. */
const REST_FACTOR = 5;
/** The agent's databases share the disk, and a failed write ends the core. */
const DISK_RESERVE_BYTES = 100 * MIB;

/** What all programs together may have: three quarters of the machine's, or of its container's. */
export const MACHINES_MEMORY = 0.75 * Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** Of each program that is being watched, at the last look. */
const memoryOf = new Map<Inmate, number>();

export function isDiskLow(workspace: string): boolean {
  const { bavail, bsize } = statfsSync(workspace);
  return bavail * bsize < DISK_RESERVE_BYTES;
}

async function keepLooking(
  look: () => Promise<Limit | undefined>,
  longestRestMs: number,
  signal: AbortSignal,
): Promise<Limit> {
  for (let restMs = LOOK_EVERY_MS; ;) {
    await setTimeout(restMs, undefined, { signal });
    const started = performance.now();
    const passed = await look();
    if (passed !== undefined) return passed;
    const tookMs = performance.now() - started;
    restMs = Math.min(longestRestMs, Math.max(LOOK_EVERY_MS, REST_FACTOR * tookMs));
  }
}

/**
 * Resolves with the first limit that the program passes. The kernel cannot do this: its limits
 * are for one process, do not bind root, or need a cgroup that few users may make.
 */
export function watch(
  inmate: Inmate,
  folders: readonly string[],
  limits: JailLimits,
  signal: AbortSignal,
): Promise<Limit> {
  const { sharedMemoryBytes = MACHINES_MEMORY } = limits;
  signal.addEventListener("abort", () => memoryOf.delete(inmate));
  const lookAtProcesses = async (): Promise<Limit | undefined> => {
    const others = [...memoryOf].flatMap(([one, bytes]) => (one === inmate ? [] : bytes));
    const left = others.reduce((rest, bytes) => rest - bytes, sharedMemoryBytes);
    const { memoryBytes, processes } = await inmate.usage(Math.min(limits.memoryBytes, left));
    signal.throwIfAborted();
    memoryOf.set(inmate, memoryBytes);
    if (processes > limits.processes) return "processes";
    if (memoryBytes > limits.memoryBytes) return "memory";
    // The largest gives way, so that one caller's runaway ends nobody else's work.
    if (memoryBytes > left && memoryBytes >= Math.max(...others)) return "machine";
    return folders.some(isDiskLow) ? "disk" : undefined;
  };
  const lookAtFiles = async (): Promise<Limit | undefined> => {
    let room = limits.diskBytes - (await inmate.unlistedBytes());
    for (const folder of folders) room -= await measure(folder, room);
    return room >= 0 ? undefined : "disk";
  };
  return Promise.race([
    setTimeout(limits.timeMs, "time" as const, { signal }),
    keepLooking(lookAtProcesses, 4 * LOOK_EVERY_MS, signal),
    keepLooking(lookAtFiles, 2 * SECOND, signal),
  ]);
}
