// What the folders around a file say of it: whether some program obeys it under another name.

import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { isWithin, realPath } from "@skapi/host/paths";
import { unlessThrown } from "@skapi/protocol/result";
import { hasGitFile, repositoryOf, revParse } from "./git.ts";
import { mentionsBy, namedIn } from "./mentions.ts";
import { cautionOfPath, DOT_PATH } from "./ordinary.ts";
import { pace } from "@skapi/host/pace";

/** Settings lie near the top of a dot folder. What lies deeper is some tool's store. */
const SEARCHED = { depth: 3, names: 2000 };
const STORE =
  /cache|store|venv|trash|^(node_modules|share|state|\.(git|npm|nvm|pyenv|rustup|direnv|symlinks|tox|nox|next|build|m2|gradle))$/i;

function itemsIn(dir: string): Dirent[] {
  return unlessThrown(() => readdirSync(dir, { withFileTypes: true })) ?? [];
}

function linksUnder(dir: string): string[] {
  const links: string[] = [];
  let [level, left] = [[dir], SEARCHED.names];
  for (let depth = 0; depth < SEARCHED.depth; depth++) {
    const items = level.flatMap((folder) =>
      left > 0 ? itemsIn(folder).filter(() => left-- > 0) : [],
    );
    const pathOf = (item: Dirent): string => join(item.parentPath, item.name);
    links.push(...items.filter((item) => item.isSymbolicLink()).map(pathOf));
    level = items.filter((item) => item.isDirectory() && !STORE.test(item.name)).map(pathOf);
  }
  return links;
}

function isLinkedWorktree(top: string): boolean {
  return hasGitFile(top) && /\/worktrees\/[^/]+\s*$/.test(readFileSync(join(top, ".git"), "utf8"));
}

/** The top of the outermost repository around a folder. Agents make worktrees in dot folders. */
function projectOf(dir: string): string | undefined {
  const top = repositoryOf(dir);
  if (top === undefined || top === "/" || isLinkedWorktree(top)) return top;
  return projectOf(dirname(top)) ?? top;
}

/** A repository can itself be a tool's settings, as `~/.config/nvim` is. */
function isSettings(top: string): boolean {
  const inHome = relative(realPath(homedir()), top);
  const isDotted = /^\.(?!\.\/|\.$)/.test(inHome) || /\/\.(config\/|[^/]*$)/.test(top);
  return isDotted && !isLinkedWorktree(top);
}

export class Project {
  /** The links to each real file or folder. */
  readonly #links = new Map<string, Set<string>>();
  /** Real files and folders, each with what is known of all in it. */
  readonly #obeyed = new Map<string, string>();
  readonly #tops = new Map<string, string | undefined>();

  /** `links` are those that the search around `files` might miss. */
  static async around(files: string[], links: string[]): Promise<Project> {
    const project = new Project();
    for (const link of links) project.#noteLink(link);
    for (const file of files) await project.#visit(dirname(file));
    return project;
  }

  /** For a real path, which ends in the workspace's `path`. */
  cautionOf(file: string, path: string): string | undefined {
    const own = this.#cautionByName(file, path);
    if (own !== undefined) return own;
    for (let at = file; at !== "/"; at = dirname(at)) {
      const known = this.#obeyed.get(at);
      if (known !== undefined) return known;
      for (const link of this.#links.get(at) ?? []) {
        const caution = this.#cautionByName(join(link, relative(at, file)), path);
        if (caution !== undefined) return `what the link ${link} leads to, which is ${caution}`;
      }
    }
    return undefined;
  }

  #cautionByName(file: string, path: string): string | undefined {
    const dir = dirname(file);
    const top = this.#tops.has(dir) ? this.#tops.get(dir) : projectOf(dir);
    if (top === undefined) return cautionOfPath(file, path);
    return cautionOfPath(relative(top, file), path) ?? (isSettings(top) ? DOT_PATH : undefined);
  }

  async #visit(dir: string): Promise<void> {
    if (this.#tops.has(dir)) return;
    this.#tops.set(dir, projectOf(dir));
    if (dir !== "/") await this.#visit(dirname(dir));
    for (const item of itemsIn(dir)) {
      const path = join(dir, item.name);
      if (item.isSymbolicLink()) this.#noteLink(path);
      const isSearched = item.isDirectory() && item.name.startsWith(".") && !STORE.test(item.name);
      for (const link of isSearched ? linksUnder(path) : []) this.#noteLink(link);
      const inner = isSearched ? itemsIn(path).map(({ name }) => `${item.name}/${name}`) : [];
      for (const [file, caution] of [item.name, ...inner].flatMap((name) => mentionsBy(dir, name)))
        this.#obeyed.set(file, caution);
      await pace();
    }
    if (repositoryOf(dir) === dir) await this.#noteHooks(dir);
  }

  #noteLink(link: string): void {
    const target = unlessThrown(() => realPath(link));
    if (target !== undefined)
      this.#links.set(target, (this.#links.get(target) ?? new Set<string>()).add(link));
  }

  async #noteHooks(top: string): Promise<void> {
    // A repository that git will not read has no hooks that it would run.
    const hooks = await revParse(top, "--git-path", "hooks").catch(() => undefined);
    if (hooks === undefined) return;
    const dir = resolve(top, hooks);
    const used = itemsIn(dir).filter(({ name }) => !name.endsWith(".sample"));
    for (const file of used.flatMap(({ name }) => namedIn(join(dir, name), top)))
      this.#obeyed.set(file, "named in a hook");
    for (const file of namedIn(join(top, ".git/config"), join(top, ".git")))
      this.#obeyed.set(file, "named in git's settings");
    for (const path of [dir, ...linksUnder(dir)]) {
      const real = unlessThrown(() => realPath(path));
      if (real !== undefined && (real === top || !isWithin(real, top)))
        this.#obeyed.set(real, "a hook");
    }
  }
}
