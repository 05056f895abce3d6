import { SkapiError } from "@skapi/protocol/errors";
import type { CollabRequest } from "@skapi/protocol/wire/bodies";
import { countTally } from "../records/tallies.ts";
import type { Tables } from "../../shared/store/store.ts";
import { joinOkr } from "../../shared/peers/acts.ts";
import type { Narrowing } from "../../shared/peers/falls.ts";
import { freeName, tidyName } from "../../shared/peers/names.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import { isInOkr, type OkrPart, type Standing } from "../../shared/peers/standing.ts";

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

export function partIn({ id, deadline }: Pick<Okr, "id" | "deadline">): OkrPart {
  return { okr: id, deadline };
}

/** Collaborations with peers. */
export class Okrs {
  readonly #store: Tables;
  readonly #peers: Peers;
  #earliestDeadline = 0;

  constructor(store: Tables, peers: Peers) {
    this.#store = store;
    this.#peers = peers;
  }

  all(): Okr[] {
    return this.#store.all("SELECT * FROM okrs ORDER BY id");
  }

  proposals(): Okr[] {
    return this.#store.all("SELECT * FROM okrs WHERE state = 'proposed' ORDER BY id");
  }

  byId(id: number | null): Okr | undefined {
    return id === null ? undefined : this.#store.get("SELECT * FROM okrs WHERE id = ?", id);
  }

  find(name: string, state: Okr["state"]): Okr | undefined {
    return this.#store.get("SELECT * FROM okrs WHERE name = ? AND state = ?", name, state);
  }

  of({ parts }: Standing): Okr[] {
    return parts.flatMap(({ okr }) => this.byId(okr) ?? []);
  }

  /** Those who take part now, or else its proposer or all who did. */
  peersOf({ id, state, peers }: Okr): Peer[] {
    const all = [...new Set(JSON.parse(peers) as string[])].map((peer) => this.#peers.get(peer));
    return state === "open" ? all.filter(({ standing }) => isInOkr(standing, id)) : all;
  }

  /** Those whose part in the OKR of this name its deadline has ended, by a clock that may be wrong. */
  lapsedIn(name: string): Peer[] {
    const okr = this.find(name, "open")
      ? undefined
      : this.all().findLast((one) => one.name === name && one.state === "done");
    if (okr === undefined) return [];
    return this.peersOf(okr).filter((peer) => isInOkr(this.#peers.lapses.undone(peer), okr.id));
  }

  /** The `$task` of a peer's calls. */
  folderOf(standing: Standing): string | undefined {
    const [only, other] = new Set(this.of(standing).flatMap(({ dir }) => dir ?? []));
    return other === undefined ? only : undefined;
  }

  /** A call does not say which OKR it is for, so all of a peer's must agree on the folder. */
  checkFolder(peer: Peer, dir: string | null | undefined): void {
    const other = this.of(peer.standing).find((okr) => dir && okr.dir !== null && okr.dir !== dir);
    if (other === undefined) return;
    throw new SkapiError(
      "CONFLICT",
      `${peer.name} is in the OKR ${other.name}, whose folder is ${other.dir}, and its calls can ` +
        "have only one. Give this OKR the same folder or none, or finish that one first.",
    );
  }

  /** A proposal is only text: the owner gives it a directory, and anyone a tier or a grant. */
  propose(from: Peer, plan: CollabRequest): Okr {
    const proposer = JSON.stringify([from.id]);
    this.#dropProposals(proposer, MAX_PROPOSALS_PER_PEER - 1);
    const taken = (name: string): boolean =>
      this.#isInUse(name) || this.#peers.named(name).length > 0;
    return this.#insert(
      { ...plan, name: freeName(tidyName(plan.name) || "proposal", taken) },
      proposer,
    );
  }

  checkFree(name: string): void {
    if (this.#isInUse(name))
      throw new SkapiError("CONFLICT", `There is an OKR called ${name}. See: skapi okr list`);
  }

  open(plan: CollabRequest, dir: string | undefined, peers: Peer[]): Okr {
    return this.accept(this.#insert(plan, "[]"), dir, plan.deadline ?? null, peers);
  }

  accept(okr: Okr, dir: string | undefined, deadline: number | null, peers: Peer[]): Okr {
    const sql = "UPDATE okrs SET state = 'open', dir = ?, deadline = ? WHERE id = ?";
    this.#store.run(sql, dir ?? null, deadline, okr.id);
    this.#earliestDeadline = Math.min(this.#earliestDeadline, deadline ?? Infinity);
    for (const peer of peers) {
      const part = partIn({ id: okr.id, deadline });
      this.#peers.byOwner(peer, joinOkr(peer.standing, part), `OKR ${okr.name}`);
      this.notePeer(okr, peer);
    }
    return this.byId(okr.id) ?? okr;
  }

  decline(okr: Okr): void {
    this.#store.run("DELETE FROM okrs WHERE id = ?", okr.id);
  }

  /** For a peer whose standing has been given a part in it. */
  notePeer(okr: Okr, peer: Peer): void {
    this.#store.run(
      `UPDATE okrs SET peers = json_insert(peers, '$[#]', ?) WHERE id = ?
         AND ? NOT IN (SELECT value FROM json_each(peers))`,
      peer.id,
      okr.id,
      peer.id,
    );
  }

  /** Ends one peer's part, and the OKR with its last peer's. With no OKR it still costs a tier. */
  finishPart(peer: Peer, okr: Okr | undefined, cause: string): void {
    this.#endPart(peer, okr, { by: "finished OKR", okr: okr?.id ?? null }, cause, Date.now());
    if (okr !== undefined) this.#closeIfEmpty(okr);
  }

  /** By the peer's own word, which names no OKR. */
  leaveAll(peer: Peer): void {
    for (const okr of this.of(peer.standing)) {
      this.#endPart(peer, okr, { by: "left OKR", okr: okr.id }, "left by the peer", Date.now());
      this.#closeIfEmpty(okr);
    }
  }

  finish(okr: Okr, cause: string, time = Date.now()): void {
    for (const peer of this.peersOf(okr))
      this.#endPart(peer, okr, { by: "finished OKR", okr: okr.id }, cause, time);
    this.#close(okr, time);
  }

  /** For a peer that has its part back, since the deadline had not come. */
  reopen(okr: number, peer: Peer): void {
    this.#store.run("UPDATE okrs SET state = 'open', finished_at = NULL WHERE id = ?", okr);
    this.#store.run("UPDATE tallies SET finished_okrs = finished_okrs - 1 WHERE peer = ?", peer.id);
    this.#earliestDeadline = 0;
  }

  /** For a peer that has been removed from these. Its proposals go too. */
  forget(peer: Peer, left: Okr[]): void {
    this.#dropProposals(JSON.stringify([peer.id]), 0);
    for (const okr of left) this.#closeIfEmpty(okr);
  }

  /** The open OKR whose deadline passed first, if one has by `now`. */
  due(now: number): (Okr & { deadline: number }) | undefined {
    if (this.#earliestDeadline > now) return undefined;
    const okr = this.#store.get<Okr & { deadline: number }>(
      "SELECT * FROM okrs WHERE state = 'open' AND deadline IS NOT NULL ORDER BY deadline, id",
    );
    this.#earliestDeadline = okr?.deadline ?? Infinity;
    return this.#earliestDeadline > now ? undefined : okr;
  }

  #endPart(peer: Peer, okr: Okr | undefined, event: Narrowing, cause: string, time: number): void {
    this.#peers.narrow(peer, event, okr ? `OKR ${okr.name} ${cause}` : `OKR ${cause}`, time);
    if (okr !== undefined) countTally(this.#store, peer.id, "finished_okrs");
  }

  #closeIfEmpty(okr: Okr): void {
    if (this.peersOf(okr).length === 0) this.#close(okr, Date.now());
  }

  #close(okr: Okr, time: number): void {
    this.#store.run("UPDATE okrs SET state = 'done', finished_at = ? WHERE id = ?", time, okr.id);
  }

  #dropProposals(proposer: string, kept: number): void {
    this.#store.run(
      `DELETE FROM okrs WHERE id IN (SELECT id FROM okrs WHERE state = 'proposed' AND peers = ?
         ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      proposer,
      kept,
    );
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
