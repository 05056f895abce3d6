import { DAY, MINUTE } from "@skapi/protocol/units";
import type { Tables } from "../store/store.ts";

const IDLE_MS = 30 * DAY;
const MAX_MEMBERS = 1000;
/** Those that joined by an ordinary invite could not join again, so they are never dropped. */
const BY_TEAM_INVITE = "EXISTS (SELECT 1 FROM invites WHERE id = invite AND team)";

interface Membership {
  account: string;
  /** The one that it last joined by. */
  invite: string;
}

/**
 * The identities that belong to an account other than the one with their own id. Held in memory
 * and written through.
 */
export class Members {
  readonly #tables: Tables;
  readonly #byInbox = new Map<string, Membership>();

  constructor(tables: Tables) {
    this.#tables = tables;
    const sql = "SELECT inbox, account, invite FROM members";
    for (const { inbox, ...membership } of tables.all<Membership & { inbox: string }>(sql))
      this.#byInbox.set(inbox, membership);
  }

  of(inbox: string): Membership | undefined {
    return this.#byInbox.get(inbox);
  }

  inboxes(by: keyof Membership, id: string): string[] {
    const sql = `SELECT inbox FROM members WHERE ${by} = ?`;
    return this.#tables.all<{ inbox: string }>(sql, id).map(({ inbox }) => inbox);
  }

  count(account: string): number {
    const sql = "SELECT count(*) AS n FROM members WHERE account = ?";
    return this.#tables.get<{ n: number }>(sql, account)?.n ?? 0;
  }

  join(inbox: string, membership: Membership, now: number): void {
    const { account, invite } = membership;
    this.#tables.run("REPLACE INTO members VALUES (?, ?, ?, ?)", inbox, account, now, invite);
    this.#byInbox.set(inbox, membership);
    this.#drop(
      `inbox IN (SELECT inbox FROM members WHERE account = ? AND ${BY_TEAM_INVITE}
         ORDER BY last_seen DESC LIMIT -1 OFFSET ?)`,
      account,
      MAX_MEMBERS,
    );
  }

  /** Kept to the minute, so that it costs a call no write. */
  seen(inbox: string, now: number): void {
    if (!this.#byInbox.has(inbox)) return;
    const sql = "UPDATE members SET last_seen = ? WHERE inbox = ? AND last_seen < ?";
    this.#tables.run(sql, now, inbox, now - MINUTE);
  }

  remove(by: "inbox" | keyof Membership, id: string): void {
    this.#drop(`${by} = ?`, id);
  }

  prune(now: number): void {
    this.#drop(`last_seen < ? AND ${BY_TEAM_INVITE}`, now - IDLE_MS);
  }

  #drop(where: string, ...values: (string | number)[]): void {
    const gone = this.#tables.all<{ inbox: string }>(
      `SELECT inbox FROM members WHERE ${where}`,
      ...values,
    );
    for (const { inbox } of gone) {
      this.#tables.run("DELETE FROM members WHERE inbox = ?", inbox);
      this.#byInbox.delete(inbox);
    }
  }
}
