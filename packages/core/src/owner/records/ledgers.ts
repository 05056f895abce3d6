import type { Tables } from "../../shared/store/store.ts";

/** The `peer` of the ledger that is kept across all peers. */
export const ALL_PEERS = "";

/** What each peer has been shown of each skill's private text, as the guard has encoded it. */
export class Ledgers {
  readonly #tables: Tables;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  read(skill: string, peer: string): Uint8Array | undefined {
    const sql = "SELECT ledger FROM ledgers WHERE skill = ? AND peer = ?";
    return this.#tables.get<{ ledger: Uint8Array | null }>(sql, skill, peer)?.ledger ?? undefined;
  }

  write(skill: string, peer: string, ledger: Uint8Array): void {
    this.#tables.run(
      "INSERT INTO ledgers VALUES (?, ?, 0, ?) ON CONFLICT DO UPDATE SET ledger = excluded.ledger",
      skill,
      peer,
      ledger,
    );
  }

  /** Whether there was any. */
  erase(skills: Iterable<string>, peer: string): boolean {
    const sql = "DELETE FROM ledgers WHERE skill IN (SELECT value FROM json_each(?)) AND peer = ?";
    return this.#tables.run(sql, JSON.stringify([...skills]), peer).changes > 0;
  }
}
