import { MINUTE } from "@skapi/protocol/units";
import type { OwnerLog } from "../records/owner-log.ts";
import type { Tables } from "../store/store.ts";
import { inherit } from "./acts.ts";
import { narrowed, type Narrowing } from "./falls.ts";
import { CALLS_USED_UP, changesBetween } from "./history.ts";
import { beforeLapse, Lapses } from "./lapses.ts";
import { Members } from "./members.ts";
import { freeName, nameKey, NameIndex } from "./names.ts";
import { type Peer, STRANGERS } from "./peer.ts";
import { grantsOf, nextExpiry, type Standing, STRANGER, tierOf, wasEverGiven } from "./standing.ts";

interface PeerParts {
  store: Tables;
  ownerLog: Pick<OwnerLog, "record">;
  skillName: (id: string) => string;
  /** Names that `config.yaml` has settings for. */
  configured: Iterable<string>;
  /** An end after this time may be the work of a wrong clock. */
  settled?: () => number;
}

type Row = Omit<Peer, "standing"> & { standing: string };

/** The peers as the code that answers them has them: nothing here can widen anyone's access. */
export type PeerGate = Pick<
  Peers,
  "get" | "ofSender" | "inForce" | "seen" | "narrow" | "spendCall" | "strangers"
>;

/** The accounts, held in memory and written through. Finding one never looks at the others. */
export class Peers {
  readonly members: Members;
  readonly lapses: Lapses;
  readonly strangers: Peer;
  readonly #parts: PeerParts;
  readonly #configured: Set<string>;
  readonly #byId = new Map<string, Peer>();
  readonly #names = new NameIndex<Peer>();
  readonly #listeners: ((peer: Peer) => void)[] = [];
  /** No entry ends before this. */
  #earliestExpiry = 0;

  constructor(parts: PeerParts) {
    this.#parts = parts;
    this.#configured = new Set([...parts.configured].map(nameKey));
    this.lapses = new Lapses(parts.store);
    this.members = new Members(parts.store);
    const sql =
      "SELECT id, name, state, standing, revision, last_seen AS lastSeen FROM accounts ORDER BY rowid";
    for (const row of parts.store.all<Row>(sql))
      this.#hold({ ...row, standing: JSON.parse(row.standing) as Standing });
    this.strangers =
      this.#byId.get(STRANGERS) ?? this.#hold({ ...this.get(STRANGERS), name: "(strangers)" });
  }

  all(): Peer[] {
    return [...this.#byId.values()];
  }

  inOrder(): readonly Peer[] {
    return this.#names.inOrder();
  }

  has(id: string): boolean {
    return this.#byId.has(id);
  }

  /** An id with no row gives a stranger, which is stored only if it is listed or blocked. */
  get(id: string): Peer {
    const stranger = {
      state: "stranger",
      standing: STRANGER,
      revision: 0,
      lastSeen: null,
    } as const;
    return this.#byId.get(id) ?? { id, name: id, ...stranger };
  }

  /** Removed ones too. */
  named(name: string): readonly Peer[] {
    return this.#names.named(name);
  }

  /** The one account that an identity belongs to. */
  accountOf(inbox: string): Peer {
    return this.get(this.members.of(inbox)?.account ?? inbox);
  }

  /** Whose standing a message from this inbox is judged by. One member can be blocked alone. */
  ofSender(inbox: string): Peer {
    const own = this.#byId.get(inbox);
    if (own?.standing.blocked) return own;
    const account = this.accountOf(inbox);
    return account.state === "stranger" ? this.strangers : account;
  }

  /** Until it is given something, having a row frees nobody from the strangers' quarantines. */
  inForce(standing: Standing): Standing {
    const { quarantined } = this.strangers.standing;
    if (quarantined.length === 0 || wasEverGiven(standing)) return standing;
    return { ...standing, quarantined: [...standing.quarantined, ...quarantined] };
  }

  /** The name that a peer gets if it is listed. Its own suggestion avoids every name on record. */
  nameFor(id: string, wanted: string, by: "owner" | "peer"): string {
    return freeName(wanted, (name) => {
      const others = this.named(name).filter((other) => other.id !== id);
      if (by === "peer") return others.length > 0 || this.#configured.has(nameKey(name));
      return others.some(({ state }) => state === "listed");
    });
  }

  enter(peer: Peer, name: string, state: Peer["state"]): Peer {
    if (peer.name === name && peer.state === state) return peer;
    if (peer.state !== "stranger" && peer.name !== name) {
      const reason = `${peer.name} -> ${name}`;
      this.#parts.ownerLog.record({ event: "rename", peer: peer.id, reason });
    }
    this.#names.remove(peer);
    const revision = peer.revision + Number(peer.state !== state);
    return this.#save(this.#hold(Object.assign(peer, { name, state, revision })));
  }

  /** An invited account turns out to be `peer`, which takes over all that was decided about it. */
  takeOver(peer: Peer, invited: Peer, prices: "its own" | "the invite's"): void {
    const { store } = this.#parts;
    const clash = prices === "its own" ? "IGNORE" : "REPLACE";
    store.run(`UPDATE OR ${clash} prices SET peer = ? WHERE peer = ?`, peer.id, invited.id);
    store.run("DELETE FROM prices WHERE peer = ?", invited.id);
    for (const table of ["history", "audit"])
      store.run(`UPDATE ${table} SET peer = ? WHERE peer = ?`, peer.id, invited.id);
    store.run("UPDATE invites SET account = ? WHERE account = ?", peer.id, invited.id);
    if (invited.standing !== STRANGER)
      store.run("UPDATE okrs SET peers = replace(peers, ?, ?)", invited.id, peer.id);
    this.#forget(invited);
    this.#set(peer, inherit(peer.standing, invited.standing), true);
  }

  /** A demotion voids the invites from before it, so its time follows theirs, whatever the clock says. */
  afterInvites(now: number): number {
    const sql = "SELECT max(created_at) AS time FROM invites";
    return Math.max(now, this.#parts.store.get<{ time: number | null }>(sql)?.time ?? now);
  }

  /** Likewise for a new invite. */
  afterDemotions(now: number): number {
    const times = this.#byId.values().map(({ standing }) => standing.demotedAt ?? -Infinity);
    return times.reduce((latest, time) => Math.max(latest, time + 1), now);
  }

  /** The only way that access widens: by the owner's command, or by an invite that the owner made. */
  byOwner(peer: Peer, next: Standing, cause: string): void {
    this.#change(peer, next, cause, Date.now(), true);
  }

  narrow(peer: Peer, event: Narrowing, cause: string, time = Date.now()): void {
    const at = event.by === "failure" ? this.afterInvites(time) : time;
    const next = narrowed(peer.standing, event, at);
    const isForeseen =
      event.by === "failure"
        ? next.entries === peer.standing.entries
        : ["call", "success", "expiry"].includes(event.by);
    const isByClock =
      event.by === "expiry" ||
      (event.by === "finished OKR" &&
        peer.standing.parts.some(({ okr, deadline }) => okr === event.okr && deadline === time));
    if (isByClock && time > (this.#parts.settled?.() ?? Infinity))
      this.lapses.note(peer, next, peer.revision + Number(!isForeseen), time);
    this.#change(peer, next, cause, time, !isForeseen);
  }

  /** Gives how to return the call, which does nothing once anything else was decided about the peer. */
  spendCall(peer: Peer, skill: string): () => void {
    const { standing, revision } = peer;
    this.narrow(peer, { by: "call", skill }, CALLS_USED_UP);
    const { entries: left } = peer.standing;
    return () => {
      const spent = grantsOf(standing, skill).find((one) => !left.includes(one));
      if (spent === undefined || peer.revision !== revision) return;
      const now = grantsOf(peer.standing, skill).find(({ id }) => id === spent.id);
      const gone = [{ ...spent, callsLeft: (now?.callsLeft ?? 0) + 1 }];
      const next = beforeLapse(peer.standing, { gone, came: [spent.id], parts: [] });
      this.#change(peer, next, "a call was returned, since the model was out", Date.now(), false);
    };
  }

  /** Gives back what ended at a time that has not come after all. Gives the parts in OKRs among it. */
  undoLapses(settled: number, now: number): { peer: Peer; okr: number }[] {
    return this.lapses.take(settled, now).flatMap(({ peer: id, revision, lapse }) => {
      const peer = this.get(id);
      if (peer.revision !== revision) return [];
      this.#change(peer, beforeLapse(peer.standing, lapse), "the clock was ahead", now, false);
      return lapse.parts.map(({ okr }) => ({ peer, okr }));
    });
  }

  /** After each change of a peer's access. */
  onChange(listener: (peer: Peer) => void): void {
    this.#listeners.push(listener);
  }

  /** The peer with the entry that ended first, if one has by `now`. */
  dueExpiry(now: number): { peer: Peer; time: number } | undefined {
    if (this.#earliestExpiry > now) return undefined;
    const first = this.#parts.store.get<{ id: string }>(
      "SELECT id FROM accounts WHERE due IS NOT NULL ORDER BY due LIMIT 1",
    );
    const peer = first && this.get(first.id);
    // Not the row's time: once the store has failed, that would stay due for ever.
    const time = (this.#earliestExpiry = peer ? nextExpiry(peer.standing) : Infinity);
    return peer && time <= now ? { peer, time } : undefined;
  }

  /** Kept to the minute, so that it costs a call no write. */
  seen(peer: Peer, inbox: string, now: number): void {
    this.members.seen(inbox, now);
    if (now - (peer.lastSeen ?? 0) > MINUTE) this.#save(Object.assign(peer, { lastSeen: now }));
  }

  #change(peer: Peer, next: Standing, cause: string, time: number, counts: boolean): void {
    if (next === peer.standing) return;
    const { store, ownerLog, skillName } = this.#parts;
    const changes = changesBetween(peer.standing, next);
    this.#set(peer, next, counts);
    for (const { change, skill, until } of changes) {
      store.run(
        "INSERT INTO history (time, peer, change, skill, tier, until, cause) VALUES (?,?,?,?,?,?,?)",
        time,
        peer.id,
        change,
        skill,
        tierOf(next),
        until,
        cause,
      );
      const reason = `${change}: ${cause}`;
      ownerLog.record({ event: "trust", peer: peer.id, skill: skill && skillName(skill), reason });
    }
    if (changes.length > 0) for (const listener of this.#listeners) listener(peer);
  }

  #set(peer: Peer, standing: Standing, counts: boolean): void {
    Object.assign(peer, { standing, revision: peer.revision + Number(counts) });
    this.#earliestExpiry = Math.min(this.#earliestExpiry, nextExpiry(standing));
    const isStranger = peer.state === "stranger" && peer !== this.strangers && !standing.blocked;
    if (isStranger) this.#forget(peer);
    else this.#save(this.#byId.has(peer.id) ? peer : this.#hold(peer));
  }

  #hold(peer: Peer): Peer {
    this.#byId.set(peer.id, peer);
    this.#names.add(peer);
    return peer;
  }

  #forget(peer: Peer): void {
    this.#byId.delete(peer.id);
    this.#names.remove(peer);
    this.#parts.store.run("DELETE FROM accounts WHERE id = ?", peer.id);
  }

  #save(peer: Peer): Peer {
    const due = nextExpiry(peer.standing);
    this.#parts.store.run(
      `INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         name = excluded.name, state = excluded.state, standing = excluded.standing,
         revision = excluded.revision, due = excluded.due, last_seen = excluded.last_seen`,
      peer.id,
      peer.name,
      peer.state,
      JSON.stringify(peer.standing),
      peer.revision,
      due === Infinity ? null : due,
      peer.lastSeen,
    );
    return peer;
  }
}
