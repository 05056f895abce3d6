import type { Tokens } from "@skapi/agent/model-call";
import type { Budget, Config } from "@skapi/host/home/config-schema";
import { DAY } from "@skapi/protocol/units";
import type { Store } from "../../shared/store/store.ts";
import { nameKey } from "../../shared/peers/names.ts";
import type { Peer } from "../../shared/peers/peer.ts";

/** `peer` and `skill` are ids. */
export interface UsageKey {
  peer: string;
  skill: string;
  version: string;
}

type Counts = Partial<Record<"calls" | "succeeded" | "failed", number>>;

/** A model request under way, with the most that it can use. */
interface StoredDraft {
  day: string;
  key: UsageKey;
  most: Tokens;
}

const NO_TOKENS = { input: 0, output: 0, cached: 0, cost: 0, isEstimate: false };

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

/** What `config.yaml` has for this peer, under its id or its name. */
export function settingsOf({ peers }: Config, peer: Peer): ReturnType<Config["peers"]["get"]> {
  return peers
    .entries()
    .find(([key]) => key === peer.id || nameKey(key) === nameKey(peer.name))?.[1];
}

/** What ran and what it cost, by day. Never pruned: it is what the owner bills from. */
export class Usage {
  readonly #store: Store;
  readonly #config: Config;
  /** Today's sums for the peers and skills that have a budget, so that no call adds up rows. */
  #sums = { day: "", of: new Map<string, Sum>() };

  /** A request that was under way when the daemon died keeps its count. */
  constructor(store: Store, config: Config) {
    this.#store = store;
    this.#config = config;
    for (const { id, usage } of store.all<{ id: number; usage: string }>("SELECT * FROM drafts"))
      this.closeDraft(id, (JSON.parse(usage) as StoredDraft).most);
  }

  add(key: UsageKey, counts: Counts, ownModel?: { name: string }): void {
    const model = (ownModel ?? this.#config.model)?.name ?? "";
    this.#add(today(), key, counts, { ...NO_TOKENS, model });
  }

  openDraft(key: UsageKey, most: Tokens): number {
    const draft: StoredDraft = { day: today(), key, most };
    return this.#store.run("INSERT INTO drafts (usage) VALUES (?)", JSON.stringify(draft)).rowid;
  }

  closeDraft(id: number, used: Tokens | undefined): void {
    const row = this.#store.get<{ usage: string }>("SELECT usage FROM drafts WHERE id = ?", id);
    this.#store.run("DELETE FROM drafts WHERE id = ?", id);
    if (row === undefined || used === undefined) return;
    const { day, key } = JSON.parse(row.usage) as StoredDraft;
    this.#add(day, key, {}, used);
  }

  /** Which of today's budgets leaves no room for another call, or for more of a running one's tokens. */
  spentBudget(
    peer: Peer,
    skill: string,
    skillBudget: Budget | undefined,
    only?: "tokens",
  ): string | undefined {
    const running = only && { calls: Infinity };
    return (
      this.spentByPeer(peer, running) ?? this.spentBySkill(skill, { ...skillBudget, ...running })
    );
  }

  spentByPeer(peer: Peer, over?: Budget): string | undefined {
    const own = settingsOf(this.#config, peer)?.budget;
    return this.#spent("peer", peer.id, { ...this.#config.budgets.per_peer, ...own, ...over });
  }

  spentBySkill(skill: string, own: Budget | undefined): string | undefined {
    return this.#spent("skill", skill, { ...this.#config.budgets.per_skill, ...own });
  }

  peersToday(): string[] {
    const sql = "SELECT DISTINCT peer FROM usage WHERE day = ?";
    return this.#store.all<{ peer: string }>(sql, today()).map(({ peer }) => peer);
  }

  #add(day: string, { peer, skill, version }: UsageKey, counts: Counts, used: Tokens): void {
    const { calls = 0, succeeded = 0, failed = 0 } = counts;
    const { model, input, output, cached, cost, isEstimate } = used;
    this.#store.run(
      `INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         calls = calls + excluded.calls, succeeded = succeeded + excluded.succeeded,
         failed = failed + excluded.failed, tokens_in = tokens_in + excluded.tokens_in,
         tokens_out = tokens_out + excluded.tokens_out,
         tokens_cached = tokens_cached + excluded.tokens_cached,
         tokens_unpriced = tokens_unpriced + excluded.tokens_unpriced, cost = cost + excluded.cost,
         cost_estimated = cost_estimated + excluded.cost_estimated,
         tokens_estimated = tokens_estimated + excluded.tokens_estimated`,
      day,
      peer,
      skill,
      version,
      model,
      calls,
      succeeded,
      failed,
      input,
      output,
      cached,
      cost === null ? input + output : 0,
      cost ?? 0,
      isEstimate ? (cost ?? 0) : 0,
      isEstimate ? input + output : 0,
    );
    if (day !== today()) return;
    for (const key of [`peer ${peer}`, `skill ${skill}`]) {
      const sum = this.#sumsToday().get(key);
      if (sum === undefined) continue;
      sum.calls += calls;
      sum.tokens += input + output;
    }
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
    const whose = column === "peer" ? "client" : column;
    if (used.calls >= calls) return `the ${whose}'s daily budget of ${calls} calls is spent`;
    if (used.tokens >= tokens) return `the ${whose}'s daily budget of ${tokens} tokens is spent`;
    return undefined;
  }
}
