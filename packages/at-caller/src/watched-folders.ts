import { type FSWatcher, watch } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { MINUTE } from "@skapi/protocol/units";
import { type Screened, screen } from "./hidden.ts";
import type { CommandPlan } from "./command-plan.ts";

/** The user's editor needs the kernel's watches too. */
const MOST_WATCHES = 12_000;

const screenedAhead = new WeakMap<CommandPlan, WatchedFolders>();

/** Screens a plan's folders, and again only once something in them has changed. */
export class WatchedFolders {
  readonly #plan: CommandPlan;
  #watchers: FSWatcher[] = [];
  #isCurrent = false;
  #screened: Screened | undefined;

  private constructor(plan: CommandPlan) {
    this.#plan = plan;
  }

  /** Throws if they hold too much to hide. The job takes over the result, unless it never starts. */
  static async screenAhead(plan: CommandPlan): Promise<void> {
    const folders = new WatchedFolders(plan);
    screenedAhead.set(plan, folders);
    await folders.look().finally(() => {
      setTimeout(() => screenedAhead.get(plan)?.close(), MINUTE).unref();
    });
  }

  /** For one job, which closes them. */
  static take(plan: CommandPlan): WatchedFolders {
    const folders = screenedAhead.get(plan) ?? new WatchedFolders(plan);
    screenedAhead.delete(plan);
    return folders;
  }

  /** The same object, for as long as it holds. */
  async look(): Promise<Screened> {
    // Two turns of the event loop have one whole look at the kernel's events between them.
    await setImmediate();
    await setImmediate();
    if (this.#isCurrent && this.#screened !== undefined) return this.#screened;
    this.close();
    [this.#isCurrent, this.#screened] = [true, undefined];
    return (this.#screened = await screen(this.#plan, (path) => this.#watch(path)));
  }

  close(): void {
    this.#isCurrent = false;
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }

  /** What cannot be watched is screened anew each time. */
  #watch(path: string): void {
    if (!this.#isCurrent) return;
    const lapse = (): void => this.close();
    try {
      const watcher = watch(path, { persistent: false }, lapse).on("error", lapse);
      if (this.#watchers.push(watcher) > MOST_WATCHES) lapse();
    } catch {
      lapse();
    }
  }
}
