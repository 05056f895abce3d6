import { SkapiError } from "@skapi/protocol/errors";
import { DAY, MINUTE } from "@skapi/protocol/units";
import type { OwnerLog } from "../records/owner-log.ts";
import type { Store } from "../store/store.ts";
import { changesBetween } from "./changes.ts";
import { checkName, freeName, nameKey } from "./names.ts";
import {
  narrowed,
  type Narrowing,
  nextExpiry,
  renameSkill,
  type Standing,
  STRANGER,
  tierOf,
} from "./standing.ts";

/** An inbox, a team of inboxes, or all strangers together. */
export interface Peer {
  readonly id: string;
  name: string;
  /** False once removed: its name is free again, and its record stays. */
  listed: boolean;
  readonly standing: Standing;
  lastSeen: number | null;
}

/**
 * Identities cost nothing, so senders that the owner has never dealt with share one account:
 * one budget, one leak ledger and one set of quarantines.
 */
export const STRANGERS = "strangers";
export const TEAM_PREFIX = "team:";

const MEMBER_IDLE_MS = 30 * DAY;
const MAX_MEMBERS = 1000;

interface Row {
  id: string;
  name: string;
  listed: number;
  standing: string;
  last_seen: number | null;
}

/** The peers as the code that answers them has them: nothing here can widen anyone's access. */
export type PeerGate = Pick<
  Peers,
  "all" | "get" | "ofSender" | "seen" | "narrow" | "dueExpiry" | "strangers"
>;

/** The table of peers, held in memory and written through. */
export class Peers {
  readonly #store: Store;
  readonly #ownerLog: OwnerLog;
  /** Names that `config.yaml` has settings for. */
  readonly #configured: string[];
  readonly #byId = new Map<string, Peer>();
  #teamOfInbox = new Map<string, string>();
  readonly #listeners: ((peer: Peer) => void)[] = [];
  readonly strangers: Peer;
  /** No term or grant ends before this. */
  #earliestExpiry = 0;

  constructor(store: Store, ownerLog: OwnerLog, configured: Iterable<string>) {
    this.#configured = [...configured];
    this.#store = store;
    this.#ownerLog = ownerLog;
    for (const row of store.all<Row>("SELECT * FROM peers ORDER BY rowid")) {
      const { id, name, last_seen: lastSeen } = row;
      const standing = JSON.parse(row.standing) as Standing;
      this.#byId.set(id, { id, name, listed: row.listed === 1, standing, lastSeen });
    }
    this.strangers = this.#byId.get(STRANGERS) ?? unlisted(STRANGERS, "(strangers)");
    this.#byId.set(STRANGERS, this.strangers);
    this.#loadMembers();
  }

  all(): Peer[] {
    return [...this.#byId.values()];
  }

  /** An id with no row gives a peer that is stored only if it is listed or changed. */
  get(id: string): Peer {
    return this.#byId.get(id) ?? unlisted(id, id);
  }

  named(name: string): Peer | undefined {
    const key = nameKey(name);
    return this.#byId.values().find((peer) => peer.listed && nameKey(peer.name) === key);
  }

  teamOf(inbox: string): Peer | undefined {
    return this.#byId.get(this.#teamOfInbox.get(inbox) ?? "");
  }

  /** Whose standing a message from this inbox is judged by. */
  ofSender(inbox: string): Peer {
    const own = this.#byId.get(inbox);
    return own?.standing.blocked ? own : (this.teamOf(inbox) ?? own ?? this.strangers);
  }

  /** Lists a peer, under a name that no other has. Its own suggestion also avoids those that are kept. */
  list(id: string, wanted: string, { suggested }: { suggested: boolean }): Peer {
    const peer = this.get(id);
    if (peer.listed) return peer;
    const taken = (name: string): boolean =>
      this.named(name) !== undefined || (suggested && this.#isKept(name, id));
    return this.#save(Object.assign(peer, { name: freeName(wanted, taken), listed: true }));
  }

  checkFree(name: string, forId: string): void {
    const holder = this.named(checkName(name));
    if (holder !== undefined && holder.id !== forId) {
      throw new SkapiError(
        "CONFLICT",
        `Another peer is called ${name}. See them with: skapi peers`,
      );
    }
  }

  rename(peer: Peer, name: string): Peer {
    this.checkFree(name, peer.id);
    return this.#save(Object.assign(peer, { name, listed: true }));
  }

  unlist(peer: Peer): void {
    this.#dropMembers("team = ?", peer.id);
    this.#save(Object.assign(peer, { listed: false }));
  }

  /** The only way that access widens: by the owner's command, or by an invite that the owner made. */
  byOwner(peer: Peer, act: (standing: Standing) => Standing, cause: string): void {
    this.#change(peer, act(peer.standing), cause);
  }

  narrow(peer: Peer, event: Narrowing, cause: string, time = Date.now()): void {
    this.#change(peer, narrowed(peer.standing, event, time), cause, time);
  }

  /** After each change of a peer's standing. */
  onChange(listener: (peer: Peer) => void): void {
    this.#listeners.push(listener);
  }

  /** For a rename that the owner has approved. */
  renameSkill(from: string, to: string): void {
    for (const peer of this.all())
      this.byOwner(peer, (standing) => renameSkill(standing, from, to), `${from} became ${to}`);
  }

  /** When the first of all terms and grants ended, if one has by `now`. */
  dueExpiry(now: number): number | undefined {
    if (this.#earliestExpiry > now) return undefined;
    this.#earliestExpiry = this.all().reduce(
      (first, { standing }) => Math.min(first, nextExpiry(standing)),
      Infinity,
    );
    return this.#earliestExpiry > now ? undefined : this.#earliestExpiry;
  }

  #change(peer: Peer, next: Standing, cause: string, time = Date.now()): void {
    if (next === peer.standing) return;
    const changes = changesBetween(peer.standing, next);
    this.#save(Object.assign(peer, { standing: next }));
    this.#earliestExpiry = Math.min(this.#earliestExpiry, nextExpiry(next));
    for (const { change, skill, until } of changes) {
      this.#store.run(
        "INSERT INTO history (time, peer, change, skill, tier, until, cause) VALUES (?,?,?,?,?,?,?)",
        time,
        peer.id,
        change,
        skill,
        tierOf(next),
        until,
        cause,
      );
      this.#ownerLog.record({
        event: "trust",
        peer: peer.id,
        skill,
        reason: `${change}: ${cause}`,
      });
    }
    if (changes.length > 0) for (const listener of this.#listeners) listener(peer);
  }

  /** Kept to the minute, so that it costs a call no write. */
  seen(peer: Peer, inbox: string, now: number): void {
    if (peer.id.startsWith(TEAM_PREFIX)) {
      const sql = "UPDATE members SET last_seen = ? WHERE inbox = ? AND last_seen < ?";
      this.#store.run(sql, now, inbox, now - MINUTE);
    }
    if (now - (peer.lastSeen ?? 0) > MINUTE) this.#save(Object.assign(peer, { lastSeen: now }));
  }

  join(team: Peer, inbox: string, now: number): void {
    this.#store.run("REPLACE INTO members VALUES (?, ?, ?)", inbox, team.id, now);
    this.#teamOfInbox.set(inbox, team.id);
    this.#dropMembers(
      "inbox IN (SELECT inbox FROM members WHERE team = ? ORDER BY last_seen DESC LIMIT -1 OFFSET ?)",
      team.id,
      MAX_MEMBERS,
    );
  }

  leaveTeam(inbox: string): void {
    this.#dropMembers("inbox = ?", inbox);
  }

  countMembers(peer: Peer): number | null {
    if (!peer.id.startsWith(TEAM_PREFIX)) return null;
    const sql = "SELECT count(*) AS n FROM members WHERE team = ?";
    return this.#store.get<{ n: number }>(sql, peer.id)?.n ?? 0;
  }

  pruneMembers(now: number): void {
    this.#dropMembers("last_seen < ?", now - MEMBER_IDLE_MS);
  }

  #dropMembers(where: string, ...values: (string | number)[]): void {
    if (this.#store.run(`DELETE FROM members WHERE ${where}`, ...values).changes > 0)
      this.#loadMembers();
  }

  #loadMembers(): void {
    const rows = this.#store.all<{ inbox: string; team: string }>(
      "SELECT inbox, team FROM members",
    );
    this.#teamOfInbox = new Map(rows.map(({ inbox, team }) => [inbox, team]));
  }

  /** By an open invite, by `config.yaml`, or by the record of a removed peer. */
  #isKept(name: string, forId: string): boolean {
    const invites = this.#store.all<{ name: string }>(
      "SELECT name FROM invites WHERE name IS NOT NULL AND used = 0 AND NOT revoked AND expires_at > ?",
      Date.now(),
    );
    const holders = [...invites, ...this.all().filter(({ id }) => id !== forId)];
    return [...this.#configured, ...holders.map((holder) => holder.name)]
      .map(nameKey)
      .includes(nameKey(name));
  }

  #save(peer: Peer): Peer {
    this.#byId.set(peer.id, peer);
    this.#store.run(
      `INSERT INTO peers VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = excluded.name,
         listed = excluded.listed, standing = excluded.standing, last_seen = excluded.last_seen`,
      peer.id,
      peer.name,
      Number(peer.listed),
      JSON.stringify(peer.standing),
      peer.lastSeen,
    );
    return peer;
  }
}

function unlisted(id: string, name: string): Peer {
  return { id, name, listed: false, standing: STRANGER, lastSeen: null };
}
