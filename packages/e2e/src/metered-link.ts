import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@skapi/protocol/units";

const PACKET_BYTES = 1400;
const TICKS_PER_SECOND = 50;

type Direction = "up" | "down";

/**
 * The links between agents and a relay on loopback, which counts their bytes and can slow them. Each
 * connection is a link of its own. It takes whatever is written at once, as the worst buffers do.
 */
export class MeteredLink implements Disposable {
  url = "";
  /** In both directions, on all connections. */
  bytes = 0;
  connections = 0;
  /** Bytes a second. `up` is towards the relay. */
  rate: Record<Direction, number> = { up: Infinity, down: Infinity };
  readonly #sockets = new Set<Socket>();
  readonly #listener = createServer({ noDelay: true });

  static async start(relayUrl: string): Promise<MeteredLink> {
    const link = new MeteredLink();
    const { port, protocol } = new URL(relayUrl);
    link.#listener.on("connection", (agent) => {
      const relay = connect({ host: "127.0.0.1", port: Number(port), noDelay: true });
      link.connections++;
      link.#carry(agent, relay, "up");
      link.#carry(relay, agent, "down");
    });
    await once(link.#listener.listen(0, "127.0.0.1"), "listening");
    link.url = `${protocol}//127.0.0.1:${(link.#listener.address() as AddressInfo).port}`;
    return link;
  }

  #carry(from: Socket, to: Socket, direction: Direction): void {
    this.#sockets.add(from);
    let queue = Promise.resolve();
    let freeAt = 0;
    const pass = async (chunk: Buffer, cameAt: number): Promise<void> => {
      for (let rest = chunk; rest.length > 0 && !to.destroyed;) {
        const rate = this.rate[direction];
        const packet = rest.subarray(0, Math.max(PACKET_BYTES, rate / TICKS_PER_SECOND));
        freeAt = Math.max(freeAt, cameAt) + (packet.length / rate) * SECOND;
        const waitMs = freeAt - performance.now();
        if (waitMs > 0) await sleep(waitMs);
        to.write(packet);
        this.bytes += packet.length;
        rest = rest.subarray(packet.length);
      }
    };
    from.on("data", (chunk: Buffer) => {
      const cameAt = performance.now();
      queue = queue.then(() => pass(chunk, cameAt));
    });
    from.on("error", () => {});
    from.once("close", () => {
      this.#sockets.delete(from);
      void queue.then(() => to.destroySoon());
    });
  }

  /** Resets every connection, and loses what it held. */
  cut(): void {
    for (const socket of this.#sockets) socket.resetAndDestroy();
  }

  [Symbol.dispose](): void {
    this.#listener.close();
    this.cut();
  }
}
