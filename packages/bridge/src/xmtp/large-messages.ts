import { ABRIDGED_FROM_BYTES } from "@skapi/protocol/abridged";
import { MIB, MINUTE } from "@skapi/protocol/units";
import pLimit from "p-limit";
import type { NodeCalls } from "./node-calls.ts";
import { protoChunks, fieldBytes, type NodeMessage, readNodeMessage } from "./proto.ts";

/** More than a page, so that one which is cut off goes on where it stopped. */
const MOST_HELD_BYTES = 24 * MIB;
const IDLE_MS = 5 * MINUTE;
/** One arrives while the next is asked for. */
const FETCHES = 2;

interface Held {
  data: Promise<Buffer>;
  bytes: number;
}

function ownKey(senderTag: Buffer): string {
  return senderTag.toString("hex");
}

/** Puts back what a relay has abridged, so that a large message crosses a link once. */
export class LargeMessages {
  readonly #held = new Map<string, Held>();
  #idle: NodeJS.Timeout | undefined;

  /** From a `SendGroupMessages` request. */
  keepSent(request: Buffer): void {
    if (request.length < ABRIDGED_FROM_BYTES) return;
    for (const message of fieldBytes(request, 1).flatMap((item) => fieldBytes(item, 1))) {
      const [[data], [senderTag]] = [fieldBytes(message, 1), fieldBytes(message, 2)];
      if (data && senderTag?.length) this.#hold(ownKey(senderTag), Promise.resolve(data));
    }
  }

  async streamed(node: NodeCalls, item: Buffer): Promise<Buffer> {
    const [whole = item] = await this.#restore(node, [item]);
    return whole;
  }

  async page(node: NodeCalls, page: Buffer): Promise<Buffer> {
    const items = fieldBytes(page, 1);
    const whole = await this.#restore(node, items);
    if (whole === items) return page;
    const paging = fieldBytes(page, 2).flatMap((value) => protoChunks(2, [value]));
    return Buffer.concat([...whole.flatMap((item) => protoChunks(1, [item])), ...paging]);
  }

  async #restore(node: NodeCalls, items: Buffer[]): Promise<Buffer[]> {
    const messages = items.map(readNodeMessage);
    const isAbridged = ({ id, data }: NodeMessage): boolean => id > 0 && data.length === 0;
    if (!messages.some(isAbridged)) return items;
    return pLimit(FETCHES).map(items, async (item, at) => {
      const message = messages[at];
      if (message === undefined || !isAbridged(message)) return item;
      const own = ownKey(message.senderTag);
      // A relay that was restored may give an id again, but not at the same time.
      const key = this.#held.has(own) ? own : `${message.id} ${message.time}`;
      const { data } = this.#held.get(key) ?? this.#hold(key, node.dataOf(message));
      return Buffer.concat(
        protoChunks(1, [...fieldBytes(item, 1), ...protoChunks(4, [await data])]),
      );
    });
  }

  #hold(key: string, data: Promise<Buffer>): Held {
    const held: Held = { data, bytes: 0 };
    this.#held.set(key, held);
    data.then(
      ({ length }) => ((held.bytes = length), this.#trim()),
      () => this.#held.delete(key),
    );
    return held;
  }

  #trim(): void {
    let bytes = this.#held.values().reduce((sum, held) => sum + held.bytes, 0);
    for (const [key, oldest] of this.#held) {
      if (bytes <= MOST_HELD_BYTES) break;
      bytes -= oldest.bytes;
      this.#held.delete(key);
    }
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.#held.clear(), IDLE_MS).unref();
  }
}
