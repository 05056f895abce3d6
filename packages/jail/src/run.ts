import { once } from "node:events";
import { statSync } from "node:fs";
import { constants } from "node:os";
import type { Duplex, Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { nextFileTime } from "@skapi/host/file-clock";
import { isWithin } from "@skapi/host/paths";
import { unlessThrown } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import { type Cell, type Jail, type JailLimits, TMP } from "./jail.ts";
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
  /** For a cell with no `argv`. Its time starts when they come. */
  words?: Promise<readonly string[]>;
}

export interface RunOptions extends Omit<Watching, "words"> {
  /** For one of a series of programs. */
  next?: NextJail | undefined;
}

/** A jail that is ending can no longer be looked at, and its exit follows shortly. */
const EXIT_PATIENCE_MS = 2 * SECOND;
/** Long enough for a program's outcome to have been stored and passed on. */
const STAND_AFTER_MS = 100;
/** Each takes three processes, and a machine may have hundreds of jobs that wait on their models. */
const MOST_STANDING = 16;

let standingJails = 0;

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

/** All that a jail is made from, so that one which has stood is used only if a new one would be the same. */
function makingOf(cell: Cell, limits: JailLimits): string {
  const sources = cell.readable.map(({ source }) => source);
  const paths = [...keptFolders(cell), ...sources, ...cell.installations, ...cell.concealed];
  const inodes = paths
    .map((path) => unlessThrown(() => statSync(path)))
    .map((stats) => [stats?.ino, stats?.birthtimeMs]);
  return JSON.stringify([{ ...cell, argv: [], links: [] }, { ...limits, timeMs: 0 }, inodes]);
}

interface Waiting {
  making: string;
  begin(words: readonly string[], timeMs: number): Promise<WatchedEnding>;
}

/** Stands a jail up between two programs, while a model thinks. It ends with their signal. */
export class NextJail {
  #stop = new AbortController();
  #waiting: Waiting | undefined;

  run(jail: Jail, cell: Cell, { limits, signal }: Watching): Promise<WatchedEnding> {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    const canBeSent = !cell.argv.some((word) => word.includes("\0"));
    if (canBeSent && waiting?.making === makingOf(cell, limits))
      return waiting.begin(cell.argv, limits.timeMs);
    this.#stop.abort();
    return runWatched(jail, cell, { limits, signal });
  }

  /** Once the last program's folders are tidy. */
  prepare(jail: Jail, cell: Cell, { limits, signal }: Watching): void {
    // The place of such a mount would be in the kept /tmp between programs.
    if (!jail.canWait || cell.installations.some((one) => isWithin(TMP, one))) return;
    this.#stop = new AbortController();
    const either = AbortSignal.any([signal, this.#stop.signal]);
    // If it fails, the next program starts its own, and says why.
    setTimeout(STAND_AFTER_MS, undefined, { signal: either })
      .then(() => this.#stand(jail, cell, { limits: { ...limits }, signal: either }))
      .catch(() => {});
  }

  async #stand(jail: Jail, cell: Cell, { limits, signal }: Watching): Promise<void> {
    if (standingJails >= MOST_STANDING) return;
    const [making, words] = [makingOf(cell, limits), Promise.withResolvers<readonly string[]>()];
    const ending = runWatched(
      jail,
      { ...cell, argv: [] },
      { limits, signal, words: words.promise },
    );
    const begin: Waiting["begin"] = (argv, timeMs) => {
      limits.timeMs = timeMs;
      words.resolve(argv);
      return ending;
    };
    this.#waiting = { making, begin };
    standingJails += 1;
    await Promise.race([words.promise, ending]).finally(() => {
      standingJails -= 1;
      if (this.#waiting?.begin === begin) this.#waiting = undefined;
    });
  }
}

/** As `runWatched`, and then leaves only plain files in its folders. */
export async function runJailed(
  jail: Jail,
  cell: Cell,
  { next, ...watching }: RunOptions,
): Promise<CommandEnding> {
  const { limits, signal } = watching;
  if (cell.sealed === undefined) await putLinksBack(cell);
  let ending: WatchedEnding | undefined;
  let files: LeftBehind;
  const sinceMs = Math.min(...(await Promise.all(keptFolders(cell).map(nextFileTime))));
  try {
    ending = await (next?.run(jail, cell, watching) ?? runWatched(jail, cell, watching));
  } finally {
    // One that ended before the first look may have had its writes refused.
    const wasFull = ending?.stoppedBy === "disk" || keptFolders(cell).some(isDiskLow);
    files = await tidyAfter(cell, limits.diskBytes, sinceMs, wasFull);
  }
  signal.throwIfAborted();
  next?.prepare(jail, cell, watching);
  return { ...files, ...ending, stoppedBy: files.emptied ? "disk" : ending.stoppedBy };
}
