import { existsSync, renameSync, writeFileSync } from "node:fs";
import type { Installation } from "@skapi/protocol/identity";
import type { JoinedNetwork } from "@skapi/protocol/network";
import { SECOND } from "@skapi/protocol/units";
import { type Backend, Client, getInboxIdForIdentifier } from "@xmtp/node-sdk";
import { within } from "../deadline.ts";
import type { Account } from "../identity-file.ts";
import { removeDatabase } from "../paths.ts";
import { clientOptions, connectBackend } from "./client.ts";
import { untilSdkHasClosed } from "./database.ts";
import { identifierOf, signerOf } from "./wallet.ts";
import { explainSdkError } from "./errors.ts";

/** Longer than the SDK's own retries, so that its reason is the one reported. */
const TIMEOUT = 25 * SECOND;

type Registered = Omit<Installation, "current">;

async function online<Value>(
  joined: JoinedNetwork,
  account: Account,
  work: (backend: Backend) => Promise<Value>,
): Promise<Value> {
  // The SDK would retry a refusal for a long while, and then not say what it was.
  const refused = new AbortController();
  const { backend, access } = await connectBackend(joined, account, (fault) =>
    refused.abort(fault),
  );
  try {
    return await within(TIMEOUT, work(backend), AbortSignal.any([access.broken, refused.signal]));
  } catch (error) {
    throw explainSdkError(joined.network, error);
  } finally {
    access.close();
  }
}

/** As the node has them now, oldest first. A node that has lost its data has none. */
export async function fetchInstallations(
  backend: Backend,
  account: Account,
): Promise<Registered[]> {
  // A hosted node answers this from a replica, which may not have a new inbox yet. So it only
  // explains a failure to read the inbox's log, which comes from the primary.
  const isListed = (await getInboxIdForIdentifier(backend, identifierOf(account.address))) !== null;
  const [state] = await Client.fetchInboxStates([account.id], backend).catch((error: unknown) => {
    if (isListed) throw error;
    return [];
  });
  return (state?.installations ?? [])
    .map(({ id, clientTimestampNs: ns }) => ({
      id,
      createdAt: ns === undefined ? null : Number(ns / 1_000_000n),
    }))
    .sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0));
}

export function listInstallations(joined: JoinedNetwork, account: Account): Promise<Registered[]> {
  return online(joined, account, (backend) => fetchInstallations(backend, account));
}

/** Needs only the wallet key, so it works with a full inbox and with no database. */
export async function revokeInstallations(
  joined: JoinedNetwork,
  account: Account,
  ids: string[],
): Promise<void> {
  if (ids.length === 0) return;
  const keys = ids.map((id) => Buffer.from(id, "hex"));
  await online(joined, account, (backend) =>
    Client.revokeInstallations(signerOf(account), account.id, keys, backend),
  );
}

/** Returns the new installation's id. The database at `dbPath` is replaced only on success. */
export function registerInstallation(
  joined: JoinedNetwork,
  account: Account,
  dbPath: string,
): Promise<string> {
  const draft = `${dbPath}.new`;
  removeDatabase(draft);
  // SQLite gives its other files the mode of this one.
  writeFileSync(draft, "", { mode: 0o600 });
  return online(joined, account, async (backend) => {
    const client = await Client.create(signerOf(account), clientOptions(backend, draft));
    await client.close();
    await untilSdkHasClosed(draft);
    if (client.inboxId !== account.id) throw new Error("it gives this wallet another inbox");
    removeDatabase(dbPath);
    if (existsSync(`${draft}-wal`)) renameSync(`${draft}-wal`, `${dbPath}-wal`);
    renameSync(draft, dbPath);
    removeDatabase(draft);
    return client.installationId;
  });
}
