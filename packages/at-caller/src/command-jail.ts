// One job's commands. Each run gets a fresh copy of the files, in a jail that was stood up while
// the owner's model was thinking.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isWithin } from "@skapi/host/paths";
import type { Cell, JailLimits, Nested } from "@skapi/jail/jail";
import { NextJail, type WatchedEnding } from "@skapi/jail/run";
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

const MOST_TRIES = 3;
/** Maven does not start if it cannot read one of these, so a hidden one gets a blank in its place. */
const MAVENS_SETTINGS = /\/(?:\.m2|conf|maven)\/settings\.xml$/;

export interface RunOutcome {
  exitCode: number;
  stoppedBy: Limit | undefined;
  /** For the owner. */
  output: string;
  /** All that it printed. */
  log: string;
}

/** The copy is laid out for it, and a jail may stand for it. */
interface Ready {
  screened: Screened;
  cell: Cell;
}

export class CommandJail implements AsyncDisposable {
  readonly #plan: CommandPlan;
  readonly #dir: string;
  readonly #limits: JailLimits;
  readonly #folders: WatchedFolders;
  readonly #stamps: Stamps = new Map();
  readonly #next = new NextJail();
  readonly #closing = new AbortController();
  /** The places in the copy that mounts and links take. */
  readonly #taken: string[];
  /** Tools write into the nearest `node_modules`, which must not be the read-only one above. */
  readonly #needsNodeModules: boolean;
  #laid: Manifest = NO_FILES;
  #ready: Ready | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(plan: CommandPlan, dir: string, limits: JailLimits) {
    this.#plan = plan;
    this.#dir = dir;
    this.#limits = limits;
    this.#folders = WatchedFolders.take(plan);
    this.#taken = [...plan.shown.map(({ path }) => path), ...plan.symlinks.map(({ at }) => at)]
      .filter((path) => isWithin(plan.root, path))
      .map((path) => relative(plan.root, path));
    this.#needsNodeModules =
      !existsSync(join(plan.root, NODE_MODULES)) &&
      plan.shown.some(
        ({ path }) => basename(path) === NODE_MODULES && isWithin(dirname(path), plan.root),
      );
    if (this.#needsNodeModules) this.#taken.push(NODE_MODULES);
  }

  get #copy(): string {
    return join(this.#dir, "copy");
  }

  /** If this fails, the next run tries again and says why. */
  prepare(files: Manifest, blobs: Blobs): void {
    this.#inTurn(async () => {
      const { cell } = await this.#readyFor(this.#fit(files).fitting, blobs);
      const watching = { limits: this.#limits, signal: this.#closing.signal };
      this.#next.stand(await callersJail(), cell, watching);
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
      const { fitting, note } = this.#fit(files);
      const { exitCode, stoppedBy, stdout } = await this.#runUnseen(words, fitting, blobs, signal);
      if (stoppedBy === "disk") await this.#clear();
      this.#next.soon(() => this.prepare(files, blobs));
      const log = note + stdout;
      return { exitCode, stoppedBy, output: outputForOwner(log, mostBytes), log };
    });
  }

  async close(): Promise<void> {
    this.#closing.abort(new SkapiError("CANCELLED", "The job has ended."));
    await this.#queue;
    this.#folders.close();
    await this.#clear();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.#queue.then(() => {
      this.#closing.signal.throwIfAborted();
      return work();
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  /** If a secret came into its folders while it ran, what it printed is dropped, and it runs again. */
  async #runUnseen(
    argv: readonly string[],
    files: Manifest,
    blobs: Blobs,
    given: AbortSignal,
  ): Promise<WatchedEnding> {
    const signal = AbortSignal.any([given, this.#closing.signal]);
    const [jail, watching] = [await callersJail(), { limits: this.#limits, signal }];
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const { cell, screened } = await this.#readyFor(files, blobs);
      const ending = await this.#next.run(jail, { ...cell, argv }, watching);
      signal.throwIfAborted();
      const covered = new Set(screened.hidden.map(({ path }) => path));
      const { hidden } = await this.#folders.look();
      if (hidden.every(({ path }) => covered.has(path))) return ending;
    }
    throw new SkapiError("BAD_FILE", "The command's folders keep changing while it runs.");
  }

  /** A skill's change cannot take the place of what is shown. `note` tells it so. */
  #fit(files: Manifest): { fitting: Manifest; note: string } {
    const tops = new Set(this.#taken.map((path) => path.split("/", 1)[0]));
    const collides = (path: string): boolean =>
      tops.has(path.split("/", 1)[0]) &&
      this.#taken.some((taken) => isWithin(taken, path) || isWithin(path, taken));
    const [first, ...more] = files.keys().filter(collides);
    if (first === undefined) return { fitting: files, note: "" };
    const which = more.length > 0 ? `${first} and ${more.length} more` : first;
    return {
      fitting: new Map(files.entries().filter(([path]) => !collides(path))),
      note: `[Left out of this run, since the caller's own files are there: ${which}.]\n`,
    };
  }

  async #readyFor(files: Manifest, blobs: Blobs): Promise<Ready> {
    const [last, screened] = [this.#ready, await this.#folders.look()];
    this.#ready = undefined;
    // A deletion may take away a folder that a mount stands in.
    const isUsable =
      last?.screened === screened &&
      this.#next.isReadyFor(last.cell, this.#limits) &&
      this.#laid.keys().every((path) => files.has(path));
    if (!isUsable) await this.#next.dismiss();
    const from = isUsable ? { files: this.#laid, strays: [] } : await this.#leftovers();
    await layOut(this.#copy, from, files, blobs, this.#stamps);
    this.#laid = files;
    return (this.#ready = isUsable ? last : { screened, cell: this.#cell(screened) });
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
    if (this.#needsNodeModules) mkdirSync(join(this.#copy, NODE_MODULES), { recursive: true });
    const cache = { source: join(this.#dir, "cache"), at: CACHE };
    mkdirSync(cache.source, { recursive: true, mode: 0o700 });
    const blank = join(this.#dir, "settings.xml");
    const blanked = [...covered].filter((one) => MAVENS_SETTINGS.test(one) && !isWithin(root, one));
    if (blanked.length > 0) writeFileSync(blank, "<settings/>\n");
    const hasOwnPlace = userHome !== "/" && !isWithin(root, userHome);
    return {
      argv: [],
      env,
      workspace: { source: this.#copy, at: root },
      installations: seen.map(({ path }) => path).filter((path) => !isWithin(root, path)),
      concealed: [...concealed, ...covered],
      readable: blanked.map((at) => ({ source: blank, at })),
      project: { home: hasOwnPlace ? userHome : undefined, cache, nested, symlinks },
    };
  }

  async #clear(): Promise<void> {
    await this.#next.dismiss();
    await removeTree(this.#dir);
  }
}
