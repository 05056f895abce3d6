// What each job has cost, and how much of a peer's cost of today nobody has paid for.

import type { StatementLine } from "@skapi/protocol/control/billing";
import { DAY } from "@skapi/protocol/units";
import { STRANGERS } from "../../shared/peers/peer.ts";
import type { Tables } from "../../shared/store/store.ts";
import { listRates, worthOf } from "./rates.ts";

export interface JobCost {
  job: string;
  peer: string;
  /** That of its last request, and the part of `cost` from the days before. */
  day: number;
  earlier: number;
  cost: number;
  atLimit: number;
  /** The day of its latest question, if it has a price. */
  askedOn: number | null;
  /** Its sender and call, if it has been charged. */
  charge: string | null;
  status: StatementLine["status"] | null;
  amount: string | null;
  currency: string | null;
}

export interface Unpaid {
  unpaid: number;
  /** What a price would pay for, if its caller said that the result had come. */
  unconfirmed: number;
}

const UNCHARGED = { askedOn: null, charge: null, status: null, amount: null, currency: null };
const SELECT = "SELECT *, at_limit AS atLimit, asked_on AS askedOn FROM job_costs";

export function dayOf(time: number): number {
  return Math.floor(time / DAY);
}

export class JobCosts {
  readonly #tables: Tables;
  #rates: Record<string, string>;
  /** By peer, so that no request adds up rows. */
  #sums = { day: 0, of: new Map<string, Unpaid>() };

  constructor(tables: Tables) {
    this.#tables = tables;
    this.#rates = listRates(tables);
  }

  find(by: "job" | "charge", key: string): JobCost | undefined {
    return this.#tables.get(`${SELECT} WHERE ${by} = ?`, key);
  }

  open(job: string, peer: string): JobCost {
    const none = { day: dayOf(Date.now()), earlier: 0, cost: 0, atLimit: 0, ...UNCHARGED };
    const found = this.find("job", job) ?? { job, peer, ...none };
    if (found.peer !== peer) this.change(found, { peer });
    return found;
  }

  /** `day` is the one on which the request was sent. */
  add(one: JobCost, amount: number, day: number): void {
    const earlier = day > one.day ? one.cost : one.earlier + (day < one.day ? amount : 0);
    this.change(one, { day: Math.max(day, one.day), earlier, cost: one.cost + amount });
  }

  change(one: JobCost, changes: Partial<JobCost>): void {
    this.#count(one, -1);
    Object.assign(one, changes);
    this.#count(one, 1);
    this.#tables.run(
      "REPLACE INTO job_costs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      one.job,
      one.peer,
      one.day,
      one.cost,
      one.earlier,
      one.atLimit,
      one.askedOn,
      one.charge,
      one.status,
      one.amount,
      one.currency,
    );
  }

  /** Today's. A price pays for the oldest of a job's cost first. Nobody can make a stranger pay. */
  unpaidIn({ peer, day, cost, earlier, status, amount, currency }: JobCost): Unpaid {
    if (day < dayOf(Date.now())) return { unpaid: 0, unconfirmed: 0 };
    const isBilled = amount && currency && status !== "not_received" && peer !== STRANGERS;
    const worth = isBilled ? worthOf(this.#rates, { amount, currency }) : 0;
    const covered = Math.max(0, Math.min(worth, cost) - earlier);
    return { unpaid: cost - earlier - covered, unconfirmed: status === "charged" ? 0 : covered };
  }

  unpaidBy(peer: string): Readonly<Unpaid> {
    const sums = this.#sumsToday();
    if (!sums.has(peer)) {
      sums.set(peer, { unpaid: 0, unconfirmed: 0 });
      const sql = `${SELECT} WHERE day >= ? AND peer = ?`;
      for (const one of this.#tables.all<JobCost>(sql, this.#sums.day, peer)) this.#count(one, 1);
    }
    return sums.get(peer)!;
  }

  /** How many priced jobs have asked it a question today, and have not been charged. */
  leftAtQuestion(peer: string): number {
    const sql = `SELECT count(*) AS jobs FROM job_costs WHERE peer = ? AND asked_on >= ? AND charge IS NULL`;
    return this.#tables.get<{ jobs: number }>(sql, peer, dayOf(Date.now()))?.jobs ?? 0;
  }

  /** Those that have cost something today, with how many of their jobs reached its limit. */
  peersToday(): { peer: string; atLimit: number }[] {
    const sql =
      "SELECT peer, sum(at_limit) AS atLimit FROM job_costs WHERE max(day, coalesce(asked_on, 0)) >= ? GROUP BY peer";
    return this.#tables.all(sql, dayOf(Date.now()));
  }

  setRate(currency: string, usd: string): void {
    this.#tables.run("REPLACE INTO rates VALUES (?, ?)", currency, usd);
    this.#rates = listRates(this.#tables);
    this.#sums.of.clear();
  }

  prune(now: number): void {
    this.#tables.run(
      `DELETE FROM job_costs WHERE max(day, coalesce(asked_on, 0)) < ? AND job NOT IN (SELECT id FROM hosted_jobs)
         AND job NOT IN (SELECT job FROM journals)`,
      dayOf(now),
    );
  }

  #sumsToday(): Map<string, Unpaid> {
    const day = dayOf(Date.now());
    if (this.#sums.day !== day) this.#sums = { day, of: new Map() };
    return this.#sums.of;
  }

  #count(one: JobCost, sign: 1 | -1): void {
    const sum = this.#sumsToday().get(one.peer);
    if (sum === undefined) return;
    const { unpaid, unconfirmed } = this.unpaidIn(one);
    sum.unpaid += sign * unpaid;
    sum.unconfirmed += sign * unconfirmed;
  }
}
