import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { readTextFile } from "@skapi/host/files";
import { isWithin } from "@skapi/host/paths";
import { SkapiError } from "@skapi/protocol/errors";
import { MIB } from "@skapi/protocol/units";
import ignore, { type Ignore } from "ignore";
import { asTyped, doubtOf, ruleLines } from "./ignore-lines.ts";

export const IGNORE_FILE = ".skapiignore";

/** `wanted` sends a file even if it holds a secret. `kept` only undoes another rule. */
type Verdict = "ignored" | "kept" | "wanted" | undefined;

/** Judges a path that is relative to its own folder. */
type Level = (path: string) => Verdict;

function rulesOf(lines: string[]): Ignore {
  return ignore({ allowRelativePaths: true }).add(lines);
}

function skapiLevel(dir: string): Level | undefined {
  const file = `${dir}/${IGNORE_FILE}`;
  if (existsSync(`${file}.txt`))
    throw new SkapiError("BAD_FILE", `${file}.txt keeps nothing back. Rename it ${IGNORE_FILE}.`);
  if (!existsSync(file)) return undefined;
  const lines = ruleLines(readTextFile(file, MIB));
  for (const [at, line] of lines.entries()) {
    const doubt = doubtOf(line, dir);
    if (doubt !== undefined)
      throw new SkapiError("BAD_FILE", `${file}, line ${at + 1}: ${doubt}. Nothing was sent.`);
  }
  return levelOf(lines);
}

function levelOf(written: string[]): Level {
  const lines = written.flatMap((line) => {
    // To git `[id]` is one of two letters, and to many a web project it is a folder.
    const literal = line.replaceAll(/(?<!\\)[[\]]/g, "\\$&");
    return literal === line ? line : [line, literal];
  });
  const all = rulesOf(lines);
  const naming = rulesOf(lines.filter((line) => /^!(?:[^*?\\]|\\.)*[^/*?]$/.test(line)));
  return (path) => {
    const { ignored, unignored } = all.test(path);
    if (!unignored) return ignored ? "ignored" : undefined;
    // A rule such as `!*.ts` says which files to send, and nothing of their secrets.
    return naming.test(path).unignored ? "wanted" : "kept";
  };
}

/** For a folder that is in no repository, where git will not say. */
function gitLevel(dir: string): Level | undefined {
  const file = `${dir}/.gitignore`;
  if (!existsSync(file)) return undefined;
  const rules = rulesOf(ruleLines(readFileSync(file, "utf8")));
  return (path) => {
    const { ignored, unignored } = rules.test(path);
    return ignored ? "ignored" : unignored ? "kept" : undefined;
  };
}

/** The rules in a folder and in all above it. As in git, the deepest that speaks decides. */
export class IgnoreRules {
  readonly #read: (dir: string) => Level | undefined;
  readonly #levels = new Map<string, { dir: string; level: Level }[]>();

  private constructor(read: (dir: string) => Level | undefined) {
    this.#read = read;
  }

  /** A file above `top` may be someone else's, so it can only keep more back. */
  static ofSkapi(top: string): IgnoreRules {
    return new IgnoreRules((dir) => {
      const level = skapiLevel(dir);
      if (level === undefined || isWithin(top, dir)) return level;
      return (path) => (level(path) === "ignored" ? "ignored" : undefined);
    });
  }

  /** From the texts of the files, by their folders. */
  static ofTexts(texts: ReadonlyMap<string, string>): IgnoreRules {
    return new IgnoreRules((dir) =>
      texts.has(dir) ? levelOf(ruleLines(texts.get(dir)!)) : undefined,
    );
  }

  /** A folder that was named is sent although a file above it ignores it. */
  static ofGit(named: string): IgnoreRules {
    return new IgnoreRules((dir) => {
      const level = gitLevel(dir);
      const hidesAll = !isWithin(named, dir) && level?.(`${from(dir, named)}/`) === "ignored";
      return hidesAll ? undefined : level;
    });
  }

  /** For an absolute path, which for a folder ends in a slash. No rule above `top` is asked. */
  verdict(path: string, top = "/"): Verdict {
    for (const { dir, level } of this.#levelsOf(dirname(path))) {
      if (dir.length < top.length) break;
      const verdict = level(from(dir, path));
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  }

  #levelsOf(dir: string): { dir: string; level: Level }[] {
    let levels = this.#levels.get(dir);
    if (levels === undefined) {
      const [above, level] = [dir === "/" ? [] : this.#levelsOf(dirname(dir)), this.#read(dir)];
      levels = level ? [{ dir, level }, ...above] : above;
      this.#levels.set(dir, levels);
    }
    return levels;
  }
}

function from(dir: string, path: string): string {
  return asTyped(path.slice(dir.length).replace(/^\//, ""));
}
