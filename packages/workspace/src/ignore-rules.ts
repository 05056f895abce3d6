import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { readTextFile } from "@skapi/host/files";
import { MIB } from "@skapi/protocol/units";
import ignore, { type Ignore } from "ignore";

export const IGNORE_FILE = ".skapiignore";

interface Level {
  dir: string;
  rules: Ignore;
}

/** The `.skapiignore` files from a folder down. As in git, the deepest that speaks decides. */
export class IgnoreRules {
  readonly #top: string;
  readonly #levels = new Map<string, Level[]>();

  constructor(top: string) {
    this.#top = top;
  }

  /** For an absolute path, which for a folder ends in a slash. `wanted` is by a `!` rule. */
  verdict(path: string): "ignored" | "wanted" | undefined {
    for (const { dir, rules } of this.#levelsOf(dirname(path))) {
      const { ignored, unignored } = rules.test(path.slice(dir.length).replace(/^\//, ""));
      if (ignored || unignored) return ignored ? "ignored" : "wanted";
    }
    return undefined;
  }

  #levelsOf(dir: string): Level[] {
    let levels = this.#levels.get(dir);
    if (levels === undefined) {
      levels = dir.length > this.#top.length ? this.#levelsOf(dirname(dir)) : [];
      const file = `${dir}/${IGNORE_FILE}`;
      if (existsSync(file)) {
        const rules = ignore({ allowRelativePaths: true }).add(readTextFile(file, MIB));
        levels = [{ dir, rules }, ...levels];
      }
      this.#levels.set(dir, levels);
    }
    return levels;
  }
}
