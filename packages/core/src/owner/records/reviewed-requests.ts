// What each peer has lately asked of a skill, so that the reviewer can see a series.

import { cut } from "@skapi/agent/conversation";
import type { EarlierRequest, RequestHistory } from "@skapi/review/brief";
import type { Tables } from "../../shared/store/store.ts";

/** Counted apart, so that harmless requests do not push a disclosure out. */
const KEPT = { passed: 12, disclosures: 3 };
const KEPT_CHARACTERS = 600;

export function historyOf(
  tables: Tables,
  { peer, skill, call }: { peer: string; skill: string; call: string },
): RequestHistory {
  return {
    earlier() {
      const rows = tables.all<{ request: string; disclosure: number }>(
        "SELECT * FROM reviewed_requests WHERE peer = ? AND skill = ? AND call != ? ORDER BY time",
        peer,
        skill,
        call,
      );
      return rows.map(({ request, disclosure }): EarlierRequest => ({
        request,
        wasDisclosure: disclosure === 1,
      }));
    },
    note({ request, wasDisclosure }) {
      const sql = `INSERT INTO reviewed_requests VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET disclosure = max(disclosure, excluded.disclosure)`;
      const kind = Number(wasDisclosure);
      tables.run(sql, peer, skill, call, Date.now(), kind, cut(request, KEPT_CHARACTERS));
      tables.run(
        `DELETE FROM reviewed_requests WHERE rowid IN (SELECT rowid FROM reviewed_requests
           WHERE peer = ? AND skill = ? AND disclosure = ? ORDER BY time DESC LIMIT -1 OFFSET ?)`,
        peer,
        skill,
        kind,
        wasDisclosure ? KEPT.disclosures : KEPT.passed,
      );
    },
  };
}

/** The owner has released its result, so it no longer speaks against the peer. */
export function excuseRequest(tables: Tables, peer: string, call: string): void {
  tables.run("UPDATE reviewed_requests SET disclosure = 0 WHERE peer = ? AND call = ?", peer, call);
}

/** Of one skill, or of all. */
export function forgetRequests(tables: Tables, peer: string, skill: string | null = null): void {
  const sql = "DELETE FROM reviewed_requests WHERE peer = ? AND skill = coalesce(?, skill)";
  tables.run(sql, peer, skill);
}

export function pruneReviewedRequests(tables: Tables, before: number): void {
  tables.run("DELETE FROM reviewed_requests WHERE time < ?", before);
}
