// What a task has beside its jobs. Results are the daemon's to keep, and are not copied here.

import { hash, randomUUID } from "node:crypto";
import { globSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unlessErrno, writePrivateFile } from "@skapi/host/files";
import { cacheFolder } from "@skapi/host/paths";
import { type JsonObject, parseJson } from "@skapi/protocol/json";

/** As A2A's JSON has it. */
export interface StatusJson {
  state: `TASK_STATE_${"SUBMITTED" | "WORKING" | "INPUT_REQUIRED" | "COMPLETED" | "FAILED" | "CANCELED" | "REJECTED"}`;
  timestamp: string;
  message?: JsonObject;
}

/** Stored as JSON. */
export interface TaskRecord {
  id: string;
  contextId: string;
  skill: string;
  /** The digest of each message that it has taken. */
  messages: string[];
  history: JsonObject[];
  /** Its latest call, and when that was made. */
  job: string;
  calledAt: number;
  /** What that call did not send. */
  unsent: string[];
  session?: string | undefined;
  /** Where the files that came in messages lie. The tasks of a session share it. */
  folder: string;
  /** Set once that call has ended. */
  status?: StatusJson | undefined;
  awaits?: "answer" | "resume" | undefined;
}

export class TaskRecords {
  readonly #dir: string;
  readonly #records = new Map<string, TaskRecord>();
  /** Outside the home, since no file in that is ever sent. */
  readonly filesDir: string;

  /** A gateway for another peer or folder has other tasks. */
  constructor(home: string, peer: string, shared: string | undefined) {
    const scope = hash("sha256", JSON.stringify([home, peer, shared])).slice(0, 16);
    this.filesDir = join(cacheFolder("skapi-a2a"), scope);
    this.#dir = join(home, "a2a", scope);
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    for (const name of globSync("*.json", { cwd: this.#dir })) {
      const record = parseJson(readFileSync(join(this.#dir, name), "utf8")) as unknown;
      if (record) this.#records.set((record as TaskRecord).id, record as TaskRecord);
    }
  }

  get(id: string): TaskRecord | undefined {
    return this.#records.get(id);
  }

  /** The latest first. */
  all(): TaskRecord[] {
    return [...this.#records.values()].toSorted((a, b) => b.calledAt - a.calledAt);
  }

  save(record: TaskRecord): TaskRecord {
    writePrivateFile(join(this.#dir, `${record.id}.json`), JSON.stringify(record));
    this.#records.set(record.id, record);
    return record;
  }

  remove({ id, folder }: TaskRecord): void {
    this.#records.delete(id);
    if (!this.#records.values().some((other) => other.folder === folder))
      rmSync(folder, { recursive: true, force: true });
    rmSync(join(this.#dir, `${id}.json`), { force: true });
  }

  /** On disk before the call is made, so that a message that is repeated after a crash finds it. */
  keyFor(digest: string): string {
    const path = join(this.#dir, `${digest}.key`);
    const key = unlessErrno(["ENOENT"], () => readFileSync(path, "utf8")) ?? randomUUID();
    writePrivateFile(path, key);
    return key;
  }

  dropKey(digest: string): void {
    rmSync(join(this.#dir, `${digest}.key`), { force: true });
  }
}
