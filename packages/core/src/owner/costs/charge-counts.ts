// How many of a peer's charges of today it has confirmed, disowned, or yet to answer.

import type { StatementLine } from "@skapi/protocol/control/billing";
import { DAY } from "@skapi/protocol/units";
import { STRANGERS } from "../../shared/peers/peer.ts";
import type { Tables } from "../../shared/store/store.ts";
import { dayOf } from "./job-costs.ts";

export type ChargeStatus = StatementLine["status"];
type Counts = Record<ChargeStatus, number>;

const NONE: Counts = { charged: 0, unconfirmed: 0, not_received: 0 };

export class ChargeCounts {
  readonly #tables: Tables;
  #day = 0;
  #counts = new Map<string, Counts>();

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** By peer. */
  today(): ReadonlyMap<string, Counts> {
    const day = dayOf(Date.now());
    if (this.#day === day) return this.#counts;
    [this.#day, this.#counts] = [day, new Map()];
    const rows = this.#tables.all<{ account: string; status: ChargeStatus; times: number }>(
      `SELECT account, status, count(*) AS times FROM charges WHERE side = 'earned' AND time >= ?
         GROUP BY account, status`,
      day * DAY,
    );
    for (const { account, status, times } of rows) this.#of(account)[status] = times;
    return this.#counts;
  }

  /** Before the charge's row changes. */
  move(peer: string, time: number, from: ChargeStatus | undefined, to: ChargeStatus): void {
    this.today();
    if (dayOf(time) < this.#day) return;
    const counts = this.#of(peer);
    if (from !== undefined) counts[from]--;
    counts[to]++;
  }

  /**
   * Any result with no receipt may yet be disowned. For each that a peer has confirmed it may have
   * one more open, so that a fast client is not held to the pace of its receipts.
   */
  awaitsReceipts(peer: string, limit: number): boolean {
    const { charged, unconfirmed, not_received: missed } = this.today().get(peer) ?? NONE;
    return missed < limit && missed + unconfirmed >= limit + (peer === STRANGERS ? 0 : charged);
  }

  missed(peer: string): number {
    return (this.today().get(peer) ?? NONE).not_received;
  }

  #of(peer: string): Counts {
    const counts = this.#counts.get(peer) ?? { ...NONE };
    this.#counts.set(peer, counts);
    return counts;
  }
}
