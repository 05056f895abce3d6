import { existsSync } from "node:fs";
import { join } from "node:path";
import { storageError } from "@skapi/host/home/database";
import { createRelayDir } from "@skapi/host/processes/local-relay";
import type { KeyRequest, KeyResult } from "@skapi/host/processes/relay-keys";
import { SkapiError } from "@skapi/protocol/errors";
import { formatLink } from "@skapi/protocol/network";
import { Keys } from "./keys.ts";
import { Records } from "./records.ts";

function neverRan(dataDir: string): SkapiError {
  return new SkapiError(
    "NOT_FOUND",
    `No public relay has run in ${dataDir}. Start it with skapi relay --url <its address>, ` +
      "or give this command the same --data or --url.",
  );
}

/** Works whether or not the relay runs. One that does sees the change within a second. */
export function keyCommand(dataDir: string, request: KeyRequest): KeyResult {
  const given = request.action === "add" ? request.url : undefined;
  if (given === undefined && !existsSync(join(dataDir, "door.db"))) throw neverRan(dataDir);
  createRelayDir(dataDir);
  const records = new Records(dataDir);
  const keys = new Keys(records);
  try {
    if (request.action === "add") {
      const network = given ?? records.url;
      if (network === undefined) throw neverRan(dataDir);
      return { network: formatLink({ network, key: keys.add(request.name) }) };
    }
    if (request.action === "revoke") keys.revoke(request.name);
    return { keys: keys.list() };
  } catch (error) {
    throw storageError(records.path, error);
  } finally {
    records.close();
  }
}
