import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { CollabRequest } from "@skapi/protocol/wire/bodies";
import { countTally } from "../records/tallies.ts";
import type { Store } from "../store/store.ts";
import { freeName, tidyName } from "./names.ts";
import type { Peer, Peers } from "./peers.ts";
import type { Narrowing } from "./standing.ts";

export interface Okr {
  id: number;
  name: string;
  objective: string;
  /** JSON. */
  key_results: string;
  state: "proposed" | "open" | "done";
  /** JSON: the ids of all who ever took part, or of the proposer. */
  peers: string;
  dir: string | null;
  deadline: number | null;
  created_at: number;
  finished_at: number | null;
}

const MAX_PROPOSALS_PER_PEER = 10;

/** Collaborations with peers. */
export class Okrs {
  readonly #store: Store;
  readonly #peers: Peers;
  #earliestDeadline = 0;

  constructor(store: Store, peers: Peers) {
    this.#store = store;
    this.#peers = peers;
  }

  all(): Okr[] {
    return this.#store.all("SELECT * FROM okrs ORDER BY id");
  }

  byId(id: number | null): Okr | undefined {
    return id === null ? undefined : this.#store.get("SELECT * FROM okrs WHERE id = ?", id);
  }

  find(name: string, state: Okr["state"]): Okr | undefined {
    return this.#store.get("SELECT * FROM okrs WHERE name = ? AND state = ?", name, state);
  }

  members(okr: Okr): Peer[] {
    return this.#peers.all().filter(({ standing }) => standing.okr === okr.id);
  }

  checkMayJoin(peer: Peer, okr: Okr | undefined): void {
    const current = this.byId(peer.standing.okr);
    if (current !== undefined && current.id !== okr?.id) {
      throw new SkapiError(
        "CONFLICT",
        `${peer.name} is in the OKR ${current.name}, and a peer can be in only one. ` +
          `End its part with: skapi trust okr-done ${shellWord(peer.name)}`,
      );
    }
  }

  /** A proposal is only text: the owner gives it a directory, and anyone a tier or a grant. */
  propose(from: Peer, plan: CollabRequest): Okr {
    const proposer = JSON.stringify([from.id]);
    this.#store.run(
      `DELETE FROM okrs WHERE id IN (SELECT id FROM okrs WHERE state = 'proposed' AND peers = ?
         ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      proposer,
      MAX_PROPOSALS_PER_PEER - 1,
    );
    const taken = (name: string): boolean => this.#isInUse(name) || !!this.#peers.named(name);
    return this.#insert(
      { ...plan, name: freeName(tidyName(plan.name) || "proposal", taken) },
      proposer,
    );
  }

  open(plan: CollabRequest, dir: string | undefined, peers: Peer[]): Okr {
    if (this.#isInUse(plan.name)) {
      throw new SkapiError("CONFLICT", `There is an OKR called ${plan.name}. See: skapi okr list`);
    }
    for (const peer of peers) this.checkMayJoin(peer, undefined);
    return this.accept(this.#insert(plan, "[]"), dir, plan.deadline ?? null, peers);
  }

  accept(okr: Okr, dir: string | undefined, deadline: number | null, peers: Peer[]): Okr {
    const sql = "UPDATE okrs SET state = 'open', dir = ?, deadline = ? WHERE id = ?";
    this.#store.run(sql, dir ?? null, deadline, okr.id);
    this.#earliestDeadline = Math.min(this.#earliestDeadline, deadline ?? Infinity);
    for (const peer of peers) this.join(peer, okr);
    return this.byId(okr.id) ?? okr;
  }

  decline(okr: Okr): void {
    this.#store.run("DELETE FROM okrs WHERE id = ?", okr.id);
  }

  join(peer: Peer, okr: Okr): void {
    this.#peers.byOwner(peer, (standing) => ({ ...standing, okr: okr.id }), `OKR ${okr.name}`);
    this.#store.run(
      `UPDATE okrs SET peers = json_insert(peers, '$[#]', ?) WHERE id = ?
         AND ? NOT IN (SELECT value FROM json_each(peers))`,
      peer.id,
      okr.id,
      peer.id,
    );
  }

  /** Ends one peer's part, and the OKR with its last member's. With no OKR it still costs a tier. */
  finishPart(peer: Peer, cause: string, time = Date.now()): void {
    this.#endPart(peer, { by: "finished OKR" }, cause, time);
  }

  /** By the peer's own word. */
  leave(peer: Peer): void {
    this.#endPart(peer, { by: "left OKR" }, "left by the peer", Date.now());
  }

  finish(okr: Okr, cause: string, time = Date.now()): void {
    for (const peer of this.members(okr)) this.finishPart(peer, cause, time);
    this.#close(okr, time);
  }

  /** The open OKR whose deadline passed first, if one has by `now`. */
  due(now: number): (Okr & { deadline: number }) | undefined {
    if (this.#earliestDeadline > now) return undefined;
    const okr = this.#store.get<Okr & { deadline: number }>(
      "SELECT * FROM okrs WHERE state = 'open' AND deadline IS NOT NULL ORDER BY deadline",
    );
    this.#earliestDeadline = okr?.deadline ?? Infinity;
    return this.#earliestDeadline > now ? undefined : okr;
  }

  #endPart(peer: Peer, event: Narrowing, cause: string, time: number): void {
    const okr = this.byId(peer.standing.okr);
    this.#peers.narrow(peer, event, okr ? `OKR ${okr.name} ${cause}` : `OKR ${cause}`, time);
    if (okr === undefined) return;
    countTally(this.#store, peer.id, "finished_okrs");
    if (this.members(okr).length === 0) this.#close(okr, time);
  }

  #close(okr: Okr, time: number): void {
    this.#store.run("UPDATE okrs SET state = 'done', finished_at = ? WHERE id = ?", time, okr.id);
  }

  #isInUse(name: string): boolean {
    return (this.find(name, "open") ?? this.find(name, "proposed")) !== undefined;
  }

  #insert(plan: CollabRequest, peers: string): Okr {
    const { rowid } = this.#store.run(
      `INSERT INTO okrs (name, objective, key_results, state, peers, deadline, created_at)
         VALUES (?, ?, ?, 'proposed', ?, ?, ?)`,
      plan.name,
      plan.objective ?? "",
      JSON.stringify(plan.keyResults ?? []),
      peers,
      plan.deadline ?? null,
      Date.now(),
    );
    return this.byId(rowid) as Okr;
  }
}
