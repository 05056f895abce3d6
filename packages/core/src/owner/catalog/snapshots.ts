// The versions of skills that jobs began with, for as long as anything needs them.

import { messageOf } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { hasSnapshots } from "@skapi/skill/manifest";
import type { Skill } from "@skapi/skill/skill";
import type { ApprovedVersions } from "./approved.ts";
import type { CatalogEntry } from "./entry.ts";
import type { Registry } from "./registry.ts";
import type { SnapshotFiles } from "./snapshot-files.ts";

interface Serving {
  registry: Registry;
  approved: ApprovedVersions;
  everything(): CatalogEntry[];
}

export class Snapshots {
  readonly #catalog: Serving;
  readonly #files: SnapshotFiles;
  /** By key, so that the jobs of one version share it, and the guard's index of it. */
  readonly #recalled = new Map<string, Skill>();
  /** By key: the calls that may be using one which nothing else needs, and otherwise undefined. */
  readonly #readers = new Map<string, readonly object[] | undefined>();

  constructor(catalog: Serving, files: SnapshotFiles) {
    this.#catalog = catalog;
    this.#files = files;
  }

  /**
   * Puts this very version on disk, and gives its key. A skill that can have no snapshot, such as a
   * closure, gets an empty one. Rejects if the disk is full.
   */
  async keep(skill: Skill): Promise<string> {
    if (!hasSnapshots(skill)) return "";
    const key = await this.#files.write(skill);
    this.#readers.set(key, undefined);
    return key;
  }

  /** That version as the home would serve it now. The error is a sentence for the owner's log. */
  async recall(key: string): Promise<Result<Skill, string>> {
    const unchanged = this.#served().find((skill) => this.#files.keyOf(skill) === key);
    if (unchanged) return { ok: true, value: unchanged };
    this.#readers.set(key, undefined);
    const stored = await this.#files.load(key);
    if (!stored.ok)
      return {
        ok: false,
        error: `The copy of the skill's version cannot be used: ${stored.error}.`,
      };

    const { id, permissions, skill } = stored.value;
    const { registry } = this.#catalog;
    const tie = registry.ties.all().find((one) => one.id === id);
    const entries = this.#catalog.everything().filter((one) => one.id === id && one.place);
    const entry = entries.find(({ place }) => place === tie?.place) ?? entries[0];
    if (!tie?.place || entry === undefined)
      return { ok: false, error: `The skill ${registry.ties.nameOf(id)} is no longer served.` };
    if (
      entry.state === "served" &&
      entry.skill?.digest === skill.digest &&
      entry.path === skill.path
    )
      return { ok: true, value: entry.skill };

    // Its place is what gives it its id, and it may have been moved since.
    const known = this.#recalled.get(key);
    const version = known?.place === tie.place ? known : { ...skill, place: tie.place };
    this.#recalled.set(key, version);
    const { skill: value = version } = registry.asEarlier(
      version,
      tie,
      entry.bounds ?? [],
      permissions,
    );
    return { ok: true, value };
  }

  /**
   * Deletes the snapshots that are neither approved, served nor `inUse`. One that has stopped being
   * any of those stays until the calls that were `running` at that time have ended.
   */
  prune(inUse: Iterable<string>, running: readonly object[] = []): void {
    const needed = new Set([
      ...inUse,
      ...this.#catalog.approved.keysBeside(this.#catalog.everything(), Date.now()),
      ...this.#served().map((skill) => this.#files.keyOf(skill)),
    ]);
    for (const key of this.#files.written())
      if (!this.#readers.has(key)) this.#readers.set(key, undefined);
    for (const key of needed) this.#readers.set(key, undefined);
    const stillRunning = new Set(running);
    for (const [key, calls = running] of this.#readers) {
      if (needed.has(key)) continue;
      const left = calls.filter((call) => stillRunning.has(call));
      if (left.length > 0) this.#readers.set(key, left);
      else for (const map of [this.#readers, this.#recalled]) map.delete(key);
    }
    try {
      this.#files.sweep(new Set(this.#readers.keys()));
    } catch (error) {
      // What could not be read or deleted this time is tried again the next.
      console.error(`Cannot delete old snapshots: ${messageOf(error)}`);
    }
  }

  #served(): Skill[] {
    return this.#catalog
      .everything()
      .flatMap(({ state, skill }) =>
        state === "served" && skill && hasSnapshots(skill) ? skill : [],
      );
  }
}
