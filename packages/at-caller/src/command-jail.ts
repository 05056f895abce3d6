// One job's commands. Each run gets a fresh copy of the files, in a jail that was stood up while
// the owner's model was thinking.

import { mkdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { isWithin } from "@skapi/host/paths";
import type { Cell, JailLimits, Nested } from "@skapi/jail/jail";
import { runWatched, type WatchedEnding } from "@skapi/jail/run";
import { removeTree } from "@skapi/jail/tidy";
import type { Limit } from "@skapi/jail/watchdog";
import { SkapiError } from "@skapi/protocol/errors";
import type { Blobs } from "@skapi/workspace/blobs";
import type { Stamps } from "@skapi/workspace/content";
import { layOut, removeFolder, type Survey, survey } from "@skapi/workspace/folder";
import { type Manifest, NO_FILES } from "@skapi/workspace/manifest";
import type { CommandPlan } from "./command-plan.ts";
import { NODE_MODULES } from "./dependencies.ts";
import type { Screened } from "./hidden.ts";
import { WatchedFolders } from "./watched-folders.ts";
import { standIn } from "./node-modules.ts";
import { outputForOwner } from "./output.ts";
import { callersJail } from "./plan.ts";
import { CACHE } from "./toolchains.ts";

/** Long enough for a run's answer to have left. */
const PREPARE_AFTER_MS = 100;
const MOST_TRIES = 3;

export interface RunOutcome {
  exitCode: number;
  stoppedBy: Limit | undefined;
  /** For the owner. */
  output: string;
  /** All that it printed. */
  log: string;
}

/** A jail that waits for its command. */
interface Standing {
  screened: Screened;
  begin(words: readonly string[]): void;
  stop: AbortController;
  ending: Promise<WatchedEnding>;
  hasEnded: boolean;
}

export class CommandJail implements AsyncDisposable {
  readonly #plan: CommandPlan;
  readonly #dir: string;
  readonly #limits: JailLimits;
  readonly #folders: WatchedFolders;
  readonly #stamps: Stamps = new Map();
  /** The places in the copy that mounts and links take. */
  readonly #taken: string[];
  #laid: Manifest = NO_FILES;
  #standing: Standing | undefined;
  #timer: NodeJS.Timeout | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(plan: CommandPlan, dir: string, limits: JailLimits) {
    this.#plan = plan;
    this.#dir = dir;
    this.#limits = limits;
    this.#folders = new WatchedFolders(plan);
    this.#taken = [...plan.shown.map(({ path }) => path), ...plan.symlinks.map(({ at }) => at)]
      .filter((path) => isWithin(plan.root, path))
      .map((path) => relative(plan.root, path));
  }

  get #copy(): string {
    return join(this.#dir, "copy");
  }

  /** If this fails, the next run tries again and says why. */
  prepare(files: Manifest, blobs: Blobs): void {
    this.#inTurn(async () => {
      if (this.#standing === undefined) await this.#stand(this.#fitting(files), blobs);
    }).catch(() => {});
  }

  /** `files` are those that were sent, with the changes so far. */
  run(
    words: readonly string[],
    files: Manifest,
    blobs: Blobs,
    { signal, mostBytes }: { signal: AbortSignal; mostBytes: number },
  ): Promise<RunOutcome> {
    return this.#inTurn(async () => {
      if (words.length === 0 || words.some((word) => word.includes("\0")))
        throw new SkapiError("USAGE", "A command needs words, and none can hold a NUL character.");
      clearTimeout(this.#timer);
      const { exitCode, stoppedBy, stdout } = await this.#runUnseen(words, files, blobs, signal);
      if (stoppedBy === "disk") await this.#clear();
      this.#timer = setTimeout(() => this.prepare(files, blobs), PREPARE_AFTER_MS).unref();
      return { exitCode, stoppedBy, output: outputForOwner(stdout, mostBytes), log: stdout };
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#standing?.stop.abort();
    await this.#queue;
    clearTimeout(this.#timer);
    this.#folders.close();
    await this.#clear();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.#queue.then(() => {
      this.#checkOpen();
      return work();
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new SkapiError("CANCELLED", "The job has ended.");
  }

  /** If a secret came into its folders while it ran, what it printed is dropped, and it runs again. */
  async #runUnseen(
    words: readonly string[],
    files: Manifest,
    blobs: Blobs,
    signal: AbortSignal,
  ): Promise<WatchedEnding> {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const standing = await this.#readyFor(this.#fitting(files), blobs);
      signal.throwIfAborted();
      this.#checkOpen();
      const stop = (): void => standing.stop.abort();
      signal.addEventListener("abort", stop);
      standing.begin(words);
      const ending = await standing.ending.finally(() => {
        signal.removeEventListener("abort", stop);
        this.#standing = undefined;
      });
      signal.throwIfAborted();
      this.#checkOpen();
      const covered = new Set(standing.screened.hidden.map(({ path }) => path));
      const { hidden } = await this.#folders.look();
      if (hidden.every(({ path }) => covered.has(path))) return ending;
    }
    throw new SkapiError("BAD_FILE", "The command's folders keep changing while it runs.");
  }

  /** A skill's change cannot take the place of what is shown. */
  #fitting(files: Manifest): Manifest {
    const tops = new Set(this.#taken.map((path) => path.split("/", 1)[0]));
    const collides = (path: string): boolean =>
      tops.has(path.split("/", 1)[0]) &&
      this.#taken.some((taken) => isWithin(taken, path) || isWithin(path, taken));
    return files.keys().some(collides)
      ? new Map(files.entries().filter(([path]) => !collides(path)))
      : files;
  }

  async #readyFor(files: Manifest, blobs: Blobs): Promise<Standing> {
    const standing = this.#standing;
    // A deletion may take away a folder that a mount stands in.
    const isUsable =
      standing?.screened === (await this.#folders.look()) &&
      !standing.hasEnded &&
      this.#laid.keys().every((path) => files.has(path));
    if (!isUsable) return this.#stand(files, blobs);
    try {
      await layOut(this.#copy, { files: this.#laid, strays: [] }, files, blobs, this.#stamps);
    } catch (error) {
      await this.#dismiss();
      throw error;
    }
    this.#laid = files;
    return standing;
  }

  async #stand(files: Manifest, blobs: Blobs): Promise<Standing> {
    await this.#dismiss();
    const [jail, screened] = [await callersJail(), await this.#folders.look()];
    await layOut(this.#copy, await this.#leftovers(), files, blobs, this.#stamps);
    this.#laid = files;
    const [stop, words] = [new AbortController(), Promise.withResolvers<readonly string[]>()];
    const watching = { limits: this.#limits, signal: stop.signal, words: words.promise };
    const ending = runWatched(jail, this.#cell(screened), watching);
    const standing = { screened, begin: words.resolve, stop, ending, hasEnded: false };
    void Promise.allSettled([ending]).then(() => (standing.hasEnded = true));
    return (this.#standing = standing);
  }

  /** What the last run left in the copy. If that cannot be listed, the copy starts again. */
  async #leftovers(): Promise<Survey> {
    try {
      const { files, strays } = await survey(this.#copy, this.#laid, this.#stamps);
      for (const stray of strays) await removeFolder(stray);
      return { files, strays: [] };
    } catch {
      await removeTree(this.#copy);
      this.#stamps.clear();
      return { files: NO_FILES, strays: [] };
    }
  }

  #cell({ hidden }: Screened): Cell {
    const { root, userHome, env, shown, concealed, symlinks } = this.#plan;
    const covered = new Set(hidden.map(({ path }) => path));
    const seen = shown.filter(({ path }) => !covered.has(path));
    const nested = seen
      .filter(({ path }) => isWithin(root, path))
      .flatMap(({ path }): Nested[] =>
        basename(path) === NODE_MODULES
          ? standIn(path, join(this.#copy, relative(root, path)), covered)
          : [{ source: path, at: path }],
      );
    const cache = { source: join(this.#dir, "cache"), at: CACHE };
    mkdirSync(cache.source, { recursive: true, mode: 0o700 });
    const hasOwnPlace = userHome !== "/" && !isWithin(root, userHome);
    return {
      argv: [],
      env,
      workspace: { source: this.#copy, at: root },
      installations: seen.map(({ path }) => path).filter((path) => !isWithin(root, path)),
      concealed: [...concealed, ...covered],
      readable: [],
      project: { home: hasOwnPlace ? userHome : undefined, cache, nested, symlinks },
    };
  }

  async #dismiss(): Promise<void> {
    const standing = this.#standing;
    this.#standing = undefined;
    standing?.stop.abort();
    await standing?.ending.catch(() => {});
  }

  async #clear(): Promise<void> {
    await this.#dismiss();
    await removeTree(this.#dir);
  }
}
