import type { Budget, Config } from "@skapi/host/home/config-schema";
import type { UsageRow } from "@skapi/protocol/control/records";
import { DAY } from "@skapi/protocol/units";
import type { Store } from "../../shared/store/store.ts";
import { nameKey } from "../../shared/peers/names.ts";
import type { Peer } from "../../shared/peers/peer.ts";

type Counts = Partial<
  Pick<UsageRow, "calls" | "succeeded" | "failed" | "tokensIn" | "tokensOut" | "tokensCached">
>;
type Column = "day" | "peer" | "skill";
type Span = Partial<Record<"since" | "until" | "peer", string | undefined>>;

interface Sum {
  calls: number;
  tokens: number;
}

let latest = { number: 0, text: "" };

/** Each call asks several times, and writing a date out is slow. */
function today(): string {
  const number = Math.floor(Date.now() / DAY);
  if (number !== latest.number)
    latest = { number, text: new Date(number * DAY).toISOString().slice(0, 10) };
  return latest.text;
}

/** What ran and what it cost, by day. Never pruned: it is what the owner bills from. */
export class Usage {
  readonly #store: Store;
  readonly #config: Config;
  /** Today's sums for the peers and skills that have a budget, so that no call adds up rows. */
  #sums = { day: "", of: new Map<string, Sum>() };

  constructor(store: Store, config: Config) {
    this.#store = store;
    this.#config = config;
  }

  add(peer: string, skill: string, counts: Counts, ownModel?: { name: string }): void {
    const {
      calls = 0,
      succeeded = 0,
      failed = 0,
      tokensIn = 0,
      tokensOut = 0,
      tokensCached = 0,
    } = counts;
    this.#store.run(
      `INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         calls = calls + excluded.calls, succeeded = succeeded + excluded.succeeded,
         failed = failed + excluded.failed, tokens_in = tokens_in + excluded.tokens_in,
         tokens_out = tokens_out + excluded.tokens_out,
         tokens_cached = tokens_cached + excluded.tokens_cached`,
      today(),
      peer,
      skill,
      (ownModel ?? this.#config.model)?.name ?? "",
      calls,
      succeeded,
      failed,
      tokensIn,
      tokensOut,
      tokensCached,
    );
    for (const key of [`peer ${peer}`, `skill ${skill}`]) {
      const sum = this.#sumsToday().get(key);
      if (sum === undefined) continue;
      sum.calls += calls;
      sum.tokens += tokensIn + tokensOut;
    }
  }

  /** Which of today's budgets leaves no room for another call, or for more of a running one's tokens. */
  spentBudget(
    peer: Peer,
    skill: string,
    skillBudget: Budget | undefined,
    only?: "tokens",
  ): string | undefined {
    const { budgets, peers } = this.#config;
    const own = peers
      .entries()
      .find(([key]) => key === peer.id || nameKey(key) === nameKey(peer.name));
    const running = only && { calls: Infinity };
    return (
      this.#spent("peer", peer.id, { ...budgets.per_peer, ...own?.[1].budget, ...running }) ??
      this.#spent("skill", skill, { ...budgets.per_skill, ...skillBudget, ...running })
    );
  }

  /** A row's `peer` and `skill` are still ids. */
  report(by: Column[], { since = "", until = "9999", peer }: Span): UsageRow[] {
    const columns = [...new Set(by)].map((column) => `${column}, `).join("");
    return this.#store.all(
      `SELECT ${columns} iif(sum(tokens_in + tokens_out) > 0, model, NULL) AS model,
         sum(calls) AS calls, sum(succeeded) AS succeeded, sum(failed) AS failed,
         sum(tokens_in) AS tokensIn, sum(tokens_out) AS tokensOut,
         sum(tokens_cached) AS tokensCached
       FROM usage WHERE day >= ? AND day <= ? AND peer = coalesce(?, peer)
       GROUP BY ${columns} usage.model ORDER BY ${columns} usage.model`,
      since,
      until,
      peer ?? null,
    );
  }

  #sumsToday(): Map<string, Sum> {
    if (this.#sums.day !== today()) this.#sums = { day: today(), of: new Map() };
    return this.#sums.of;
  }

  #sumOf(column: "peer" | "skill", id: string): Sum {
    const [sums, key] = [this.#sumsToday(), `${column} ${id}`];
    const sql = `SELECT total(calls) AS calls, total(tokens_in + tokens_out) AS tokens
      FROM usage WHERE day = ? AND ${column} = ?`;
    const sum = sums.get(key) ?? (this.#store.get(sql, today(), id) as Sum);
    sums.set(key, sum);
    return sum;
  }

  #spent(column: "peer" | "skill", value: string, budget: Budget): string | undefined {
    const { calls = Infinity, tokens = Infinity } = budget;
    if (calls === Infinity && tokens === Infinity) return undefined;
    const used = this.#sumOf(column, value);
    if (used.calls >= calls) return `the ${column}'s daily budget of ${calls} calls is spent`;
    if (used.tokens >= tokens) return `the ${column}'s daily budget of ${tokens} tokens is spent`;
    return undefined;
  }
}
