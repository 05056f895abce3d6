// A relay that is restored from a backup has lost identity updates, welcomes and commits. An
// installation that has built on any of them disagrees with its peers for good, and nothing fails.

import type Sqlite from "better-sqlite3";
import { withDatabase } from "../paths.ts";
import { makeRenewalDue, untilSdkHasClosed } from "./database.ts";
import type { NodeCalls } from "./node-calls.ts";
import { protoMessage } from "./proto.ts";

/** The SDK's cursors are of kind 1 for welcomes, 2 for messages and 7 for commits. */
const NEWEST_IDS = `SELECT
  (SELECT ifnull(max(sequence_id), 0) FROM (
    SELECT sequence_id FROM identity_updates
    UNION ALL SELECT sequence_id FROM groups
    UNION ALL SELECT sequence_id FROM refresh_state WHERE entity_kind IN (1, 7))),
  (SELECT ifnull(max(sequence_id), 0) FROM refresh_state WHERE entity_kind = 2)`;
/** Each key package has one such key in it. Those that were replaced are due to be deleted. */
const CURRENT_KEYS = `SELECT ifnull(post_quantum_public_key, x'') FROM key_package_history
  WHERE delete_at_ns IS NULL`;
/** A relay that cannot answer now. Any other failure is from a node that lacks the call. */
const PASSING = /^(the relay|this key|the connection was lost)/;

/** Only a new installation can use the node now. */
export class NodeWentBack extends Error {}

function readSeen(db: Sqlite.Database): { ids: number[]; keys: Buffer[] } {
  return {
    ids: db.prepare(NEWEST_IDS).raw().get() as number[],
    keys: db.prepare(CURRENT_KEYS).pluck().all() as Buffer[],
  };
}

/** Before the SDK starts, since what it reads next would hide what was lost. */
export async function checkNodeHistory(
  node: NodeCalls,
  dbPath: string,
  installation: string,
): Promise<void> {
  if (!(await untilSdkHasClosed(dbPath))) return;
  const { ids, keys } = withDatabase(dbPath, readSeen);
  let [hasLost, isStale] = [false, false];
  await Promise.all(
    [
      node.call("SkapiHasLost", protoMessage(...ids), (reply) => (hasLost = reply.length > 0)),
      node.call("FetchKeyPackages", protoMessage(Buffer.from(installation, "hex")), (reply) => {
        isStale = !keys.some((key) => reply.includes(key));
      }),
    ].map((call) =>
      call.catch((error: Error) => {
        if (PASSING.test(error.message)) throw error;
      }),
    ),
  );
  if (hasLost) throw new NodeWentBack("the relay has lost data that this installation rests on");
  // It still looks valid, but no welcome that is made with it could be opened.
  if (isStale) await makeRenewalDue(dbPath);
}

/** Whether each of these installations is in the inbox's log as this database last read it. */
export function knowsInstallations(dbPath: string, inbox: string, ids: string[]): boolean {
  const sql = "SELECT 1 FROM identity_updates WHERE inbox_id = ? AND instr(payload, unhex(?))";
  return withDatabase(dbPath, (db) => ids.every((id) => db.prepare(sql).get(inbox, id)));
}
