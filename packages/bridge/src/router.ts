import type { Outgoing } from "@skapi/protocol/bridge-api";
import { messageOf } from "@skapi/protocol/errors";
import type { Inbox } from "./inbox.ts";
import { logWarning } from "./log.ts";
import type { Network } from "./network.ts";
import type { Networks } from "./networks.ts";

/** Lines that wait to learn their peer's network. Past this they are dropped, and sent again. */
const MAX_WAITING = 256;

function bestOf(networks: Network[]): Network | undefined {
  return networks.find(({ link }) => link.isConnected) ?? networks[0];
}

/** Chooses the network for each line. */
export class Router {
  readonly #networks: Pick<Networks, "all" | "get">;
  readonly #routes: Pick<Inbox, "routesTo" | "noteRoute">;
  /** By peer. */
  readonly #waiting = new Map<string, Outgoing[]>();

  constructor(
    networks: Pick<Networks, "all" | "get">,
    routes: Pick<Inbox, "routesTo" | "noteRoute">,
  ) {
    this.#networks = networks;
    this.#routes = routes;
  }

  /** Where the peer is known to be, the network that it last used first. */
  networksOf(peer: string): Network[] {
    const { all } = this.#networks;
    if (all.length === 1) return all;
    return this.#routes.routesTo(peer).flatMap((name) => this.#networks.get(name) ?? []);
  }

  send(messages: Outgoing[]): void {
    for (const [peer, lines] of Map.groupBy(messages, ({ to }) => to)) {
      const known = this.networksOf(peer);
      const best = bestOf(known);
      if (best === undefined) this.#sendOnceFound(peer, lines);
      // The peer may have lost that network, so what went unanswered goes by each.
      const repeated = lines.filter(({ resend }) => resend);
      for (const network of known) {
        network.lanes.queue(network === best ? lines : repeated);
        if (repeated.length > 0) network.link.checkSoon();
      }
    }
  }

  /** As `send`, but resolves once the lines have left. */
  async carry(messages: Outgoing[]): Promise<unknown> {
    const peers = [...new Set(messages.map(({ to }) => to))];
    const unknown = peers.filter((peer) => this.networksOf(peer).length === 0);
    await Promise.all(unknown.map((peer) => this.find(peer)));
    this.send(messages);
    // Returned, not awaited, so that the lines are not held here as well.
    const networks = peers.flatMap((peer) => bestOf(this.networksOf(peer)) ?? []);
    return Promise.all(networks.flatMap(({ lanes }) => lanes.leaving(messages)));
  }

  #sendOnceFound(peer: string, lines: Outgoing[]): void {
    const waiting = this.#waiting.get(peer);
    if (waiting !== undefined) {
      waiting.push(...lines.slice(0, Math.max(0, MAX_WAITING - waiting.length)));
      return;
    }
    const all = [...lines];
    this.#waiting.set(peer, all);
    this.find(peer)
      .then(() => this.networksOf(peer).length > 0 && this.send(all))
      .catch((error: unknown) => logWarning("cannot find a peer", messageOf(error)))
      .finally(() => this.#waiting.delete(peer));
  }

  /**
   * The inbox of an id or an address. Networks are asked in turn, so that as few as possible learn
   * who is sought. Rejects if none has it and one could not be asked.
   */
  async find(peer: string): Promise<string | null> {
    const likely = this.networksOf(peer);
    const connected = this.#networks.all.filter(({ link }) => link.isConnected);
    const down = [...likely, ...this.#networks.all].filter(({ link }) => !link.isConnected);
    const inOrder = new Set([
      ...likely.filter((one) => connected.includes(one)),
      ...connected,
      ...down,
    ]);
    let failure: unknown;
    for (const { network, link } of inOrder) {
      try {
        const id = await link.ask((connection) => connection.lookup(peer));
        if (id === null) continue;
        if (!this.#routes.routesTo(id).includes(network)) this.#routes.noteRoute(id, network);
        return id;
      } catch (error) {
        failure ??= error;
      }
    }
    if (failure !== undefined) throw failure;
    return null;
  }
}
