import type { Effect } from "@skapi/protocol/authority";
import type { Tier } from "@skapi/protocol/tier";
import type { Store } from "../../shared/store/store.ts";

const MAX_TRUST_REQUESTS = 100;

/** Something that waits for the owner. There is one for each kind, peer and skill: the latest. */
export interface Alert {
  kind: "trust_request" | "quarantine" | "leak" | "collusion";
  /** An id, or "" for an alert about no one peer. */
  peer: string;
  /** An id too, or "". */
  skill: string;
  time: number;
  evidence: string;
  detail: { trace?: Effect[]; tier?: Tier; name?: string };
}

export function raiseAlert(store: Store, alert: Omit<Alert, "time">): void {
  const { kind, peer, skill, evidence, detail } = alert;
  const sql = "REPLACE INTO alerts VALUES (?, ?, ?, ?, ?, ?)";
  store.run(sql, kind, peer, skill, Date.now(), evidence, JSON.stringify(detail));
  if (kind !== "trust_request") return;
  // Anyone can ask, so only the latest strangers are kept.
  store.run(
    `DELETE FROM alerts WHERE rowid IN (SELECT rowid FROM alerts WHERE kind = 'trust_request'
       AND peer NOT IN (SELECT id FROM accounts) ORDER BY time DESC LIMIT -1 OFFSET ?)`,
    MAX_TRUST_REQUESTS,
  );
}

export function listAlerts(store: Store): Alert[] {
  return store
    .all<Omit<Alert, "detail"> & { detail: string }>("SELECT * FROM alerts ORDER BY time")
    .map((row) => ({ ...row, detail: JSON.parse(row.detail) as Alert["detail"] }));
}

/** Whether there was one. */
export function clearAlert(store: Store, kind: Alert["kind"], peer: string, skill = ""): boolean {
  const sql = "DELETE FROM alerts WHERE kind = ? AND peer = ? AND skill = ?";
  return store.run(sql, kind, peer, skill).changes > 0;
}
