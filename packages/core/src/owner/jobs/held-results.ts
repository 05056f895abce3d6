// The results that wait for the owner, or for their callers once they are released.

import { EventEmitter, once } from "node:events";
import type { Passage } from "@skapi/guard/runs";
import type { Config } from "@skapi/host/home/config-schema";
import type { Money } from "@skapi/protocol/money";
import type { Extras } from "@skapi/protocol/wire/envelope";
import type { FileChange } from "@skapi/workspace/changes";
import type { Stores } from "../../shared/files/stores.ts";
import { STRANGERS } from "../../shared/peers/peer.ts";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import type { Tables } from "../../shared/store/store.ts";
import { removeHeldFiles, StoredChanges } from "../files/stored-changes.ts";
import type { SendableBody } from "../requests/sendable.ts";
import type { FinishedTurn } from "../sessions/hosted.ts";
import { addPause, endPause, type HostedJob, jobPausedBy, newHostedId } from "./pauses.ts";

const STRANGERS_SHARE = 0.1;
/** In units of the payload limit. Strangers have no files. */
const STRANGERS_PAYLOADS = 4;

interface HeldParts {
  config: Pick<Config, "limits" | "retention">;
  store: Tables;
  stores: Stores;
  ownerLog: Pick<OwnerLog, "record">;
}

/** What its call was admitted on. Stored as JSON. */
export interface HeldTerms {
  skillName: string;
  version: string;
  model: string | undefined;
  price: Money | undefined;
}

/** All that a run gave beside its output and its files. */
export interface Work {
  isQuestion: boolean;
  /** It was cut off, and its job can go on. */
  isResumable: boolean;
  /** Whether it gives its caller anything to pay for. */
  isWork: boolean;
  isUnanswered: boolean;
  notes: string[];
  turn: FinishedTurn | undefined;
}

/** Stored as JSON. */
export interface HeldContent extends Work {
  request: string;
  changes: FileChange[] | undefined;
  /** What a release gives away, by each skill's id. */
  given: { skill: string; prints: number[]; passages: Passage[] }[];
}

export interface HeldResult {
  /** Its pause's. */
  id: string;
  job: HostedJob;
  /** The caller's id for the call that made it. */
  call: string;
  session: string | null;
  /**
   * A `delivered` one is kept for a caller whose copy was lost. Of a `withdrawn` one only the name is
   * kept, so that its caller cannot put another result under the id that the owner has looked at.
   */
  state: "held" | "released" | "delivered" | "withdrawn";
  heldAt: number;
  keptUntil: number;
  reason: string;
  terms: HeldTerms;
}

export type NewHold = Pick<HeldResult, "job" | "call" | "session" | "reason" | "terms"> & {
  content: Omit<HeldContent, "changes">;
  body: string;
  files: StoredChanges | undefined;
};

type Row = Omit<HeldResult, "job" | "terms"> & { terms: string };

const JOINED = `held_results JOIN pauses ON pauses.id = pause
  JOIN hosted_jobs ON hosted_jobs.id = pauses.job`;

export class HeldResults {
  readonly #parts: HeldParts;
  /** Emits a result's id when it has changed. */
  readonly #changes = new EventEmitter().setMaxListeners(0);

  constructor(parts: HeldParts) {
    this.#parts = parts;
  }

  /** Gives its id, or undefined if its peer has no room for another. */
  async add({ job, call, session, reason, terms, ...hold }: NewHold): Promise<string | undefined> {
    const { body, files } = hold;
    await files?.addOriginals();
    const content = JSON.stringify({ ...hold.content, changes: files?.changes });
    const bytes = Buffer.byteLength(body) + Buffer.byteLength(content) + (files?.cost ?? 0);
    if (!this.#makeRoom(job.peer, bytes)) return undefined;
    const id = newHostedId();
    files?.keepFor(job.peer, id);
    addPause(this.#parts.store, job, { id, kind: "hold", session });
    this.#parts.store.run(
      "INSERT INTO held_results VALUES (?, ?, 'held', 0, ?, ?, ?, ?, NULL, ?, ?)",
      id,
      call,
      Date.now(),
      bytes,
      reason,
      JSON.stringify(terms),
      content,
      body,
    );
    return id;
  }

  find(id: string): HeldResult | undefined {
    return this.#select("pause = ? AND state != 'withdrawn'", id)[0];
  }

  /** Those that are not delivered, whose call has this id. Withdrawn ones too. */
  named(call: string): HeldResult[] {
    return this.#select("call = ? AND state != 'delivered'", call);
  }

  waiting(): HeldResult[] {
    return this.#select("state = 'held'");
  }

  /** For the owner's eyes: nothing of it can be sent. */
  read({ id }: HeldResult): { content: HeldContent; body: string; extras: Extras | undefined } {
    const sql = "SELECT content, body, extras FROM held_results WHERE pause = ?";
    const row = this.#parts.store.get<{ content: string; body: string; extras: string | null }>(
      sql,
      id,
    );
    if (row === undefined) throw new Error(`the held result ${id} is gone`);
    const extras = row.extras === null ? undefined : (JSON.parse(row.extras) as Extras);
    return { content: JSON.parse(row.content) as HeldContent, body: row.body, extras };
  }

  /** What may go to its caller. `extras` are those that it was first delivered with. */
  released(held: HeldResult): ReturnType<HeldResults["read"]> & { body: SendableBody<"release"> } {
    if (held.state !== "released" && held.state !== "delivered")
      throw new Error(`the result ${held.id} is not released`);
    const { body, ...rest } = this.read(held);
    return { ...rest, body: body as SendableBody<"release"> };
  }

  filesOf({ id, job }: HeldResult, changes: FileChange[]): Promise<StoredChanges> {
    return StoredChanges.keptFor(this.#parts.stores, job.peer, id, changes);
  }

  /** Resolves when it is released or gone, or `signal` aborts. */
  async decided({ id }: HeldResult, signal: AbortSignal): Promise<void> {
    await once(this.#changes, id, { signal }).catch(() => {});
  }

  markShown({ id }: HeldResult): void {
    this.#parts.store.run("UPDATE held_results SET shown = 1 WHERE pause = ? AND NOT shown", id);
  }

  /** From now it waits for its caller, for as long as it could have waited for the owner. */
  release(held: HeldResult, how: string): void {
    const sql = "UPDATE held_results SET state = 'released', kept_since = ? WHERE pause = ?";
    this.#parts.store.run(sql, Date.now(), held.id);
    this.#announce(held, "released", how);
  }

  markDelivered({ id }: HeldResult, extras: Extras | undefined): void {
    const sql = "UPDATE held_results SET state = 'delivered', extras = ? WHERE pause = ?";
    this.#parts.store.run(sql, JSON.stringify(extras ?? {}), id);
    this.#leaveSession(id);
  }

  discard(held: HeldResult, why: string, event: "discarded" | "expired" = "discarded"): void {
    endPause(this.#parts.store, held.id);
    this.#removeFiles();
    if (held.state === "held" || held.state === "released") this.#announce(held, event, why);
  }

  /** Its caller no longer wants it. */
  withdraw(held: HeldResult): void {
    if (held.state === "withdrawn") return;
    const why = "its caller gave it up";
    const { changes: isKept } = this.#parts.store.run(
      `UPDATE held_results SET state = 'withdrawn', bytes = 0, content = '', body = ''
         WHERE pause = ? AND shown AND state = 'held'`,
      held.id,
    );
    if (!isKept) return this.discard(held, why);
    this.#leaveSession(held.id);
    this.#removeFiles();
    this.#announce(held, "discarded", why);
  }

  purge(peer: string): void {
    for (const held of this.#select("peer = ? OR sender = ?", peer, peer))
      this.discard(held, "its peer was purged");
  }

  prune(now: number): void {
    for (const held of this.#select("kept_since <= ?", now - this.#parts.config.retention.payloads))
      this.discard(held, "past retention.payloads", "expired");
    this.#removeFiles();
  }

  /** Only what was delivered gives way, so nothing that a peer does drops a result that waits. */
  #makeRoom(peer: string, bytes: number): boolean {
    const { store, config } = this.#parts;
    const { held_per_peer: most, payload, workspace_cache: own } = config.limits;
    const room =
      peer === STRANGERS
        ? { count: Math.ceil(most * STRANGERS_SHARE), bytes: STRANGERS_PAYLOADS * payload }
        : { count: most, bytes: own };
    const fits = (): boolean => {
      const used = store.get<{ count: number; bytes: number; together: number }>(
        `SELECT total(peer = ?) AS count, total(iif(peer = ?, bytes, 0)) AS bytes,
           total(bytes) AS together FROM ${JOINED} WHERE state != 'withdrawn'`,
        peer,
        peer,
      );
      return (
        used !== undefined &&
        used.count < room.count &&
        used.bytes + bytes <= room.bytes &&
        used.together + bytes <= config.limits.workspace_caches
      );
    };
    for (const held of this.#select("state = 'delivered' AND peer = ?", peer)) {
      if (fits()) return true;
      this.discard(held, "to make room");
    }
    return fits();
  }

  /** So that it no longer keeps the session from ending when idle. */
  #leaveSession(id: string): void {
    this.#parts.store.run("UPDATE pauses SET session = NULL WHERE id = ?", id);
  }

  #removeFiles(): void {
    removeHeldFiles(this.#parts.stores, (id) => this.find(id) === undefined);
  }

  #announce({ id, job, call, terms, reason }: HeldResult, event: string, how: string): void {
    const stranger = job.peer === STRANGERS;
    this.#parts.ownerLog.record({
      event,
      peer: stranger ? job.sender : job.peer,
      stranger,
      skill: terms.skillName,
      job: call,
      ...(job.name !== call && { partOf: job.name }),
      reason: `${how}; it was held for: ${reason}`,
    });
    this.#changes.emit(id);
  }

  #select(where: string, ...values: (string | number)[]): HeldResult[] {
    const rows = this.#parts.store.all<Row>(
      `SELECT pause AS id, call, session, state, time AS heldAt, kept_since + ? AS keptUntil, reason,
         held_results.terms
       FROM ${JOINED} WHERE ${where} ORDER BY time, pause`,
      this.#parts.config.retention.payloads,
      ...values,
    );
    return rows.map((row) => ({
      ...row,
      job: jobPausedBy(this.#parts.store, row.id, "hold")!,
      terms: JSON.parse(row.terms) as HeldTerms,
    }));
  }
}
