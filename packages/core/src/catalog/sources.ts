import { existsSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import type { Skill, SkillFault } from "@skapi/skills/skill";
import { watchSkills } from "@skapi/skills/watch";
import type { Store } from "../store/store.ts";

/** An MCP server's tool has no path. */
export type Fault = Omit<SkillFault, "path"> & { path: string | undefined };

export interface Loaded {
  skills: readonly Skill[];
  faults: readonly Fault[];
}

interface Source {
  loaded: Loaded;
  close(): void | Promise<void>;
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

function isWithin(path: string, folder: string): boolean {
  return [folder, realPath(folder)].some((root) => path === root || path.startsWith(root + sep));
}

/** The paths that a home serves: remembered, watched, and loaded again on each edit. */
export class Sources {
  readonly #marker: string;
  readonly #store: Store;
  readonly #config: Config;
  readonly #onChange: (all: Loaded[], roots: string[]) => void;
  /** In the order that they were first served, which settles a clash of names. */
  readonly #sources = new Map<string, Source>();
  readonly #provided = new Map<string, Loaded>();
  #closed = false;

  constructor(
    home: Home,
    store: Store,
    config: Config,
    onChange: (all: Loaded[], roots: string[]) => void,
  ) {
    this.#marker = join(home.dir, "serving");
    this.#store = store;
    this.#config = config;
    this.#onChange = onChange;
  }

  async restore(): Promise<void> {
    const rows = this.#store.all<{ path: string; unsandboxed: number }>(
      "SELECT * FROM served ORDER BY id",
    );
    for (const { path, unsandboxed } of rows) {
      this.#sources.set(path, await this.#watch(path, unsandboxed === 1));
    }
    this.#publish();
  }

  /** Skills that have no path: the host program's closures, or an MCP server's tools. */
  provide(key: string, loaded: Loaded): void {
    this.#provided.set(key, loaded);
    this.#publish();
  }

  /** A new path that has no loadable skill is reported, and not remembered. */
  async serve(path: string, unsandboxed: boolean): Promise<Loaded> {
    const source = await this.#watch(path, unsandboxed);
    const old = this.#sources.get(path);
    if (source.loaded.skills.length === 0 && old === undefined) {
      await source.close();
      return source.loaded;
    }
    this.#sources.set(path, source);
    this.#store.run(
      `INSERT INTO served (path, unsandboxed) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET unsandboxed = excluded.unsandboxed`,
      path,
      Number(unsandboxed),
    );
    for (const file of filesOf(source.loaded))
      this.#store.run("DELETE FROM excluded WHERE path = ?", file);
    this.#publish();
    await old?.close();
    return source.loaded;
  }

  /** Stops serving these files. A folder of skills goes on with its others. */
  async remove(files: string[], under: string | undefined): Promise<void> {
    for (const file of files) this.#store.run("INSERT OR IGNORE INTO excluded VALUES (?)", file);
    const excluded = this.#excluded();
    const emptied = [...this.#sources].filter(([path, { loaded }]) => {
      const own = filesOf(loaded);
      if (under !== undefined && isWithin(path, under)) return true;
      return own.length > 0 && own.every((file) => excluded.has(file));
    });
    for (const [path] of emptied) {
      this.#sources.delete(path);
      this.#store.run("DELETE FROM served WHERE path = ?", path);
    }
    this.#publish();
    for (const [, source] of emptied) await source.close();
  }

  filesUnder(folder: string): string[] {
    return [...this.#sources].flatMap(([path, { loaded }]) =>
      filesOf(loaded).filter((file) => isWithin(path, folder) || isWithin(file, folder)),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const source of this.#sources.values()) await source.close();
  }

  async #watch(path: string, unsandboxed: boolean): Promise<Source> {
    const source: Source = { loaded: { skills: [], faults: [] }, close: () => watcher.close() };
    const watcher = await watchSkills(path, { config: this.#config, unsandboxed }, (loaded) => {
      source.loaded = loaded;
      if (this.#sources.get(path) === source) this.#publish();
    });
    return source;
  }

  #excluded(): Set<string | undefined> {
    return new Set(
      this.#store.all<{ path: string }>("SELECT path FROM excluded").map(({ path }) => path),
    );
  }

  #publish(): void {
    if (this.#closed) return;
    const excluded = this.#excluded();
    const served = [...this.#sources.values()].map(({ loaded: { skills, faults } }) => ({
      skills: skills.filter(({ path }) => !excluded.has(path)),
      faults: faults.filter(({ path }) => !excluded.has(path)),
    }));
    this.#onChange(
      [...this.#provided.values(), ...served],
      [...this.#sources.keys()].map(realPath),
    );
    // The command line reads this to decide, without opening the database, whether it may start the daemon.
    if (this.#sources.size > 0 || this.#config.mcp_servers.size > 0)
      writeFileSync(this.#marker, "", { mode: 0o600 });
    else rmSync(this.#marker, { force: true });
  }
}

function filesOf({ skills, faults }: Loaded): string[] {
  return [...skills, ...faults].flatMap(({ path }) => path ?? []);
}
