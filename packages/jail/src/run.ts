import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { SECOND } from "@skapi/protocol/units";
import type { Cell, Jail, JailLimits } from "./jail.ts";
import { type LeftBehind, putLinksBack, tidyAfter } from "./kept-folders.ts";
import { isDiskLow, type Limit, watch } from "./watchdog.ts";

export interface CommandEnding extends LeftBehind {
  /** As a shell gives it: 128 and the signal's number, for a program that was killed. */
  exitCode: number;
  stdout: string;
  stderr: string;
  /** The limit at which it was stopped. */
  stoppedBy: Limit | undefined;
}

export interface RunOptions {
  limits: JailLimits;
  signal: AbortSignal;
  /** From `markTime`. Without it, `written` may also have files from just before the start. */
  sinceMs?: number | undefined;
}

/** File times come from a clock that lags by up to one tick of the kernel. */
const CLOCK_LAG_MS = 12;
/** A jail that is ending can no longer be looked at, and its exit follows shortly. */
const EXIT_PATIENCE_MS = 2 * SECOND;

/** A time after that of every file so far, and before that of any file from here on. */
export async function markTime(): Promise<number> {
  const mark = Date.now() + 1;
  await setTimeout(CLOCK_LAG_MS + 1);
  return mark;
}

/** Runs a program to its end or to a limit. When this settles, none of its processes is left. */
export async function runJailed(
  jail: Jail,
  cell: Cell,
  options: RunOptions,
): Promise<CommandEnding> {
  const { limits, signal, sinceMs = Date.now() - CLOCK_LAG_MS } = options;
  if (cell.sealed === undefined) await putLinksBack(cell);
  signal.throwIfAborted();
  const folders = [cell.workspace, cell.tmp].flatMap((one) => one?.source ?? []);
  const inmate = jail.start(cell, limits);
  const { child } = inmate;
  const over = new AbortController();
  const stop = Promise.withResolvers<Limit | undefined>();
  const onAbort = (): void => stop.resolve(undefined);
  signal.addEventListener("abort", onAbort);

  let room = limits.outputBytes;
  const collect = (stream: Readable): Buffer[] => {
    const chunks: Buffer[] = [];
    stream.on("data", (chunk: Buffer) => {
      if (room > 0) chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) stop.resolve("output");
    });
    return chunks;
  };
  const [stdout, stderr] = [collect(inmate.stdout), collect(inmate.stderr)];

  let hasStarted = false;
  child.stdio[3]?.on("error", () => {});
  child.stdio[3]?.once("data", () => {
    hasStarted = true;
    watch(inmate, folders, limits, over.signal).then(stop.resolve, (error: unknown) => {
      const patience = setTimeout(EXIT_PATIENCE_MS, undefined, { signal: over.signal });
      patience.then(() => stop.reject(error), onAbort);
    });
  });
  child.once("exit", onAbort).once("error", stop.reject);
  const closed = Promise.allSettled(
    [child, inmate.stdout, inmate.stderr].map((part) => once(part, "close")),
  );

  let stoppedBy: Limit | undefined;
  try {
    stoppedBy = await stop.promise;
  } finally {
    signal.removeEventListener("abort", onAbort);
    over.abort();
    await inmate.end();
    await closed;
  }
  // One that ended before the first look may have had its writes refused.
  const wasFull = stoppedBy === "disk" || folders.some(isDiskLow);
  const files = await tidyAfter(cell, limits.diskBytes, sinceMs, wasFull);
  signal.throwIfAborted();
  const errors = Buffer.concat(stderr).toString();
  if (!hasStarted) throw new Error(`The jail did not start: ${errors.trim()}`);
  return {
    ...files,
    exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"],
    stdout: Buffer.concat(stdout).toString(),
    stderr: errors,
    stoppedBy: files.emptied ? "disk" : room < 0 ? "output" : stoppedBy,
  };
}
