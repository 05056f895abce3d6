import { existsSync, realpathSync } from "node:fs";
import type { Config } from "@skapi/host/home/config-schema";
import { isWithin } from "@skapi/host/paths";
import { isConfined, type Skill } from "@skapi/skill/skill";
import { watchSkills } from "@skapi/skill/watch";
import type { Tables } from "../../shared/store/store.ts";
import type { Offered } from "./catalog.ts";
import type { LoadedSource } from "./entry.ts";
import type { EarlyScans } from "./read-ahead.ts";
import type { Registry } from "./registry.ts";

/** `handedOver` are the skills at a path that the owner has just named for the first time. */
export type OnChange = (offered: Offered, handedOver: readonly Skill[]) => void;

interface Source {
  loaded: LoadedSource;
  /** Whether a skill that was loaded to run outside the sandbox still may. */
  isUnsandboxed(place: string, name: string): boolean;
  close(): void | Promise<void>;
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

function liesIn(path: string, folder: string): boolean {
  return [folder, realPath(folder)].some((root) => isWithin(root, path));
}

/** The paths that a home serves: remembered, watched, and loaded again on each edit. */
export class Sources {
  readonly #store: Tables;
  readonly #config: Config;
  readonly #registry: Pick<Registry, "wouldBeUnsandboxed">;
  readonly #onChange: OnChange;
  /** In the order that they were first served, which decides who is tied to a new name. */
  readonly #sources = new Map<string, Source>();
  readonly #provided = new Map<string, LoadedSource>();
  readonly #early: EarlyScans;
  #closed = false;

  constructor(
    store: Tables,
    config: Config,
    registry: Pick<Registry, "wouldBeUnsandboxed">,
    onChange: OnChange,
    early: EarlyScans = new Map(),
  ) {
    this.#early = early;
    this.#store = store;
    this.#config = config;
    this.#registry = registry;
    this.#onChange = onChange;
  }

  /** After a tie has changed, and with it perhaps which handlers stay in the sandbox. */
  async reload(): Promise<void> {
    this.#publish();
    await this.restore();
  }

  async restore(): Promise<void> {
    const rows = this.#store.all<{ path: string; unsandboxed: number }>(
      "SELECT * FROM served ORDER BY id",
    );
    for (const { path, unsandboxed } of rows) {
      const source = await this.#watch(path, unsandboxed === 1);
      const old = this.#sources.get(path);
      // It may have been removed while it loaded.
      if (this.#store.get("SELECT 1 FROM served WHERE path = ?", path))
        this.#sources.set(path, source);
      else await source.close();
      await old?.close();
    }
    this.#publish();
  }

  /** Skills that have no path: the host program's closures, or an MCP server's tools. */
  provide(key: string, loaded: LoadedSource): void {
    this.#provided.set(key, loaded);
    this.#publish();
  }

  /** A new path that has no loadable skill is reported, and not remembered. */
  async serve(path: string, unsandboxed: boolean): Promise<LoadedSource> {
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
    this.#publish(old ? [] : source.loaded.skills);
    await old?.close();
    return source.loaded;
  }

  /** Stops serving these files. A folder of skills goes on with its others. */
  async remove(files: string[], under: string | undefined): Promise<void> {
    for (const file of files) this.#store.run("INSERT OR IGNORE INTO excluded VALUES (?)", file);
    const excluded = this.#excluded();
    const emptied = [...this.#sources].filter(([path, { loaded }]) => {
      const own = filesOf(loaded);
      if (under !== undefined && liesIn(path, under)) return true;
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
      filesOf(loaded).filter((file) => liesIn(path, folder) || liesIn(file, folder)),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const source of this.#sources.values()) await source.close();
  }

  async #watch(path: string, unsandboxed: boolean): Promise<Source> {
    const isUnsandboxed = (place: string, name: string): boolean =>
      unsandboxed || this.#registry.wouldBeUnsandboxed(place, name);
    const loaded = { skills: [], faults: [] };
    const source: Source = { loaded, isUnsandboxed, close: () => watcher.close() };
    const earlier = unsandboxed ? undefined : await this.#early.get(path);
    this.#early.delete(path);
    const onLoad = (loaded: LoadedSource): void => {
      source.loaded = loaded;
      if (this.#sources.get(path) === source) this.#publish();
    };
    const options = { config: this.#config, isUnsandboxed };
    const watcher = await watchSkills(path, options, onLoad, earlier);
    return source;
  }

  #excluded(): Set<string | undefined> {
    return new Set(
      this.#store.all<{ path: string }>("SELECT path FROM excluded").map(({ path }) => path),
    );
  }

  #publish(handedOver: readonly Skill[] = []): void {
    if (this.#closed) return;
    const excluded = this.#excluded();
    const served = [...this.#sources.values()].map((source) => ({
      skills: source.loaded.skills.filter(
        (skill) =>
          !excluded.has(skill.path) &&
          (isConfined(skill) || source.isUnsandboxed(skill.place ?? "", skill.view.name)),
      ),
      faults: source.loaded.faults.filter(({ path }) => !excluded.has(path)),
    }));
    const roots = [...this.#sources.keys()].map(realPath);
    this.#onChange({ loaded: [...this.#provided.values(), ...served], roots }, handedOver);
  }
}

function filesOf({ skills, faults }: LoadedSource): string[] {
  return [...skills, ...faults].flatMap(({ path }) => path ?? []);
}
