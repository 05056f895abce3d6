// The journals of prompt skills' jobs. Each holds its skill's text and its caller's files, so it is
// a payload: private, bounded, and removed with the others.

import { existsSync, globSync } from "node:fs";
import { basename, join } from "node:path";
import type { Config } from "@skapi/host/home/config-schema";
import type { Effect } from "@skapi/protocol/authority";
import type { JsonObject } from "@skapi/protocol/json";
import type { Money } from "@skapi/protocol/money";
import type { JournalEntry } from "@skapi/tools/journal/entry";
import type { Stores } from "../../shared/files/stores.ts";
import { STRANGERS } from "../../shared/peers/peer.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { SessionFiles } from "../files/hosting.ts";
import { discardFolder, scratchFolder } from "../files/stored-changes.ts";
import type { HostedJob, Pause } from "./pauses.ts";

/** In units of the payload limit. */
const STRANGERS_PAYLOADS = 4;

interface JournalsParts {
  config: Pick<Config, "limits" | "retention">;
  store: Tables;
  stores: Pick<Stores, "dir" | "folderOf">;
}

/** A skill as its job has it. Without a key there is no snapshot, and only that digest will do. */
export interface PinnedSkill {
  id: string;
  key: string;
  digest: string;
  /** One that its model may bring in, and has not. The job can go on without it. */
  isUnused?: boolean;
}

export interface JournalHead {
  /** Its job's id. */
  job: string;
  peer: string;
  /** Which of the job's calls is its latest, from 0, and the caller's id for that. */
  call: number;
  callName: string;
  /** The pause at which its steps end, until a later call has added one. */
  pause: string | null;
  /** How often it has been taken up since its last step. */
  stalls: number;
  /** Of its latest call. */
  spentMs: number;
  steps: number;
  bytes: number;
  /** The called skill, and then the nested ones. */
  skills: PinnedSkill[];
}

/** What a call was admitted with. */
export interface StoredCall {
  job: HostedJob;
  name: string;
  version: string;
  input: JsonObject;
  price: Money | undefined;
  session: string | undefined;
  /** The digests of the lists that it offered, and what its session added to those files. */
  offered: string;
  earlier: SessionFiles | undefined;
  isResumed: boolean;
}

export interface StoredStep {
  entry: JournalEntry;
  /** The effects since the step before. */
  trace: Effect[];
  /** Set if it stands for all the steps up to it, which were dropped to make room. */
  isMerged?: true;
}

export interface StoredEnding {
  outcome: string;
  reason?: string | undefined;
  /** The start of its output, as JSON. */
  output?: string | undefined;
}

interface Contents {
  request: StoredCall;
  step: StoredStep;
  ending: StoredEnding;
}

export type JournalLine<Kind extends keyof Contents = keyof Contents> = {
  [One in Kind]: { kind: One; call: number; time: number; content: Contents[One] };
}[Kind];

const HEAD = `job, peer, call, call_name AS callName, pause, stalls, spent_ms AS spentMs, steps,
  bytes, skills`;
const IS_RUNNING = `EXISTS (SELECT 1 FROM requests
  WHERE sender = journals.sender AND id = journals.request AND state = 'started')`;
const IS_PAUSED = "EXISTS (SELECT 1 FROM pauses WHERE job = journals.job)";

export class Journals {
  readonly #parts: JournalsParts;

  constructor(parts: JournalsParts) {
    this.#parts = parts;
  }

  ofJob(job: string): JournalHead | undefined {
    return this.#select("job = ?", job)[0];
  }

  /** The one whose latest call came as this request. */
  ofRequest(sender: string, request: string): JournalHead | undefined {
    return this.#select("sender = ? AND request = ?", sender, request).at(-1);
  }

  /** Those with a call that its caller named so. Callers choose those names, so there may be several. */
  named(name: string): JournalHead[] {
    return this.#select(
      "job = ? OR job IN (SELECT job FROM journal_lines WHERE name = ?)",
      name,
      name,
    );
  }

  stateOf(job: string): "running" | Pause["kind"] | "ended" {
    const sql = `SELECT iif(${IS_RUNNING}, 'running',
      (SELECT kind FROM pauses WHERE job = journals.job ORDER BY rowid DESC)) AS state
      FROM journals WHERE job = ?`;
    const row = this.#parts.store.get<{ state: "running" | Pause["kind"] | null }>(sql, job);
    return row?.state ?? "ended";
  }

  lines<Kind extends keyof Contents>(job: string, ...kinds: Kind[]): JournalLine<Kind>[] {
    const rows = this.#parts.store.all<{ content: string }>(
      `SELECT kind, call, time, content FROM journal_lines
         WHERE job = ? AND kind IN (SELECT value FROM json_each(?)) ORDER BY rowid`,
      job,
      JSON.stringify(kinds),
    );
    return rows.map((row) => ({ ...row, content: JSON.parse(row.content) }) as JournalLine<Kind>);
  }

  /** Of its latest call. */
  last<Kind extends "request" | "ending">(
    head: JournalHead,
    kind: Kind,
  ): Contents[Kind] | undefined {
    const sql = "SELECT content FROM journal_lines WHERE job = ? AND kind = ? AND call = ?";
    const row = this.#parts.store.get<{ content: string }>(sql, head.job, kind, head.call);
    return row && (JSON.parse(row.content) as Contents[Kind]);
  }

  /** Enters a job's first call, or its next. `skill` is for the first. */
  beginCall(request: string, call: StoredCall, skill: PinnedSkill): JournalHead {
    const { job, name, session = null } = call;
    this.#parts.store.run(
      `INSERT INTO journals VALUES (?, ?, ?, ?, ?, 0, ?, NULL, 0, 0, 0, 0, 0, ?, ?) ON CONFLICT DO UPDATE SET
         sender = excluded.sender, request = excluded.request,
         session = coalesce(excluded.session, session), call = call + 1,
         call_name = excluded.call_name, spent_ms = 0, steps = 0`,
      job.id,
      job.sender,
      job.peer,
      request,
      session,
      name,
      Date.now(),
      JSON.stringify([skill]),
    );
    const head = this.ofJob(job.id)!;
    this.add(head, "request", call, name);
    return head;
  }

  /** It also stores the head as it is now. */
  add<Kind extends keyof Contents>(
    head: JournalHead,
    kind: Kind,
    content: Contents[Kind],
    name: string | null = null,
  ): void {
    const text = JSON.stringify(content);
    head.bytes += Buffer.byteLength(text);
    // Its peer may have been purged while it ran.
    if (!this.save(head)) return;
    const sql = "INSERT INTO journal_lines VALUES (?, ?, ?, ?, ?, ?)";
    this.#parts.store.run(sql, head.job, kind, head.call, name, Date.now(), text);
  }

  save({ job, pause, stalls, spentMs, steps, bytes, skills }: JournalHead): boolean {
    const { changes } = this.#parts.store.run(
      `UPDATE journals SET pause = ?, stalls = ?, spent_ms = ?, steps = ?, bytes = ?, changed_at = ?,
         skills = ? WHERE job = ?`,
      pause,
      stalls,
      Math.round(spentMs),
      steps,
      bytes,
      Date.now(),
      JSON.stringify(skills),
      job,
    );
    return changes > 0;
  }

  dropSteps(head: JournalHead): void {
    const { store } = this.#parts;
    store.run("DELETE FROM journal_lines WHERE job = ? AND kind = 'step'", head.job);
    const sql = "SELECT total(octet_length(content)) AS bytes FROM journal_lines WHERE job = ?";
    head.bytes = store.get<{ bytes: number }>(sql, head.job)?.bytes ?? 0;
  }

  /** A call's result has left. Gives whether the steps end with that call, so that a pause can go on from them. */
  noteDelivered(
    job: string,
    callName: string,
    pause: string | null,
    session: string | null,
  ): boolean {
    const sql = `UPDATE journals SET pause = ?, session = coalesce(?, session), changed_at = ?
      WHERE job = ? AND call_name = ?`;
    return this.#parts.store.run(sql, pause, session, Date.now(), job, callName).changes > 0;
  }

  /** Where its checkpoints are. */
  folderOf({ peer, job }: Pick<JournalHead, "peer" | "job">): string {
    return join(this.#parts.stores.folderOf(peer), "checkpoints", job);
  }

  /** A path for one run of it to work in. */
  newFolder({ peer }: Pick<JournalHead, "peer">): string {
    return scratchFolder(this.#parts.stores.folderOf(peer));
  }

  /** The checkpoints of a job that has paused count towards its peer's room. */
  noteFolderBytes(job: string, bytes: number): void {
    this.#parts.store.run("UPDATE journals SET folder_bytes = ? WHERE job = ?", bytes, job);
  }

  discardCheckpoints(head: Pick<JournalHead, "peer" | "job">, folder = ""): void {
    const path = join(this.folderOf(head), folder);
    if (existsSync(path)) discardFolder(this.#parts.stores.folderOf(head.peer), path);
  }

  /** The keys of the snapshots that jobs may yet go on with. */
  snapshotsInUse(): string[] {
    const open = this.#select(`${IS_RUNNING} OR ${IS_PAUSED}`);
    return open.flatMap(({ skills }) => skills.map(({ key }) => key));
  }

  remove(job: string): void {
    this.#delete("job = ?", job);
  }

  endSession(session: string): void {
    this.#delete("session = ?", session);
  }

  purge(peer: string): void {
    this.#delete("peer = ? OR sender = ?", peer, peer);
  }

  /** Those of finished jobs give way first, and then those of paused ones, the oldest first. */
  prune(now: number): void {
    const { config, store, stores } = this.#parts;
    const { payload, workspace_cache: own, workspace_caches: all } = config.limits;
    const isHeld = "EXISTS (SELECT 1 FROM pauses WHERE job = journals.job AND kind = 'hold')";
    this.#delete(
      `job IN (SELECT job FROM (
         SELECT job, peer, changed_at, ${IS_RUNNING} AS running, ${isHeld} AS held,
           sum(bytes) FILTER (WHERE NOT paused) OVER (ORDER BY changed_at DESC, job) AS finished,
           sum(size) OVER (PARTITION BY peer ORDER BY paused DESC, changed_at DESC, job) AS own,
           sum(size) OVER (ORDER BY paused DESC, changed_at DESC, job) AS together, paused
         FROM (SELECT *, ${IS_PAUSED} AS paused, bytes + ${IS_PAUSED} * folder_bytes AS size
           FROM journals) AS journals
       ) WHERE NOT running AND (changed_at < ? AND NOT held OR NOT paused AND finished > ?
         OR own > iif(peer = ?, ?, ?) OR together > ?))`,
      now - config.retention.payloads,
      config.limits.journals,
      STRANGERS,
      STRANGERS_PAYLOADS * payload,
      own,
      all,
    );
    for (const found of globSync("*/checkpoints/*", { cwd: stores.dir })) {
      const sql = `SELECT 1 FROM journals WHERE job = ? AND (${IS_RUNNING} OR ${IS_PAUSED})`;
      const folder = join(stores.dir, found);
      if (!store.get(sql, basename(found))) discardFolder(join(folder, "../.."), folder);
    }
  }

  /** A trigger deletes their lines, and the pauses that are nothing without them. */
  #delete(where: string, ...values: (string | number)[]): void {
    const doomed = this.#select(where, ...values);
    for (const head of doomed) {
      this.#parts.store.run("DELETE FROM journals WHERE job = ?", head.job);
      this.discardCheckpoints(head);
    }
  }

  #select(where: string, ...values: (string | number)[]): JournalHead[] {
    const rows = this.#parts.store.all<Omit<JournalHead, "skills"> & { skills: string }>(
      `SELECT ${HEAD} FROM journals WHERE ${where} ORDER BY changed_at`,
      ...values,
    );
    return rows.map((row) => ({ ...row, skills: JSON.parse(row.skills) as PinnedSkill[] }));
  }
}
