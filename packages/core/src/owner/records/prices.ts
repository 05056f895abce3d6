import { isFree, type Money } from "@skapi/protocol/money";
import type { Tables } from "../../shared/store/store.ts";

/** Stands for the peer in a skill's price for all. */
export const EVERYONE = "";

/** What a call costs this peer. Undefined when it is free. */
export function priceFor(tables: Tables, skill: string, peer: string): Money | undefined {
  // Two look-ups, since one with `IN` builds a temporary table at each call.
  const sql = "SELECT amount, currency FROM prices WHERE skill = ? AND peer = ?";
  const price = tables.get<Money>(sql, skill, peer) ?? tables.get<Money>(sql, skill, EVERYONE);
  return price && !isFree(price) ? price : undefined;
}

export function listPrices(tables: Tables): (Money & { skill: string; peer: string })[] {
  return tables.all("SELECT * FROM prices ORDER BY skill, peer");
}

export function setPrice(tables: Tables, skill: string, peer: string, price: Money | null): void {
  if (price === null) tables.run("DELETE FROM prices WHERE skill = ? AND peer = ?", skill, peer);
  else
    tables.run(
      "REPLACE INTO prices VALUES (?, ?, ?, ?)",
      skill,
      peer,
      price.amount,
      price.currency,
    );
}

/** Whether it had any. */
export function dropOwnPrices(tables: Tables, peer: string): boolean {
  return tables.run("DELETE FROM prices WHERE peer = ?", peer).changes > 0;
}

export function ownPrices(tables: Tables, peer: string): (Money & { skill: string })[] {
  return tables.all("SELECT skill, amount, currency FROM prices WHERE peer = ?", peer);
}
