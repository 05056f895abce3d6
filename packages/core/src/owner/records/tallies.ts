import type { PeerDetail } from "@skapi/protocol/control/trust";
import type { Tables } from "../../shared/store/store.ts";

export function countTally(store: Tables, peer: string, tally: "failures" | "finished_okrs"): void {
  store.run(
    `INSERT INTO tallies (peer, ${tally}) VALUES (?, 1) ON CONFLICT DO UPDATE SET ${tally} = ${tally} + 1`,
    peer,
  );
}

/** What stays when a peer's permission goes. */
export function recordOf(store: Tables, peer: string): PeerDetail["record"] {
  return store.get(
    `SELECT (SELECT coalesce(sum(calls), 0) FROM usage WHERE peer = asked.id) AS calls,
            coalesce(failures, 0) AS failures, coalesce(finished_okrs, 0) AS finishedOkrs
       FROM (SELECT ? AS id) AS asked LEFT JOIN tallies ON peer = asked.id`,
    peer,
  ) as PeerDetail["record"];
}
