// The version of each skill that its owner approved last, which is served while an edit waits.

import { messageOf } from "@skapi/protocol/errors";
import { HOUR } from "@skapi/protocol/units";
import { hasSnapshots } from "@skapi/skill/manifest";
import type { Skill } from "@skapi/skill/skill";
import pLimit from "p-limit";
import type { CatalogEntry } from "./entry.ts";
import type { NameTie } from "./name-ties.ts";
import type { Registry } from "./registry.ts";
import type { SnapshotFiles } from "./snapshot-files.ts";

export interface Keeping {
  log(this: void, skill: string, reason: string): void;
  /** Outside the daemon, snapshots are read and none is taken. */
  isReadOnly: boolean;
}

/** A checkout or a deployment takes a folder away for a moment, and brings it back edited. */
const ABSENCE_FORGIVEN = HOUR;

/** Whether an edit could overwrite some of it before its first run has it copied. */
function isPartlyOnDisk({ runner, files, contents, links }: Skill): boolean {
  return runner.type === "prompt" && files.size > contents.size + links.size;
}

export class ApprovedVersions {
  readonly #registry: Registry;
  readonly #files: SnapshotFiles;
  readonly #keeping: Keeping;
  readonly #onLoaded: () => void;
  /** By id, as they were loaded. */
  readonly #versions = new Map<string, Skill>();
  /** The keys that have been read, so that a damaged snapshot is reported once. */
  readonly #tried = new Set<string>();
  readonly #copied = new WeakSet<Skill>();
  readonly #absentSince = new Map<string, number>();
  readonly #pending = new Set<Promise<void>>();
  readonly #inBackground = pLimit(1);

  constructor(registry: Registry, files: SnapshotFiles, keeping: Keeping, onLoaded: () => void) {
    this.#registry = registry;
    this.#files = files;
    this.#keeping = keeping;
    this.#onLoaded = onLoaded;
  }

  /** Waits until each approved version has been copied, or read from its copy. */
  async settled(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  /** The entries with each approved version first, and without the edit that it stands in for. */
  inPlaceOfEdits(found: readonly CatalogEntry[]): CatalogEntry[] {
    const standIns: CatalogEntry[] = [];
    const replaced = new Set<CatalogEntry>();
    for (const [tie, entries] of Map.groupBy(found, (entry) => this.#tieOf(entry))) {
      if (tie === undefined) continue;
      const served = entries.find(({ state }) => state === "served");
      // Other paths that claim its name are its successors only once its own has gone.
      const atHome = entries.filter(({ place }) => place === tie.place);
      const edits = atHome.length > 0 ? atHome : entries;
      const standIn = served ? this.#noteServed(served) : this.#standIn(tie, edits);
      if (standIn?.edit === undefined) continue;
      standIns.push(standIn);
      for (const edit of edits)
        if (!edit.claim || (edit === standIn.edit && edit.name === tie.name)) replaced.add(edit);
    }
    return [...standIns, ...found.filter((entry) => !replaced.has(entry))];
  }

  /** The skill at this place has been removed, so no edit brings its approved version back. */
  forgetAt(place: string | undefined): void {
    const tie = this.#registry.ties.at(place);
    if (tie) this.#forget(tie.id);
  }

  /** The keys of the approved snapshots. Those whose folders have been gone for long are given up. */
  keysBeside(entries: readonly CatalogEntry[], now: number): string[] {
    const present = new Set(entries.map((entry) => this.#tieOf(entry)?.id));
    const snapshots = this.#registry.decisions.snapshots();
    for (const id of new Set([...snapshots.keys(), ...this.#versions.keys()])) {
      const since = this.#absentSince.get(id) ?? now;
      if (present.has(id)) this.#absentSince.delete(id);
      else if (now - since < ABSENCE_FORGIVEN) this.#absentSince.set(id, since);
      else this.#forget(id);
    }
    return [...this.#registry.decisions.snapshots().values()];
  }

  #tieOf({ claim, place }: CatalogEntry): NameTie | undefined {
    const { ties } = this.#registry;
    // A claim's own record of the tie may be older than the table's.
    return claim ? claim.continues && ties.named(claim.continues.name) : ties.at(place);
  }

  #forget(id: string): void {
    this.#versions.delete(id);
    this.#absentSince.delete(id);
    this.#registry.decisions.setSnapshot(id, undefined);
  }

  #noteServed({ id, name, skill, loaded }: CatalogEntry): undefined {
    if (skill === undefined || loaded === undefined) return;
    const isApproved = skill.needsApproval && hasSnapshots(skill);
    // An edit that needed no approval has replaced it, and callers must never go back from that.
    if (isApproved) this.#versions.set(id, loaded);
    else this.#forget(id);
    if (this.#keeping.isReadOnly) return;

    const report = (error: unknown): void => this.#keeping.log(name, messageOf(error));
    const record = (key: string): void => {
      if (this.#versions.get(id) === loaded) this.#registry.decisions.setSnapshot(id, key);
    };
    if (isApproved) this.#await(this.#files.write(skill).then(record).catch(report));
    else if (isPartlyOnDisk(skill) && !this.#copied.has(skill)) {
      this.#copied.add(skill);
      this.#inBackground(() => this.#files.write(skill)).catch(report);
    }
  }

  #standIn(tie: NameTie, edits: readonly CatalogEntry[]): CatalogEntry | undefined {
    const { approved } = this.#registry.decisions.about(tie.id);
    // Settings that cannot be read may have been meant to close it.
    if (approved === undefined || edits.some(({ bounds }) => bounds === undefined))
      return undefined;
    const version = this.#versions.get(tie.id);
    if (version?.digest !== approved.digest || version.place !== tie.place) {
      if (approved.snapshot !== undefined) this.#await(this.#read(tie, approved.snapshot));
      return undefined;
    }
    const later = edits.flatMap(({ bounds = [] }) => bounds);
    const edit = edits.find(({ claim }) => claim) ?? edits[0];
    return { ...this.#registry.asEarlier(version, tie, later), edit };
  }

  async #read({ id, name }: NameTie, key: string): Promise<void> {
    if (this.#tried.has(key)) return;
    this.#tried.add(key);
    const stored = await this.#files.load(key);
    if (!stored.ok)
      return this.#keeping.log(
        name,
        `The copy of its approved version cannot be served: ${stored.error}.`,
      );
    if (this.#registry.decisions.about(id).approved?.snapshot !== key) return;
    this.#versions.set(id, stored.value.skill);
    this.#onLoaded();
  }

  #await(work: Promise<void>): void {
    const pending = work.finally(() => this.#pending.delete(pending));
    this.#pending.add(pending);
  }
}
