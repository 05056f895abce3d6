import { once } from "node:events";
import { constants } from "node:os";
import type { Duplex, Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { SECOND } from "@skapi/protocol/units";
import type { Cell, Jail, JailLimits } from "./jail.ts";
import { keptFolders, type LeftBehind, putLinksBack, tidyAfter } from "./kept-folders.ts";
import { isDiskLow, type Limit, watch } from "./watchdog.ts";

export interface WatchedEnding {
  /** As a shell gives it: 128 and the signal's number, for a program that was killed. */
  exitCode: number;
  stdout: string;
  stderr: string;
  /** The limit at which it was stopped. */
  stoppedBy: Limit | undefined;
}

export type CommandEnding = WatchedEnding & LeftBehind;

interface Watching {
  limits: JailLimits;
  signal: AbortSignal;
  /** For a cell with no `argv`. Its time starts when they come, and its errors join its output. */
  words?: Promise<readonly string[]>;
}

export interface RunOptions extends Omit<Watching, "words"> {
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

/**
 * Runs a program to its end, to a limit or to the signal. When this settles, none of its processes
 * is left, and its folders are as it left them.
 */
export async function runWatched(
  jail: Jail,
  cell: Cell,
  { limits, signal, words }: Watching,
): Promise<WatchedEnding> {
  signal.throwIfAborted();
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
  const gate = child.stdio[3] as Duplex | undefined;
  const begin = async (): Promise<Limit> => {
    if (words !== undefined) gate?.end((await words).map((word) => `${word}\0`).join(""));
    over.signal.throwIfAborted();
    return watch(inmate, keptFolders(cell), limits, over.signal);
  };
  gate?.on("error", () => {});
  gate?.once("data", () => {
    hasStarted = true;
    begin().then(stop.resolve, (error: unknown) => {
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
  const errors = Buffer.concat(stderr).toString();
  if (!hasStarted && !signal.aborted) throw new Error(`The jail did not start: ${errors.trim()}`);
  return {
    exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"],
    stdout: Buffer.concat(stdout).toString(),
    stderr: errors,
    stoppedBy: room < 0 ? "output" : stoppedBy,
  };
}

/** As `runWatched`, and then leaves only plain files in its folders. */
export async function runJailed(
  jail: Jail,
  cell: Cell,
  options: RunOptions,
): Promise<CommandEnding> {
  const { limits, signal, sinceMs = Date.now() - CLOCK_LAG_MS } = options;
  if (cell.sealed === undefined) await putLinksBack(cell);
  let ending: WatchedEnding | undefined;
  let files: LeftBehind;
  try {
    ending = await runWatched(jail, cell, { limits, signal });
  } finally {
    // One that ended before the first look may have had its writes refused.
    const wasFull = ending?.stoppedBy === "disk" || keptFolders(cell).some(isDiskLow);
    files = await tidyAfter(cell, limits.diskBytes, sinceMs, wasFull);
  }
  signal.throwIfAborted();
  return { ...files, ...ending, stoppedBy: files.emptied ? "disk" : ending.stoppedBy };
}
