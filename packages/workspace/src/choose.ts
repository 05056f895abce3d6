// Which of the caller's files are sent.

import {
  type Dirent,
  existsSync,
  lstatSync,
  readdirSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { unlessErrno } from "@skapi/host/files";
import { isWithin } from "@skapi/host/paths";
import type { LeftOut } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import { isExecutable, stampOf } from "./content.ts";
import { askGit, repositoryOf } from "./git.ts";
import { BY_NAME, type HeldBack, reasonOf } from "./held-back.ts";
import { IGNORE_FILE, IgnoreRules } from "./ignore-rules.ts";
import { checkLimits } from "./limits.ts";
import { pace } from "@skapi/host/pace";
import { pathProblem, PathSet } from "./paths.ts";
import { locate, nameIn, type Whereabouts, unreadable } from "./whereabouts.ts";
import { hasSecretName } from "./secrets/names.ts";

export const STAGING_PREFIX = ".skapi-apply-";
const NAMED_IN_RULES = `a ${IGNORE_FILE} names it`;
/** Enough to say which folders are largest, and soon enough to refuse a whole disk quickly. */
const MAX_COUNTED = 2 * WORKSPACE_LIMITS.files;

export interface Chosen {
  /** Where it is read from. For a link, that is its target. */
  source: string;
  size: number;
  stamp: string;
  executable: boolean;
  /** A `!` rule in `.skapiignore` asks for it, whatever it holds. */
  wanted: boolean;
}

export interface Choice {
  files: Map<string, Chosen>;
  leftOut: LeftOut[];
  /** For their names. What a file holds is looked at when it is read. */
  heldBack: HeldBack[];
  /** Every link that was met, by its full path. */
  links: string[];
}

export function unsendable(file: string, reason: string): SkapiError {
  return new SkapiError("BAD_FILE", `${file} cannot be sent: ${reason}.`);
}

function unlessGone<Value>(path: string, read: () => Value): Value | undefined {
  try {
    return unlessErrno(["ENOENT", "ENOTDIR"], read);
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Walks the files and folders that were named. */
class Chooser {
  readonly files = new Map<string, Chosen>();
  readonly leftOut: LeftOut[] = [];
  readonly heldBack: HeldBack[] = [];
  readonly links = new Map<string, string>();
  readonly #home: string;
  readonly #paths = new PathSet();
  readonly #realFolders = new Map<string, boolean>();
  #rules = IgnoreRules.ofSkapi("/");
  #gitRules: IgnoreRules | undefined;

  constructor(home: string) {
    this.#home = home;
  }

  /** A link that is named stands for its target, and its own name must pass too. */
  checkTyped({ root }: Whereabouts, typed: string): void {
    const link = join(realpathSync(dirname(typed)), basename(typed));
    if (!lstatSync(link).isSymbolicLink()) return;
    this.#rules = IgnoreRules.ofSkapi(isWithin(root, link) ? root : dirname(link));
    const path = isWithin(root, link) ? relative(root, link) : basename(link);
    if ([link, `${link}/`].some((one) => this.#rules.verdict(one) === "ignored"))
      throw unsendable(typed, NAMED_IN_RULES);
    if (this.#isSecret(link)) throw unsendable(typed, reasonOf({ path, finding: BY_NAME }));
  }

  async addNamed(place: Whereabouts, named: string): Promise<void> {
    const stats = statSync(named);
    const dir = stats.isDirectory() ? named : dirname(named);
    const top = repositoryOf(dir);
    const root = isWithin(place.root, named) ? place.root : dir;
    this.#rules = IgnoreRules.ofSkapi(top !== undefined && top.length < root.length ? top : root);
    this.#gitRules = top === undefined ? IgnoreRules.ofGit(dir) : undefined;
    const path = nameIn(place, named);
    const refuse = (reason: string): never => {
      throw unsendable(named, reason);
    };
    if (isWithin(this.#home, named)) refuse("it is in skapi's own home");
    if (named.split("/").includes(".git")) refuse("it is in .git");
    if (
      named !== "/" &&
      this.#rules.verdict(stats.isDirectory() ? `${named}/` : named) === "ignored"
    )
      refuse(NAMED_IN_RULES);
    if (stats.isDirectory()) return this.#addFolder(named, path && `${path}/`);

    if (this.#isSecret(named)) refuse(reasonOf({ path, finding: BY_NAME }));
    const reason = this.#addFile(named, path, stats);
    if (reason !== undefined) refuse(reason);
  }

  /** A link to a file that is sent anyway is sent as a copy of it. */
  addLinks(): void {
    if (this.links.size === 0) return;
    const bySource = new Map(this.files.values().map((chosen) => [chosen.source, chosen]));
    const targetOf = (link: string): Chosen | undefined =>
      existsSync(link) ? bySource.get(realpathSync(link)) : undefined;
    // What `.env` leads to is as secret as `.env`.
    const secrets = new Set(
      this.links
        .values()
        .filter((link) => this.#isSecret(link))
        .map(targetOf),
    );
    for (const [path, chosen] of this.files) {
      if (!secrets.has(chosen) || chosen.wanted) continue;
      this.heldBack.push({ path, finding: "a link to it is named as a file of secrets" });
      this.files.delete(path);
      bySource.delete(chosen.source);
    }
    for (const [path, link] of this.links) {
      const target = targetOf(link);
      const reason = target
        ? this.#paths.add(path)
        : "it is a link, and not to a file that is sent";
      if (reason !== undefined) this.leftOut.push({ path, reason });
      else if (target !== undefined) this.files.set(path, target);
    }
  }

  async #addFolder(dir: string, prefix: string): Promise<void> {
    const names = repositoryOf(dir)
      ? await askGit(dir, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
      : this.#namesIn(dir);
    for (const listed of new Set(names.sort())) {
      if (this.files.size > MAX_COUNTED) return;
      const name = listed.replace(/\/$/, "");
      const full = `${dir === "/" ? "" : dir}/${name}`;
      if (name !== "." && !name.includes(STAGING_PREFIX)) await this.#add(full, prefix + name);
      await pace();
    }
  }

  /** What git would list, if the folder were in a repository. */
  #namesIn(dir: string): string[] {
    const items = unlessGone(dir, () => readdirSync(dir, { withFileTypes: true })) ?? [];
    const isIgnored = (item: Dirent): boolean =>
      ["node_modules", ".git"].includes(item.name) ||
      this.#gitRules?.verdict(join(dir, item.name) + (item.isDirectory() ? "/" : "")) === "ignored";
    return items.filter((item) => !isIgnored(item)).map(({ name }) => name);
  }

  #isSecret(full: string): boolean {
    return hasSecretName(full) && this.#rules.verdict(full) !== "wanted";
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
    const stats = unlessGone(full, () => lstatSync(full));
    // Git lists a file that was deleted. Node cannot open one whose name is not UTF-8.
    if (stats === undefined)
      return path.includes("\ufffd") ? leave("its name is not UTF-8") : undefined;
    if (!this.#isReal(dirname(full))) return leave("it is behind a link");

    if (stats.isSymbolicLink()) return void this.links.set(path, full);
    if (stats.isFile() && this.#isSecret(full))
      return void this.heldBack.push({ path, finding: BY_NAME });
    if (!stats.isDirectory()) {
      const reason = this.#addFile(full, path, stats);
      return reason === undefined ? undefined : leave(reason);
    }
    if (this.#rules.verdict(`${full}/`) === "ignored") return;
    const problem = pathProblem(path);
    if (problem !== undefined) return leave(problem, `${path}/`);
    return this.#addFolder(full, `${path}/`);
  }

  /** Why it is left out, if it is. */
  #addFile(source: string, path: string, stats: Stats): string | undefined {
    if (this.files.get(path)?.source === source) return undefined;
    if (!stats.isFile()) return "it is not a plain file";
    const problem = this.#paths.add(path);
    if (problem !== undefined) return problem;
    this.files.set(path, {
      source,
      size: stats.size,
      stamp: stampOf(stats),
      executable: isExecutable(stats),
      wanted: this.#rules.verdict(source) === "wanted",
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
  { named, typed }: { named: string[]; typed: string[] },
  home: string,
): Promise<Choice> {
  const chooser = new Chooser(home);
  for (const one of typed) chooser.checkTyped(place, one);
  for (const one of named) await chooser.addNamed(place, one);
  chooser.addLinks();
  const { files, leftOut, heldBack, links } = chooser;
  checkLimits("The workspace", files);
  for (const [path, { source }] of place.outside.length > 0 ? files : []) {
    if (isWithin(place.root, source) && !isWithin(place.root, locate(place, path)))
      throw new SkapiError("BAD_FILE", `${source} and ${locate(place, path)} would have one name.`);
  }
  return { files, leftOut, heldBack, links: [...links.values()] };
}
