import { addAbortListener, once } from "node:events";
import { statSync } from "node:fs";
import { constants } from "node:os";
import type { Duplex, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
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
async function runWatched(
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
      const patience = sleep(EXIT_PATIENCE_MS, undefined, { signal: over.signal });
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
  /** Its own, since the time is known only with the words. */
  limits: JailLimits;
  begin(words: readonly string[]): void;
  stop: AbortController;
  ending: Promise<WatchedEnding>;
}

/** Runs a series of programs, each in a jail that was stood up while a model thought, if there is one. */
export class NextJail {
  #timer: NodeJS.Timeout | undefined;
  #waiting: Waiting | undefined;

  /** Calls `prepare` shortly, unless the next program comes first. */
  soon(prepare: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(prepare, STAND_AFTER_MS).unref();
  }

  /** The jail ends with the signal. If it fails, the next program starts its own, and says why. */
  stand(jail: Jail, cell: Cell, given: Watching): void {
    if (!jail.canWait || this.#waiting || standingJails >= MOST_STANDING) return;
    // The place of such a mount would be in the kept /tmp between programs.
    if (cell.tmp && cell.installations.some((one) => isWithin(TMP, one))) return;
    const [stop, limits] = [new AbortController(), { ...given.limits }];
    const signal = AbortSignal.any([given.signal, stop.signal]);
    const { promise: words, resolve: begin } = Promise.withResolvers<readonly string[]>();
    const making = makingOf(cell, limits);
    const ending = runWatched(jail, { ...cell, argv: [] }, { limits, signal, words });
    this.#waiting = { making, limits, begin, stop, ending };
    standingJails += 1;
    void Promise.race([words, Promise.allSettled([ending])]).then(() => {
      standingJails -= 1;
      if (this.#waiting?.ending === ending) this.#waiting = undefined;
    });
  }

  isReadyFor(cell: Cell, limits: JailLimits): boolean {
    return this.#waiting !== undefined && this.#waiting.making === makingOf(cell, limits);
  }

  /** As `runWatched`. */
  async run(jail: Jail, cell: Cell, { limits, signal }: Watching): Promise<WatchedEnding> {
    signal.throwIfAborted();
    const canBeSent = !cell.argv.some((word) => word.includes("\0"));
    const waiting = canBeSent && this.isReadyFor(cell, limits) ? this.#take() : undefined;
    if (waiting === undefined) {
      await this.dismiss();
      return runWatched(jail, cell, { limits, signal });
    }
    using _stopping = addAbortListener(signal, () => waiting.stop.abort());
    waiting.limits.timeMs = limits.timeMs;
    waiting.begin(cell.argv);
    return await waiting.ending;
  }

  /** Resolves once no jail stands. */
  async dismiss(): Promise<void> {
    const waiting = this.#take();
    waiting?.stop.abort();
    await waiting?.ending.catch(() => {});
  }

  #take(): Waiting | undefined {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    clearTimeout(this.#timer);
    return waiting;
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
  next?.soon(() => next.stand(jail, cell, watching));
  return { ...files, ...ending, stoppedBy: files.emptied ? "disk" : ending.stoppedBy };
}
