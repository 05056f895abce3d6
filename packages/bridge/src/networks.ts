import { rmSync } from "node:fs";
import { readAgent, readNetworks, writeAgent } from "@skapi/host/home/agent-file";
import { storing } from "@skapi/host/home/database";
import type { Home } from "@skapi/host/home/home";
import { SkapiError } from "@skapi/protocol/errors";
import type { IdentityResults } from "@skapi/protocol/identity";
import { isPublicRelay, type JoinedNetwork, type NetworkLink } from "@skapi/protocol/network";
import pLimit, { type LimitFunction } from "p-limit";
import { chooseNetwork, withKey } from "./choice.ts";
import { Clocks } from "./clock.ts";
import { faultKind, noAgent } from "./faults.ts";
import { type Identity, readIdentity, withInstallation, writeIdentity } from "./identity-file.ts";
import type { Inbox } from "./inbox.ts";
import { install, installOnEach } from "./install.ts";
import { holdLocalRelay, Network } from "./network.ts";
import { removeDatabase, xmtpDatabase } from "./paths.ts";
import { untilSdkHasClosed } from "./xmtp/database.ts";
import { listInstallations } from "./xmtp/installations.ts";

/** Each has a client of its own in memory. */
const MAX_NETWORKS = 32;

/** All the networks that the home is on, and its joining and leaving them. */
export class Networks {
  readonly clocks: Clocks = new Clocks();
  readonly #home: Home;
  readonly #inbox: Inbox;
  readonly #byName = new Map<string, Network>();
  /** The last change asked of each network. The next waits for it. */
  readonly #changes = new Map<string, LimitFunction>();

  constructor(home: Home, inbox: Inbox) {
    this.#home = home;
    this.#inbox = inbox;
    for (const joined of readNetworks(home)) this.#start(joined);
  }

  /** In the order of joining. There is always one. */
  get all(): Network[] {
    return [...this.#byName.values()];
  }

  get(network: string): Network | undefined {
    return this.#byName.get(network);
  }

  #identity(): Identity {
    const identity = readIdentity(this.#home);
    if (identity === undefined) throw noAgent(this.#home.dir);
    return identity;
  }

  #start(joined: JoinedNetwork): Network {
    const clock = this.clocks.of(joined.network);
    const network = new Network(this.#home, this.#identity(), joined, {
      inbox: this.#inbox,
      clock,
    });
    this.#byName.set(joined.network, network);
    return network;
  }

  #store(networks: JoinedNetwork[]): void {
    const agent = readAgent(this.#home);
    if (agent === undefined) throw noAgent(this.#home.dir);
    const joined = networks.map(({ network, keys }) => ({ network, keys }));
    storing(this.#home.agent, () => writeAgent(this.#home, agent, joined));
  }

  #inOrder<Value>(network: string, change: () => Promise<Value>): Promise<Value> {
    const lock = this.#changes.get(network) ?? pLimit(1);
    this.#changes.set(network, lock);
    return lock(change);
  }

  /** Connects anew, after registering if the network does not know this home's installation. */
  async #enter(joined: JoinedNetwork, old: Network | undefined): Promise<void> {
    const identity = this.#identity();
    const known = await listInstallations(joined, identity);
    const isLost = old?.link.fault !== undefined && faultKind(old.link.fault) === "identity";
    await old?.stop();
    await untilSdkHasClosed(xmtpDatabase(this.#home, joined.network));
    try {
      if (isLost || !known.some(({ id }) => id === old?.installation)) {
        await install(this.#home, joined, identity);
      }
      const all: JoinedNetwork[] = this.all;
      this.#store(old ? all.map((one) => (one === old ? joined : one)) : [...all, joined]);
    } catch (error) {
      if (old !== undefined) this.#start(old);
      throw error;
    }
    await this.#start(joined).link.tried;
  }

  async #join({ network, key }: NetworkLink, isInvite: boolean): Promise<boolean> {
    const old = this.#byName.get(network);
    if (old === undefined && this.#byName.size >= MAX_NETWORKS) {
      throw new SkapiError(
        "CONFLICT",
        `A home can be on ${MAX_NETWORKS} networks. Leave one with: skapi network remove <network>`,
      );
    }
    await old?.link.tried;
    const isWell = old !== undefined && old.link.fault === undefined;
    let keys = old?.keys ?? [];
    if (key !== undefined && !(isWell && keys.includes(key))) {
      try {
        await listInstallations({ network, keys: [key] }, this.#identity());
        keys = withKey(keys, key);
      } catch (error) {
        // Its inviter can say better what has become of the invite.
        if (!(isWell && isInvite)) throw error;
      }
    }
    if (isWell && (isInvite || keys === old.keys)) {
      if (keys !== old.keys)
        this.#store(this.all.map((one) => (one === old ? { network, keys } : one)));
      old.keys = keys;
      return false;
    }
    // A call by invite to a node that is only down waits for it, like any other call.
    if (isInvite && old?.state.fault === "down" && !isPublicRelay(network)) return false;

    const relay = network === "local" ? await holdLocalRelay() : undefined;
    await this.#enter({ network, keys }, old).finally(() => relay?.letGo());
    return old === undefined;
  }

  /** True if the home was not on it before. A link that does not work changes nothing. */
  join(link: NetworkLink, isInvite: boolean): Promise<boolean> {
    return this.#inOrder(link.network, () => this.#join(link, isInvite));
  }

  /** It needs no connection, so that a relay which has gone can be left. */
  leave(name: string): Promise<string> {
    const { network } = chooseNetwork(this.all, name);
    return this.#inOrder(network, async () => {
      const leaving = chooseNetwork(this.all, network);
      if (this.#byName.size === 1) {
        throw new SkapiError(
          "CONFLICT",
          `${network} is this home's only network. First join another: skapi network add <link>`,
        );
      }
      this.#store(this.all.filter((one) => one !== leaving));
      this.#byName.delete(network);
      await leaving.stop();
      this.#uninstall(network);
      rmSync(leaving.sealedPath, { force: true });
      this.#inbox.forget(leaving);
      return network;
    });
  }

  /**
   * For a home that has gone back in time. A new installation has fresh MLS keys, can read nothing
   * that was sent before, and cuts off any other copy.
   */
  async reinstall(): Promise<{ cursor: string } & Pick<IdentityResults["reinstall"], "skipped">> {
    const { all } = this;
    await this.stop();
    for (const { network } of all) await untilSdkHasClosed(xmtpDatabase(this.#home, network));
    const relay = this.#byName.has("local") ? await holdLocalRelay() : undefined;
    try {
      const { skipped } = await installOnEach(this.#home, all, this.#identity());
      // The old installation would read its history once that network is back.
      for (const { network } of skipped) this.#uninstall(network);
      const cursor = String(this.#inbox.empty());
      const tried = all.map(({ network, keys }) => this.#start({ network, keys }).link.tried);
      await Promise.all(tried);
      return { cursor, skipped };
    } finally {
      relay?.letGo();
    }
  }

  #uninstall(network: string): void {
    writeIdentity(this.#home, withInstallation(this.#home, this.#identity(), network, undefined));
    removeDatabase(xmtpDatabase(this.#home, network));
  }

  async stop(): Promise<void> {
    await Promise.all(this.all.map((network) => network.stop()));
  }
}
