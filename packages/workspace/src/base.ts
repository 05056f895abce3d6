// The version of the caller's folder at a commit. It differs from today's only where git says so.

import { existsSync, mkdirSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isWithin } from "@skapi/host/paths";
import type { LeftOut } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import {
  checkOut,
  endingsIn,
  lfsObject,
  pointedTo,
  quietSettings,
  type GitSettings,
  withEnding,
} from "./checkout.ts";
import { askGit, ignoredByGit, repositoryOf, revParse } from "./git.ts";
import { BY_NAME, type HeldBack } from "./held-back.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import type { Keeper, Kept, Version } from "./keeper.ts";
import { checkLimits } from "./limits.ts";
import { type Entry, inOrder, type Manifest } from "./manifest.ts";
import { pace } from "@skapi/host/pace";
import { foldersOf, PathSet } from "./paths.ts";
import { hasSecretName } from "./secrets/names.ts";

const TREE_LINE = /^(\d+) \w+ (\w+) +(\d+|-)\t(.+)$/s;
export const MODES = { link: "120000", submodule: "160000", executable: "100755" } as const;
const NOT_FETCHED = "its version at the base commit has not been fetched, so it looks new";

/** The files that are sent, and those that are not. The base adds its own to the second two. */
export interface Today {
  sent: Manifest;
  leftOut: LeftOut[];
  heldBack: HeldBack[];
}

/** What a commit has at one path, in git's terms. */
export interface TreeItem {
  name: string;
  mode: string;
  id: string;
  size: number;
}

export interface OwnFolders {
  /** The real path of skapi's own folder, which is never sent. */
  home: string;
  /** How the path of a passing folder begins. A daemon's is where its next start clears up. */
  scratch?: string | undefined;
}

interface Keeping extends OwnFolders {
  today: Today;
  /** The paths that are left out today. */
  unsent: string[];
  keeper: Keeper;
}

/** A file of the commit that is not today's. */
interface Changed {
  id: string;
  size: number;
  executable: boolean;
  wanted: boolean;
}

/** The repository itself, or a submodule. */
interface Part {
  dir: string;
  top: string;
  /** Before a path of its own, this makes the workspace's. */
  prefix: string;
  quiet: GitSettings;
}

export function commitIn(dir: string, ref: string): Promise<string | undefined> {
  return revParse(dir, "-q", "--verify", "--end-of-options", `${ref}^{commit}`);
}

/** As for `git diff`, `main...` is where HEAD left `main`. A clone too shallow to tell gives `main`. */
export async function commitOf(dir: string, given: string): Promise<string> {
  const top = repositoryOf(dir);
  if (top === undefined)
    throw new SkapiError("USAGE", `--base names a commit, and ${dir} is not in a git repository.`);
  const ref = given.replace(/\.\.\.$/, "");
  const [commit, head] = await Promise.all([
    commitIn(dir, ref),
    ref !== given && commitIn(dir, "HEAD"),
  ]);
  if (commit === undefined) {
    const message = `${top} has no commit ${ref}. In a shallow clone, fetch it first.`;
    throw new SkapiError("USAGE", message);
  }
  const [fork] = head ? await askGit(dir, ["merge-base", commit, head]) : [];
  return fork?.trim() ?? commit;
}

class Base {
  readonly files = new Map<string, Entry>();
  readonly #today: Today;
  readonly #keeper: Keeper;
  readonly #home: string;
  readonly #scratch: string;
  readonly #rules: IgnoreRules;
  readonly #unsent: Set<string>;
  readonly #paths = new PathSet();

  constructor(top: string, { today, unsent, keeper, home, scratch }: Keeping) {
    this.#today = today;
    this.#keeper = keeper;
    this.#home = home;
    this.#scratch = scratch ?? join(tmpdir(), "skapi-base-");
    this.#rules = IgnoreRules.ofSkapi(top);
    this.#unsent = new Set(unsent);
  }

  async add(top: string, dir: string, prefix: string, commit: string): Promise<void> {
    const part = { dir, top, prefix, quiet: await quietSettings(dir) };
    const comparing = ["diff", "--name-only", "-z", "--relative", "--no-renames", "--no-ext-diff"];
    const [tree, differing] = await Promise.all([
      askGit(dir, ["ls-tree", "-r", "-z", "-l", commit]),
      askGit(dir, [...comparing, "--ignore-submodules", commit, "--"], { settings: part.quiet }),
    ]);
    const differs = new Set(differing);
    const items = tree.values().map((line) => {
      const [, mode = "", id = "", size, name = ""] = TREE_LINE.exec(line) ?? [];
      return { name, mode, id, size: Number(size) };
    });
    await this.addItems(part, items, ({ name }) => differs.has(name));
  }

  async addItems(
    part: Part,
    items: Iterable<TreeItem>,
    differs: (item: TreeItem) => boolean,
  ): Promise<void> {
    const { dir, prefix } = part;
    const changed = new Map<string, Changed>();
    for (const item of items) {
      await pace();
      const { name, mode, id, size } = item;
      const [path, full] = [prefix + name, join(dir, name)];
      if (mode === MODES.submodule) await this.#addSubmodule(full, `${path}/`, id);
      else if (!differs(item)) this.#addToday(path);
      else if (mode !== MODES.link && this.#mayBeSent(path, full)) {
        const wanted = this.#rules.verdict(full) === "wanted";
        changed.set(name, { id, size, executable: mode === MODES.executable, wanted });
      }
    }

    // A file that was once committed by mistake is often ignored now.
    const gone = [...changed.keys()].filter((name) => !this.#today.sent.has(prefix + name));
    for (const name of await ignoredByGit(dir, gone, "--no-index")) changed.delete(name);
    for (const [name, { wanted }] of changed) {
      if (wanted || !hasSecretName(join(dir, name))) continue;
      this.#enter(prefix + name, { secret: BY_NAME }, false);
      changed.delete(name);
    }
    checkLimits("The base commit", new Map<string, { size: number }>([...this.files, ...changed]));
    await this.#addChanged(part, changed);
  }

  #mayBeSent(path: string, full: string): boolean {
    const isUnsent = [path, ...foldersOf(path)].some((one) => this.#unsent.has(one));
    return !isUnsent && !isWithin(this.#home, full) && this.#rules.verdict(full) !== "ignored";
  }

  #addToday(path: string): void {
    const entry = this.#today.sent.get(path);
    if (entry) this.#enter(path, { content: entry }, entry.executable);
  }

  async #addSubmodule(dir: string, prefix: string, id: string): Promise<void> {
    const inside = [...this.#today.sent.keys()].filter((path) => path.startsWith(prefix));
    if (inside.length === 0 || repositoryOf(dir) !== dir) return;
    if ((await commitIn(dir, id)) !== undefined) return this.add(dir, dir, prefix, id);
    for (const path of inside) this.#addToday(path);
    const reason = "its version at the base commit has not been fetched, so today's stands for it";
    this.#today.leftOut.push({ path: prefix, reason });
  }

  async #addChanged(part: Part, changed: Map<string, Changed>): Promise<void> {
    if (changed.size === 0) return;
    const { top, dir, prefix, quiet } = part;
    const endings = await endingsIn(dir, [...changed.keys()]);
    const unread: [string, Changed, Version][] = [];
    for (const [name, file] of changed) {
      const stamp = file.id + endings.get(name);
      const version = { key: `base ${prefix}${name}`, stamp, wanted: file.wanted };
      const kept = this.#keeper.recall(version);
      if (kept) this.#enter(prefix + name, kept, file.executable);
      else unread.push([name, file, version]);
    }
    if (unread.length === 0) return;

    const blobs = unread.map(([name, { id }]): [string, string] => [name, id]);
    mkdirSync(dirname(this.#scratch), { recursive: true, mode: 0o700 });
    await using scratch = await mkdtempDisposable(this.#scratch);
    const written = await checkOut(top, dir, blobs, quiet, scratch.path);
    for (const [name, { executable }, version] of unread) {
      const kept = await this.#keep(part, name, join(written, name), version, endings.get(name));
      if (kept) this.#enter(prefix + name, kept, executable);
      else this.#today.leftOut.push({ path: prefix + name, reason: NOT_FETCHED });
      await pace();
    }
  }

  /** Undefined if this clone lacks the file's content. */
  async #keep(
    { dir, prefix }: Part,
    name: string,
    file: string,
    version: Version,
    ending: string | undefined,
  ): Promise<Kept | undefined> {
    if (!existsSync(file)) return undefined;
    const large = pointedTo(file);
    if (large === undefined)
      return this.#keeper.read(version, file, (chunks) =>
        ending ? withEnding(chunks, ending) : chunks,
      );
    if (large.digest === this.#today.sent.get(prefix + name)?.digest) return { content: large };
    checkLimits("The base commit", new Map([[prefix + name, large]]));
    const object = await lfsObject(dir, large);
    return object === undefined ? undefined : this.#keeper.read(version, object);
  }

  #enter(path: string, { content, secret }: Kept, executable: boolean): void {
    if (secret !== undefined) this.#today.heldBack.push({ path, finding: secret, atBase: true });
    else if (this.#paths.add(path) === undefined)
      this.files.set(path, { digest: content.digest, size: content.size, executable });
  }
}

/** A commit's files under `dir`, less all that would be left out if it were there today. */
export async function keepBase(dir: string, commit: string, keeping: Keeping): Promise<Manifest> {
  const top = repositoryOf(dir)!;
  const base = new Base(top, keeping);
  await base.add(top, dir, "", commit);
  checkLimits("The base commit", base.files);
  return inOrder(base.files);
}

/** The same for some files of other commits, one for each path. A link is what it is today. */
export async function keepVersions(
  dir: string,
  items: TreeItem[],
  keeping: Keeping,
): Promise<Manifest> {
  const top = repositoryOf(dir) ?? dir;
  const versions = new Base(top, keeping);
  const part = { dir, top, prefix: "", quiet: await quietSettings(dir) };
  await versions.addItems(part, items, ({ mode }) => mode !== MODES.link);
  return versions.files;
}
