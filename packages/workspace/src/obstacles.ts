import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Landing, linkAbove, look } from "./landing.ts";
import { type Entry, isSame } from "./manifest.ts";
import { foldersOf, foldPath } from "./paths.ts";

export const EDITED = "has changed since it was sent";

/** Says what stands in the way of a change, on the disk as it is. */
export class Obstacles {
  readonly #deleted: Set<string>;
  readonly #names = new Map<string, Map<string, string[]>>();

  constructor(landings: Landing[]) {
    this.#deleted = new Set(landings.filter(({ after }) => !after).map(({ target }) => target));
  }

  /** `now` is what the target holds, if it is a file. */
  to({ path, root, target, before, after }: Landing, now: Entry | undefined): string | undefined {
    const link = linkAbove(root, path);
    if (link !== undefined) return `is behind the link ${link}`;
    for (const folder of foldersOf(path)) {
      const full = join(root, folder);
      if (!look(full)?.isDirectory() && this.#isTaken(full))
        return `needs a folder where ${folder} is`;
    }
    if (after && look(target)?.isSymbolicLink()) return "is a link";
    if (before === undefined) return this.#isTaken(target) ? "exists, and was not sent" : undefined;
    return isSame(now, before) ? undefined : EDITED;
  }

  /** Whether something has this name, in any letter case, and will still be there. */
  #isTaken(path: string): boolean {
    const dir = dirname(path);
    let names = this.#names.get(dir);
    if (names === undefined) {
      names = Map.groupBy(look(dir)?.isDirectory() ? readdirSync(dir) : [], foldPath);
      this.#names.set(dir, names);
    }
    const twins = names.get(foldPath(basename(path))) ?? [];
    return twins.some((name) => !this.#willGo(join(dir, name)));
  }

  #willGo(path: string): boolean {
    if (!look(path)?.isDirectory()) return this.#deleted.has(path);
    const names = readdirSync(path);
    return names.length > 0 && names.every((name) => this.#willGo(join(path, name)));
  }
}
