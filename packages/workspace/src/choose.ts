// Which of the caller's files are sent.

import { existsSync, lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { errnoOf } from "@skapi/host/files";
import { isWithin } from "@skapi/host/paths";
import type { LeftOut } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { formatSize } from "@skapi/protocol/units";
import { WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import { isExecutable, isSettled, stampOf } from "./content.ts";
import { askGit, repositoryOf } from "./git.ts";
import { IGNORE_FILE, IgnoreRules } from "./ignore-rules.ts";
import { excessOf } from "./manifest.ts";
import { pace } from "./pace.ts";
import { pathProblem, PathSet } from "./paths.ts";
import { locate, nameIn, type Whereabouts, unreadable } from "./whereabouts.ts";
import { hasSecretName } from "./secrets.ts";

export const STAGING_PREFIX = ".skapi-apply-";
export const SECRET = "it is likely a secret";
/** Enough to say which folders are largest, and soon enough to refuse a whole disk quickly. */
const MAX_COUNTED = 2 * WORKSPACE_LIMITS.files;
const LARGEST_NAMED = 5;

export interface Chosen {
  /** Where it is read from. For a link, that is its target. */
  source: string;
  size: number;
  /** Undefined if it was written too lately for its stamp to be relied on. */
  stamp: string | undefined;
  executable: boolean;
  /** A `!` rule in `.skapiignore` asks for it, whatever it holds. */
  wanted: boolean;
}

export interface Choice {
  files: Map<string, Chosen>;
  leftOut: LeftOut[];
}

/** Refuses files past a limit, and says where most of them are. */
export function checkLimits(what: string, files: ReadonlyMap<string, { size: number }>): void {
  const bytes = files.values().reduce((sum, { size }) => sum + size, 0);
  const excess = excessOf({ files: files.size, bytes });
  if (excess === undefined) return;

  const tops = new Map<string, { files: number; bytes: number }>();
  for (const [path, { size }] of files) {
    const top = path.slice(0, path.indexOf("/") + 1) || path;
    const sum = tops.get(top) ?? { files: 0, bytes: 0 };
    tops.set(top, { files: sum.files + 1, bytes: sum.bytes + size });
  }
  const by = files.size > WORKSPACE_LIMITS.files ? "files" : "bytes";
  const largest = [...tops]
    .sort(([, a], [, b]) => b[by] - a[by])
    .slice(0, LARGEST_NAMED)
    .map(([top, sum]) => {
      const count = top.endsWith("/") ? ` in ${sum.files.toLocaleString("en")} files` : "";
      return `  ${top}  ${formatSize(sum.bytes)}${count}\n`;
    });
  throw new SkapiError(
    "TOO_LARGE",
    `${what} has ${excess}, which is the limit. Nothing was sent. The largest parts are:\n` +
      `${largest.join("")}Name what the skill does not need in ${IGNORE_FILE}, which reads like .gitignore.`,
  );
}

/** Undefined if it is gone. */
function attempt<Value>(path: string, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(errnoOf(error) ?? "")) return undefined;
    throw unreadable(path, error);
  }
}

/** Walks the files and folders that were named. */
class Chooser {
  readonly files = new Map<string, Chosen>();
  readonly leftOut: LeftOut[] = [];
  readonly #home: string;
  readonly #paths = new PathSet();
  readonly #links = new Map<string, string>();
  readonly #realFolders = new Map<string, boolean>();
  #rules = new IgnoreRules("/");

  constructor(home: string) {
    this.#home = home;
  }

  async addNamed(place: Whereabouts, named: string): Promise<void> {
    const stats = statSync(named);
    const dir = stats.isDirectory() ? named : dirname(named);
    const top = repositoryOf(dir);
    const root = isWithin(place.root, named) ? place.root : dir;
    this.#rules = new IgnoreRules(top !== undefined && top.length < root.length ? top : root);
    const path = nameIn(place, named);
    const refuse = (reason: string): never => {
      throw new SkapiError("BAD_FILE", `${named} cannot be sent: ${reason}.`);
    };
    if (isWithin(this.#home, named)) refuse("it is in skapi's own home");
    if (named.split("/").includes(".git")) refuse("it is in .git");
    if (stats.isDirectory()) return this.#addFolder(named, path && `${path}/`, top !== undefined);

    if (this.#rules.verdict(named) === "ignored") refuse(`${IGNORE_FILE} names it`);
    const reason = this.#addFile(named, path, stats);
    if (reason === SECRET) refuse(`${SECRET}. If not, add !${basename(named)} to ${IGNORE_FILE}`);
    if (reason !== undefined) refuse(reason);
  }

  /** A link to a file that is sent anyway is sent as a copy of it. */
  addLinks(): void {
    if (this.#links.size === 0) return;
    const bySource = new Map(this.files.values().map((chosen) => [chosen.source, chosen]));
    for (const [path, link] of this.#links) {
      const target = existsSync(link) ? bySource.get(realpathSync(link)) : undefined;
      const reason = target
        ? this.#paths.add(path)
        : "it is a link, and not to a file that is sent";
      if (reason !== undefined) this.leftOut.push({ path, reason });
      else if (target !== undefined) this.files.set(path, target);
    }
  }

  async #addFolder(dir: string, prefix: string, inGit: boolean): Promise<void> {
    const byGit = inGit || existsSync(`${dir}/.git`);
    const names = byGit
      ? await askGit(dir, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
      : (attempt(dir, () => readdirSync(dir)) ?? []).filter((name) => name !== "node_modules");
    for (const listed of new Set(names.sort())) {
      if (this.files.size > MAX_COUNTED) return;
      const name = listed.replace(/\/$/, "");
      const full = `${dir === "/" ? "" : dir}/${name}`;
      if (name !== "." && !name.includes(STAGING_PREFIX)) await this.#add(full, prefix + name);
      await pace();
    }
  }

  async #add(full: string, path: string): Promise<void> {
    const leave = (reason: string, what = path): void =>
      void this.leftOut.push({ path: what, reason });
    if (isWithin(this.#home, full)) {
      const home = `${path.slice(0, path.length - (full.length - this.#home.length))}/`;
      if (this.leftOut.at(-1)?.path !== home) leave("it is skapi's own home", home);
      return;
    }
    if (this.#rules.verdict(full) === "ignored") return;
    const stats = attempt(full, () => lstatSync(full));
    // Git lists a file that was deleted. Node cannot open one whose name is not UTF-8.
    if (stats === undefined)
      return path.includes("\ufffd") ? leave("its name is not UTF-8") : undefined;
    if (!this.#isReal(dirname(full))) return leave("it is behind a link");

    if (stats.isSymbolicLink()) return void this.#links.set(path, full);
    if (!stats.isDirectory()) {
      const reason = this.#addFile(full, path, stats);
      return reason === undefined ? undefined : leave(reason);
    }
    if (this.#rules.verdict(`${full}/`) === "ignored") return;
    const problem = pathProblem(path);
    if (problem !== undefined) return leave(problem, `${path}/`);
    const inGit = repositoryOf(full) !== undefined;
    return this.#addFolder(full, `${path}/`, inGit);
  }

  /** Why it is left out, if it is. */
  #addFile(source: string, path: string, stats: Stats): string | undefined {
    if (this.files.get(path)?.source === source) return undefined;
    if (!stats.isFile()) return "it is not a plain file";
    const wanted = this.#rules.verdict(source) === "wanted";
    if (!wanted && hasSecretName(source)) return SECRET;
    const problem = this.#paths.add(path);
    if (problem !== undefined) return problem;
    const stamp = isSettled(stats) ? stampOf(stats) : undefined;
    this.files.set(path, {
      source,
      size: stats.size,
      stamp,
      executable: isExecutable(stats),
      wanted,
    });
    return undefined;
  }

  /** Git still lists the files of a folder that a link has replaced. */
  #isReal(dir: string): boolean {
    const real = this.#realFolders.get(dir) ?? realpathSync.native(dir) === dir;
    this.#realFolders.set(dir, real);
    return real;
  }
}

/** `home` is the real path of skapi's own folder. */
export async function chooseFiles(
  place: Whereabouts,
  named: string[],
  home: string,
): Promise<Choice> {
  const chooser = new Chooser(home);
  for (const one of named) await chooser.addNamed(place, one);
  chooser.addLinks();
  const { files, leftOut } = chooser;
  checkLimits("The workspace", files);
  for (const [path, { source }] of place.outside.length > 0 ? files : []) {
    if (isWithin(place.root, source) && !isWithin(place.root, locate(place, path)))
      throw new SkapiError("BAD_FILE", `${source} and ${locate(place, path)} would have one name.`);
  }
  return { files, leftOut };
}
