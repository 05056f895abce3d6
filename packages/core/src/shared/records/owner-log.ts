import { EventEmitter, once } from "node:events";
import type { Config } from "@skapi/host/home/config-schema";
import type { LogEntry } from "@skapi/protocol/control/records";
import type { Store } from "../store/store.ts";

const MAX_SKILL_LENGTH = 200;
const MAX_REASON_LENGTH = 4000;
/** Strangers' entries have their own, smaller cap, so that they cannot push the others out. */
const STRANGERS_SHARE = 0.1;

type Detail = Pick<
  LogEntry,
  | "job"
  | "partOf"
  | "version"
  | "outcome"
  | "ms"
  | "guardMs"
  | "trace"
  | "fields"
  | "workspace"
  | "history"
  | "wanted"
>;

export interface NewLogEntry extends Detail {
  event: string;
  /** An id. */
  peer?: string | undefined;
  stranger?: boolean;
  skill?: string | null | undefined;
  reason?: string | undefined;
}

export interface LogQuery {
  after?: number | undefined;
  limit: number;
  event?: string | undefined;
  peer?: string | undefined;
  skill?: string | undefined;
  job?: string | undefined;
}

type Row = Pick<LogEntry, "event" | "peer" | "skill" | "reason"> & {
  id: number;
  time: number;
  detail: string;
};

/** The owner's log. It has the reasons that peers never get. */
export class OwnerLog {
  readonly #store: Store;
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(store: Store) {
    this.#store = store;
  }

  record(entry: NewLogEntry): void {
    const { event, peer, stranger, skill, reason, ...detail } = entry;
    this.#store.run(
      "INSERT INTO audit (time, event, peer, stranger, skill, reason, detail) VALUES (?,?,?,?,?,?,?)",
      Date.now(),
      event,
      peer ?? null,
      Number(stranger ?? false),
      skill?.slice(0, MAX_SKILL_LENGTH) ?? null,
      reason?.slice(0, MAX_REASON_LENGTH) ?? null,
      JSON.stringify(detail),
    );
    this.#events.emit("entry", entry);
  }

  onEntry(listener: (entry: NewLogEntry) => void): void {
    this.#events.on("entry", listener);
  }

  lastTime(): number | undefined {
    return this.#store.get<Row>("SELECT time FROM audit ORDER BY id DESC LIMIT 1")?.time;
  }

  async nextEntry(signal: AbortSignal): Promise<void> {
    await once(this.#events, "entry", { signal });
  }

  /** An entry's `peer` is still an id. */
  read({ after, limit, event, peer, skill, job }: LogQuery): {
    entries: LogEntry[];
    cursor: number;
  } {
    const rows = this.#store.all<Row>(
      `SELECT * FROM audit WHERE id > ? AND (? IS NULL OR event = ?) AND (? IS NULL OR peer = ?)
         AND (? IS NULL OR skill = ?) AND (? IS NULL OR ? IN (detail ->> 'job', detail ->> 'partOf'))
         ORDER BY id ${after === undefined ? "DESC" : "ASC"} LIMIT ?`,
      after ?? 0,
      ...[event, peer, skill, job].flatMap((filter) => [filter ?? null, filter ?? null]),
      limit,
    );
    if (after === undefined) rows.reverse();
    const more = after !== undefined && rows.length === limit;
    const newest = more ? rows.at(-1) : this.#store.get<Row>("SELECT max(id) AS id FROM audit");
    const entries = rows.map((row) => ({
      id: row.id,
      time: new Date(row.time).toISOString(),
      event: row.event,
      peer: row.peer,
      peerId: row.peer,
      skill: row.skill,
      reason: row.reason,
      ...(JSON.parse(row.detail) as Detail),
    }));
    return { entries, cursor: newest?.id ?? after ?? 0 };
  }

  prune({ logs, log_entries: entries }: Config["retention"], now: number): void {
    this.#store.run(
      `DELETE FROM audit WHERE stranger AND id <=
         (SELECT id FROM audit WHERE stranger ORDER BY id DESC LIMIT 1 OFFSET ?)`,
      Math.ceil(entries * STRANGERS_SHARE),
    );
    this.#store.run(
      "DELETE FROM audit WHERE id <= (SELECT id FROM audit ORDER BY id DESC LIMIT 1 OFFSET ?)",
      entries,
    );
    this.#store.run(
      `DELETE FROM audit WHERE id <
         coalesce((SELECT id FROM audit WHERE time >= ? ORDER BY id LIMIT 1), 9e18)`,
      now - logs,
    );
  }
}
