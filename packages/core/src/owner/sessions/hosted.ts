// The sessions that peers have with this home's skills. An idle one is only rows on the disk.

import { randomBytes } from "node:crypto";
import type { GuardMemory } from "@skapi/guard/notes";
import type { Config } from "@skapi/host/home/config-schema";
import type { Json } from "@skapi/protocol/json";
import { KIB } from "@skapi/protocol/units";
import type { SessionReport } from "@skapi/protocol/wire/sessions";
import { cut, type PastTurn } from "@skapi/agent/conversation";
import type { Catalog } from "../catalog/catalog.ts";
import type { SessionFiles } from "../files/hosting.ts";
import type { Tables } from "../../shared/store/store.ts";
import { access } from "../../shared/peers/access.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import type { Stores } from "../../shared/files/stores.ts";
import { SessionTmps } from "./session-tmps.ts";
import { hasUsedUp } from "../../shared/peers/history.ts";

/** Characters that are kept of each side of a turn. No model would be shown more. */
const KEPT = { user: 256 * KIB, assistant: 64 * KIB };
/** In units of the payload limit: what one peer's histories may hold together. */
const PEERS_PAYLOADS = 16;

interface HostedParts {
  config: Pick<Config, "limits" | "retention">;
  store: Tables;
  stores: Pick<Stores, "dir" | "folderOf">;
  peers: Pick<Peers, "ofSender" | "onChange" | "inForce" | "lapses">;
  catalog: Pick<Catalog, "find" | "nameOf">;
}

/** Whose a session is. One member of a team has nothing of another's. */
export interface Holder {
  sender: string;
  peer: string;
  /** An id. */
  skill: string;
}

export interface HostedSession extends Omit<Holder, "skill"> {
  id: string;
  /** The name that it has now. */
  skill: string;
  startedAt: number;
  usedAt: number;
  turns: number;
  /** The pause that its next turn answers, if its last one asked a question. */
  question: string | null;
}

/** What a turn leaves for the next. */
export interface Handover {
  state: Json | undefined;
  /** Set if the state may hold a model's words. */
  memory?: GuardMemory | undefined;
  files: SessionFiles | undefined;
  /** The id of its /tmp's checkpoint. */
  tmp?: string | undefined;
}

/** A turn that has run, and enters its session when its caller gets it. Stored as JSON while it is held. */
export interface FinishedTurn extends Pick<Handover, "state" | "memory"> {
  /** How many turns the session had when it ran. */
  follows: number;
  said: PastTurn | undefined;
  /** Undefined if it had no workspace. */
  files: Pick<SessionFiles, "sent"> | undefined;
  /** Where its job has its /tmp, if it wrote there. Never of a held turn, since the owner is not shown /tmp. */
  tmp?: { store: string; checkpoint: string } | undefined;
}

const COLUMNS = `id, sender, peer, skill, started_at AS startedAt, used_at AS usedAt, turns,
  (SELECT id FROM pauses WHERE session = sessions.id AND kind = 'question') AS question`;
/** It is not idle while the owner holds one of its turns. */
const IS_IDLE = `used_at <= ?
  AND NOT EXISTS (SELECT 1 FROM pauses WHERE session = sessions.id AND kind = 'hold')`;

export class HostedSessions {
  readonly #parts: HostedParts;
  /** A session's data is a payload, and is kept no longer than one. */
  readonly idleMs: number;
  readonly tmps: SessionTmps;

  constructor(parts: HostedParts) {
    const { limits, retention } = parts.config;
    this.#parts = parts;
    this.tmps = new SessionTmps(parts.stores, parts.config);
    this.idleMs = Math.min(limits.session_idle, retention.payloads);
    parts.peers.onChange(({ id }) => this.endLapsed(id));
  }

  /** The same for one that never was, has ended, or is another's. */
  find({ sender, peer, skill }: Holder, id: string): HostedSession | undefined {
    return this.#select(
      "id = ? AND sender = ? AND peer = ? AND skill = ?",
      id,
      sender,
      peer,
      skill,
    )[0];
  }

  byId(id: string): HostedSession | undefined {
    return this.#select("id = ?", id)[0];
  }

  list(): HostedSession[] {
    return this.#select("1");
  }

  turnsLeft(session: HostedSession | undefined): number {
    return this.idleMs > 0 ? this.#parts.config.limits.session_turns - (session?.turns ?? 0) : 0;
  }

  history({ id }: HostedSession): PastTurn[] {
    const sql = "SELECT user, assistant FROM session_turns WHERE session = ? ORDER BY turn";
    return this.#parts.store.all<PastTurn>(sql, id);
  }

  handover({ id }: HostedSession): Handover {
    const sql = "SELECT legacy FROM sessions WHERE id = ?";
    return JSON.parse(
      this.#parts.store.get<{ legacy: string }>(sql, id)?.legacy ?? "{}",
    ) as Handover;
  }

  /** After a turn that succeeded. Undefined if the session ends with it, or has ended meanwhile. */
  record(
    holder: Holder,
    session: HostedSession | undefined,
    turn: PastTurn | undefined,
    handover: Handover,
    isPaused: boolean,
  ): SessionReport | undefined {
    const { store } = this.#parts;
    const id = session?.id ?? randomBytes(10).toString("hex");
    const turnsLeft = this.turnsLeft(session) - 1;
    const wasEnded = session && !store.get("SELECT 1 FROM sessions WHERE id = ?", id);
    if (wasEnded || turnsLeft <= 0 || this.#hasLapsed(holder, isPaused)) {
      this.end(id);
      return undefined;
    }

    const [now, turns] = [Date.now(), (session?.turns ?? 0) + 1];
    const texts = turn ? [cut(turn.user, KEPT.user), cut(turn.assistant, KEPT.assistant)] : [];
    store.run(
      `INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         used_at = excluded.used_at, turns = excluded.turns, bytes = bytes + excluded.bytes,
         legacy = excluded.legacy`,
      id,
      holder.sender,
      holder.peer,
      holder.skill,
      now,
      now,
      turns,
      Buffer.byteLength(texts.join("")),
      JSON.stringify(handover),
    );
    if (turn)
      store.run("INSERT INTO session_turns VALUES (?, ?, ?, ?, ?)", id, turns, now, ...texts);
    return { id, turnsLeft, idleMs: this.idleMs };
  }

  end(id: string): void {
    this.#delete("id = ?", id);
  }

  purge(peer: string): void {
    this.#delete("peer = ? OR sender = ?", peer, peer);
  }

  /** Access that is given back does not bring a session back, so this follows each change of it. */
  endLapsed(peer?: string): void {
    const holders = this.#parts.store.all<Holder>(
      `SELECT DISTINCT sender, peer, skill FROM sessions${peer ? " WHERE peer = ?" : ""}`,
      ...(peer ? [peer] : []),
    );
    for (const { sender, peer: id, skill } of holders.filter((one) => this.#hasLapsed(one, true)))
      this.#delete("peer = ? AND sender = ? AND skill = ?", id, sender, skill);
  }

  /** `inUse` are those with a turn under way, which are not idle. */
  prune(now: number, inUse: Iterable<string>): void {
    const { store, config } = this.#parts;
    const { sessions_per_peer: most, payload } = config.limits;
    this.endLapsed();
    this.#delete(
      `id NOT IN (SELECT value FROM json_each(?)) AND id IN (SELECT id FROM (
         SELECT id, ${IS_IDLE} AS idle, count(*) OVER newer AS number, sum(bytes) OVER newer AS total
           FROM sessions WINDOW newer AS (PARTITION BY peer ORDER BY used_at DESC, id)
       ) WHERE idle OR number > ? OR total > ?)`,
      JSON.stringify([...inUse]),
      now - this.idleMs,
      most,
      PEERS_PAYLOADS * payload,
    );
    store.run("DELETE FROM session_turns WHERE time < ?", now - config.retention.payloads);
    this.tmps.prune((id) => store.get("SELECT 1 FROM sessions WHERE id = ?", id) !== undefined);
  }

  /** A skill that is broken or waits for approval is closed only for the moment. A grant's last job `mayGoOn`. */
  #hasLapsed({ sender, peer, skill }: Holder, mayGoOn: boolean): boolean {
    const account = this.#parts.peers.ofSender(sender);
    const { id, standing } = account;
    const entry = this.#parts.catalog.find(this.#parts.catalog.nameOf(skill));
    if (id !== peer || standing.blocked || standing.denied.includes(skill)) return true;
    if (entry?.skill === undefined) return false;
    // Its access may yet come back, and no turn is admitted meanwhile.
    if (mayGoOn && this.#parts.peers.lapses.has(account)) return false;
    const { open, why } = access(this.#parts.peers.inForce(standing), {
      ...entry,
      state: "served",
    });
    const isLastJob = (): boolean =>
      why !== "quarantined" && hasUsedUp(this.#parts.store, id, skill);
    return !entry.skill.takesSessions || !(open || (mayGoOn && isLastJob()));
  }

  #select(where: string, ...values: string[]): HostedSession[] {
    const rows = this.#parts.store.all<HostedSession>(
      `SELECT ${COLUMNS} FROM sessions WHERE ${where} AND NOT (${IS_IDLE}) AND turns < ? ORDER BY used_at DESC`,
      ...values,
      Date.now() - this.idleMs,
      this.#parts.config.limits.session_turns,
    );
    return rows.map((row) => ({ ...row, skill: this.#parts.catalog.nameOf(row.skill) }));
  }

  /** A trigger deletes their turns. */
  #delete(where: string, ...values: (string | number)[]): void {
    const { store } = this.#parts;
    const sql = `SELECT id, peer FROM sessions WHERE ${where}`;
    for (const one of store.all<{ id: string; peer: string }>(sql, ...values))
      this.tmps.discard(one);
    store.run(`DELETE FROM sessions WHERE ${where}`, ...values);
  }
}
