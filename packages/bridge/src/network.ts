import { existsSync } from "node:fs";
import { basename } from "node:path";
import { storageError } from "@skapi/host/home/database";
import type { Home } from "@skapi/host/home/home";
import { holdRelay } from "@skapi/host/processes/local-relay";
import { messageOf } from "@skapi/protocol/errors";
import { HOSTED_WARNING, isHosted, isOwnerKey, type JoinedNetwork } from "@skapi/protocol/network";
import type { NetworkState } from "@skapi/protocol/network-state";
import { SECOND } from "@skapi/protocol/units";
import type { NodeClock } from "./clock.ts";
import type { OpenConnection } from "./connection.ts";
import { faultKind, lostDatabase, notInstalled, notRegistered } from "./faults.ts";
import { databaseFault } from "./home-check.ts";
import { type Identity, installationOn } from "./identity-file.ts";
import type { Inbox, Source } from "./inbox.ts";
import { install } from "./install.ts";
import { Lanes } from "./lanes.ts";
import { Link } from "./link.ts";
import { logWarning } from "./log.ts";
import { isFirstNetwork, sealedKeysPath, xmtpDatabase } from "./paths.ts";
import { openConnection } from "./xmtp/connection.ts";
import { omitLastMessages } from "./xmtp/database.ts";
import { KeyPackage } from "./xmtp/key-package.ts";
import { LargeMessages } from "./xmtp/large-messages.ts";
import { compactDatabase, pruneDatabase } from "./xmtp/prune.ts";
import { Pruner } from "./xmtp/pruner.ts";
import { knowsInstallations, NodeWentBack } from "./xmtp/restored-node.ts";

const FLUSH_WAIT = 2 * SECOND;

/** Keeps the embedded relay up until `release`. */
export function holdLocalRelay(): Promise<{ letGo(): void }> {
  return holdRelay({ env: process.env, log: logWarning });
}

function shrink(dbPath: string, inboxPath: string, scannedAt: number): void {
  try {
    const now = Date.now();
    pruneDatabase(dbPath, inboxPath, Math.min(scannedAt, now), now);
    compactDatabase(dbPath);
    omitLastMessages(dbPath);
  } catch (error) {
    logWarning("cannot shrink the XMTP database", messageOf(storageError(dbPath, error)));
  }
}

/** The agent on one network. It shares nothing with another but the inbox, so it holds none up. */
export class Network implements JoinedNetwork, Source {
  readonly network: string;
  /** The next connection takes the first of these that works. */
  keys: string[];
  installation: string | undefined;
  readonly database: string;
  readonly sealedPath: string;
  readonly link: Link;
  readonly lanes: Lanes;
  readonly #dbPath: string;
  readonly #inbox: Inbox;
  readonly #clock: NodeClock;
  readonly #keyPackage: KeyPackage;
  #relay: Promise<{ letGo(): void }> | undefined;
  #reinstalling: Promise<void> | undefined;
  #isStopped = false;

  constructor(
    home: Home,
    identity: Identity,
    { network, keys }: JoinedNetwork,
    { inbox, clock }: { inbox: Inbox; clock: NodeClock },
  ) {
    this.network = network;
    this.keys = keys;
    const dbPath = (this.#dbPath = xmtpDatabase(home, network));
    const installation = (this.installation = installationOn(home, identity, network));
    this.database = basename(dbPath);
    this.sealedPath = sealedKeysPath(home, network);
    this.#inbox = inbox;
    this.#clock = clock;
    const keyPackage = (this.#keyPackage = new KeyPackage(dbPath, clock));
    const unusable = installation && databaseFault(home, identity, network);
    if (installation && !unusable) shrink(dbPath, home.inbox, inbox.scannedAt(this));

    const pruner = new Pruner(dbPath, home.inbox);
    const lasting = { dbPath, pruner, clock, large: new LargeMessages() };
    // The supervisor holds it for a home that began there.
    const holdsRelay = network === "local" && !isFirstNetwork(home, network);
    const open: OpenConnection = async (listener, afterGap) => {
      // It may outlast the attempt that began it.
      await this.#reinstalling;
      if (this.installation === undefined) throw notInstalled(network);
      if (unusable) throw unusable;
      if (holdsRelay) await this.#holdRelay();
      const installed = { ...identity, installation: this.installation };
      const client = { joined: this, identity: installed, keyPackage, ...lasting };
      return openConnection(client, listener, afterGap).catch(async (error: unknown) => {
        if (!(error instanceof NodeWentBack) || this.#isStopped) throw error;
        logWarning(`reinstalling on ${network}`, error.message);
        await (this.#reinstalling ??= this.#reinstall(home, identity, dbPath).finally(() => {
          this.#reinstalling = undefined;
        }));
        throw error;
      });
    };
    this.link = new Link(this, open, inbox);
    this.lanes = new Lanes(this.link);
  }

  async #reinstall(home: Home, identity: Identity, dbPath: string): Promise<void> {
    const { installation } = await install(home, this, identity, (found) => {
      // Another copy of this agent has reinstalled since, and must not be cut off unasked.
      if (!knowsInstallations(dbPath, identity.id, found)) throw notRegistered();
    });
    this.installation = installation;
    shrink(dbPath, home.inbox, 0);
  }

  #holdRelay(): Promise<unknown> {
    return (this.#relay ??= holdLocalRelay().catch((error: unknown) => {
      this.#relay = undefined;
      throw error;
    }));
  }

  get state(): NetworkState {
    const { network, keys, link } = this;
    // The SDK goes on with a deleted file, but only until its connection is next renewed.
    const isDeleted = link.isConnected && !existsSync(this.#dbPath);
    const deleted = isDeleted ? lostDatabase(this.#dbPath, "is missing") : undefined;
    const fault =
      this.#inbox.fault ?? deleted ?? link.fault ?? this.#clock.fault ?? this.#keyPackage.fault;
    const isClosing = isHosted(network) && (fault === undefined || faultKind(fault) !== "closed");
    return {
      network,
      connected: link.isConnected,
      fault: fault === undefined ? null : faultKind(fault),
      problem: fault === undefined ? null : messageOf(fault),
      warning: isClosing ? HOSTED_WARNING : null,
      key: keys.length === 0 ? null : keys.some(isOwnerKey) ? "owner" : "guest",
    };
  }

  async stop(): Promise<void> {
    await this.lanes.stop(this.link.isConnected ? FLUSH_WAIT : 0);
    this.#isStopped = true;
    await this.link.stop();
    await this.#reinstalling?.catch(() => {});
    void this.#relay?.then((hold) => hold.letGo()).catch(() => {});
    this.#relay = undefined;
  }
}
