// The home's folder of snapshots. Each file in it is named by its digest, so versions share what
// they have in common. A snapshot's key is the name of the file that lists its others.

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { unlessErrno } from "@skapi/host/files";
import type { Permissions } from "@skapi/protocol/control/permissions";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { digestOf, readFromSnapshot, readMatching } from "@skapi/skill/loader/folder";
import { manifestOf, skillFrom, type SkillManifest } from "@skapi/skill/manifest";
import { permissionsIn } from "@skapi/skill/permissions";
import type { Skill } from "@skapi/skill/skill";
import pLimit from "p-limit";
import type { NameTies } from "./name-ties.ts";

/** Stored as JSON. */
export interface StoredSnapshot {
  id: string;
  permissions: Permissions;
  manifest: SkillManifest;
}

const WRITES_AT_ONCE = 4;

async function syncFolder(path: string): Promise<void> {
  await using folder = await open(path, "r");
  await folder.sync();
}

function digestsIn({ files }: SkillManifest): Map<string, string> {
  return new Map(files.flatMap(([name, file]) => ("link" in file ? [] : [[file.digest, name]])));
}

export class SnapshotFiles {
  readonly #dir: string;
  readonly #ties: Pick<NameTies, "idOfSkill">;
  readonly #keys = new WeakMap<Skill, { id: string; key: string }>();
  readonly #written = new Map<string, Promise<string>>();
  /** By key, those that are being written. */
  readonly #writing = new Map<string, StoredSnapshot>();
  /** The keys that the last sweep spared, unless anything has been written since. */
  #spared: ReadonlySet<string> | undefined;

  constructor(dir: string, ties: Pick<NameTies, "idOfSkill">) {
    this.#dir = dir;
    this.#ties = ties;
  }

  keyOf(skill: Skill): string {
    // A skill that is kept for its approval may get another id by that.
    const [id, known] = [this.#ties.idOfSkill(skill), this.#keys.get(skill)];
    if (known?.id === id) return known.key;
    const key = digestOf(JSON.stringify(this.#stored(skill)));
    this.#keys.set(skill, { id, key });
    return key;
  }

  /** The keys of all that this process has written, and not swept away. */
  written(): Iterable<string> {
    return this.#written.keys();
  }

  /** Gives the key once the snapshot would survive a power cut. A damaged file is mended. */
  write(skill: Skill): Promise<string> {
    const key = this.keyOf(skill);
    const known = this.#written.get(key);
    if (known !== undefined) return known;
    const stored = this.#stored(skill);
    this.#writing.set(key, stored);
    const writing = this.#write(key, stored, skill).finally(() => {
      this.#writing.delete(key);
      this.#spared = undefined;
    });
    this.#written.set(key, writing);
    writing.catch(() => this.#written.delete(key));
    return writing;
  }

  /** Undefined if it is lost or damaged. */
  read(key: string): StoredSnapshot | undefined {
    const content = readMatching(join(this.#dir, key), key);
    return content && (JSON.parse(content.toString()) as StoredSnapshot);
  }

  /** The error is the end of a sentence. */
  async load(key: string): Promise<Result<StoredSnapshot & { skill: Skill }, string>> {
    try {
      const stored = this.read(key);
      if (stored === undefined) return { ok: false, error: "it is lost or damaged" };
      return { ok: true, value: { ...stored, skill: await skillFrom(stored.manifest, this.#dir) } };
    } catch (error) {
      return { ok: false, error: messageOf(error).replace(/\.$/, "") };
    }
  }

  /** Deletes all but these snapshots, and those that are being written. */
  sweep(keys: ReadonlySet<string>): void {
    if (this.#spared?.isSubsetOf(keys)) return;
    const spared = keys.union(this.#writing);
    for (const key of this.#written.keys()) if (!spared.has(key)) this.#written.delete(key);
    const listed = new Set(
      spared.values().flatMap((key) => {
        const stored = this.#writing.get(key) ?? this.read(key);
        return stored ? [key, ...digestsIn(stored.manifest).keys()] : [];
      }),
    );
    for (const name of existsSync(this.#dir) ? readdirSync(this.#dir) : []) {
      const [draftOf = ""] = name.split(".");
      if (!listed.has(name) && !this.#writing.has(draftOf))
        rmSync(join(this.#dir, name), { recursive: true, force: true });
    }
    this.#spared = keys;
  }

  #stored(skill: Skill): StoredSnapshot {
    const id = this.#ties.idOfSkill(skill);
    return { id, permissions: permissionsIn(skill), manifest: manifestOf(skill) };
  }

  async #write(key: string, stored: StoredSnapshot, skill: Skill): Promise<string> {
    const { name, path, folder = dirname(path) } = stored.manifest;
    const limit = pLimit(WRITES_AT_ONCE);
    try {
      unlessErrno(["EEXIST"], () => mkdirSync(this.#dir, { mode: 0o700 }));
      await limit.map(digestsIn(stored.manifest), ([digest, file]) =>
        this.#put(key, digest, () => readFromSnapshot(folder, skill, file)),
      );
      await this.#put(key, key, () => JSON.stringify(stored));
      await Promise.all([syncFolder(this.#dir), syncFolder(dirname(this.#dir))]);
      return key;
    } catch (error) {
      limit.clearQueue();
      const cause = messageOf(error).replace(/\.$/, "");
      throw new SkapiError("STORAGE", `Cannot copy ${name} to ${this.#dir}: ${cause}.`);
    }
  }

  async #put(key: string, digest: string, content: () => string | Uint8Array): Promise<void> {
    const [path, draft] = [join(this.#dir, digest), join(this.#dir, `${key}.${randomUUID()}`)];
    // Checking a large skill must not hold up running calls.
    await setImmediate();
    if (readMatching(path, digest)) return;
    try {
      await writeFile(draft, content(), { mode: 0o600, flush: true });
      await rename(draft, path);
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
  }
}
