import { createHash, randomUUID } from "node:crypto";
import { globSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { unlessThrown } from "@skapi/protocol/result";
import { MINUTE } from "@skapi/protocol/units";
import { WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import { type Beginning, beginningOf } from "@skapi/workspace/beginning";
import type { Blobs } from "@skapi/workspace/blobs";
import type { Stamps } from "@skapi/workspace/content";
import type { PieceSource } from "@skapi/workspace/fetch";
import { layAsTheyCome, layOut, removeFolder, survey, type Survey } from "@skapi/workspace/folder";
import { differenceOf, type Manifest, NO_FILES } from "@skapi/workspace/manifest";
import { SCRATCH } from "../../shared/files/stores.ts";

const IDLE_MS = 10 * MINUTE;
/** What the idle folders may hold together. Their lists are in memory, and their files on disk. */
const MOST_IDLE = { folders: 16, files: WORKSPACE_LIMITS.files, bytes: 2 * WORKSPACE_LIMITS.bytes };
const EMPTY: Survey = { files: NO_FILES, strays: [] };

/** A manifest with the digest of its list. */
export interface Tree {
  digest: string;
  files: Manifest;
  bytes: number;
}

/** A folder that one call works in. */
export class WorkFolder {
  readonly dir: string;
  /** What it was last brought to. */
  tree: Tree = { digest: "", files: NO_FILES, bytes: 0 };
  #stamps: Stamps = new Map();
  /** Undefined while a skill may have written there. */
  #holds: Survey | undefined = EMPTY;
  /** All the paths that have been written since the last look, if that is known. */
  #written: Set<string> | undefined;

  constructor(parent: string) {
    this.dir = join(parent, `run-${randomUUID()}`);
  }

  /**
   * Before `bringTo`, while `lacking` of these files are fetched. Only an empty folder takes them as
   * they come, so one that holds far fewer is emptied.
   */
  async awaiting(files: Manifest, lacking: number): Promise<PieceSource["onFile"]> {
    if (lacking < 4 * this.tree.files.size) return undefined;
    this.#holds = this.#written = undefined;
    await removeFolder(this.dir);
    this.#stamps = new Map();
    const { holds, take } = layAsTheyCome(this.dir, files, this.#stamps);
    this.#holds = holds;
    return take;
  }

  /** `files` are the tree's, or those with a session's changes made. */
  async bringTo(tree: Tree, blobs: Blobs, files: Manifest = tree.files): Promise<void> {
    const from = this.#holds ?? (await this.survey().catch(() => undefined));
    this.#holds = this.#written = undefined;
    if (from === undefined) await removeFolder(this.dir);
    await layOut(this.dir, from ?? EMPTY, files, blobs, this.#stamps);
    this.tree = tree;
  }

  /** Right after `bringTo`, with the same files. */
  begin(blobs: Blobs, files: Manifest = this.tree.files): Promise<Beginning> {
    const { digest, files: sent } = this.tree;
    const carried = files === sent ? [] : [...differenceOf(sent, files)];
    const changes = carried.map(([path, entry]) => [path, entry?.digest, entry?.executable]);
    const name = createHash("sha256")
      .update(JSON.stringify([digest, changes]))
      .digest("hex");
    return beginningOf(this.dir, { name, files, stamps: this.#stamps, blobs });
  }

  /** As of the last survey. */
  get leftOut(): string[] {
    return this.#holds?.leftOut ?? [];
  }

  /** Once nothing more is written there. */
  async survey(): Promise<Survey> {
    this.#written = undefined;
    return (this.#holds = await this.look());
  }

  noteWrite(path: string | undefined): void {
    this.#written = path === undefined ? undefined : this.#written?.add(path);
  }

  look(): Promise<Survey> {
    // By inode, since a file may have several names, or be spelled in several ways.
    const inodes = this.#written?.values().map((path) => unlessThrown(() => lstatSync(path).ino));
    const written = inodes && new Set(inodes);
    this.#written = new Set();
    // The beginning keeps the stamps as they were.
    this.#stamps = new Map(this.#stamps);
    return survey(this.dir, this.tree.files, this.#stamps, written).catch((error: unknown) => {
      this.#written = undefined;
      throw error;
    });
  }
}

/** Keeps a call's folder a while, so that the sender's next call to that skill lays out less. */
export class WorkFolders {
  readonly #idle = new Map<string, { folder: WorkFolder; since: number }>();

  /** What a crash left behind is removed. */
  constructor(workspaces: string) {
    for (const stale of globSync(["*/run-*", ".purged-*", `${SCRATCH}*`], { cwd: workspaces }))
      void removeFolder(join(workspaces, stale)).catch(console.error);
  }

  take(parent: string, key: string): WorkFolder {
    const idle = this.#idle.get(`${parent} ${key}`);
    this.#idle.delete(`${parent} ${key}`);
    return idle?.folder ?? new WorkFolder(parent);
  }

  keep(parent: string, key: string, folder: WorkFolder): void {
    this.#drop(`${parent} ${key}`);
    this.#idle.set(`${parent} ${key}`, { folder, since: Date.now() });
    for (const oldest of this.#idle.keys()) {
      const trees = [...this.#idle.values()].map((idle) => idle.folder.tree);
      const fits =
        trees.length <= MOST_IDLE.folders &&
        trees.reduce((sum, { files }) => sum + files.size, 0) <= MOST_IDLE.files &&
        trees.reduce((sum, { bytes }) => sum + bytes, 0) <= MOST_IDLE.bytes;
      if (fits) return;
      this.#drop(oldest);
    }
  }

  discard({ dir }: WorkFolder): void {
    void removeFolder(dir).catch(console.error);
  }

  prune(now: number, retentionMs: number): void {
    for (const [key, { since }] of this.#idle)
      if (now - since >= Math.min(IDLE_MS, retentionMs)) this.#drop(key);
  }

  forget(parent: string): void {
    for (const key of this.#idle.keys()) if (key.startsWith(`${parent} `)) this.#idle.delete(key);
  }

  #drop(key: string): void {
    const idle = this.#idle.get(key);
    this.#idle.delete(key);
    if (idle !== undefined) this.discard(idle.folder);
  }
}
