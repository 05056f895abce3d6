import type { Outgoing } from "@skapi/protocol/bridge-api";
import { messageOf } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { within } from "./deadline.ts";
import type { Inbox } from "./inbox.ts";
import { logWarning } from "./log.ts";
import type { Network } from "./network.ts";
import type { Networks } from "./networks.ts";

/** Lines that wait to learn their peer's network. Past this they are dropped, and sent again. */
const MAX_WAITING = 256;
/** By then another network may be the best. */
const OFFER_AGAIN_MS = 20 * SECOND;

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

  /** As `send`, but resolves once the lines have left or expired, however long that takes. */
  async carry(messages: Outgoing[], gone: AbortSignal): Promise<void> {
    const peers = [...new Set(messages.map(({ to }) => to))];
    const unknown = peers.filter((peer) => this.networksOf(peer).length === 0);
    await Promise.all(unknown.map((peer) => this.find(peer)));
    await Promise.all(messages.map((line) => this.#carryLine(line, gone)));
  }

  /** Only here is it certain that a line has not just left, so only here is it offered again. */
  async #carryLine(line: Outgoing, gone: AbortSignal): Promise<void> {
    for (let offered = line; !gone.aborted && Date.now() < line.expiresAt;) {
      this.send([offered]);
      const leaving = bestOf(this.networksOf(line.to))?.lanes.leaving(line);
      if (leaving === undefined) return;
      const isOver = await within(OFFER_AGAIN_MS, leaving, gone).then(
        () => true,
        () => false,
      );
      if (isOver) return;
      // The other networks have had their copy.
      offered = { ...line, resend: false };
    }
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
