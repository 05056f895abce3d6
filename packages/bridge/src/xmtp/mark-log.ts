// A home's marks stand in a conversation that has no members. Its id and the tags on its messages
// follow from the wallet key, so any copy of the home can read it, with or without an installation,
// and nobody else can add to it.

import { createHmac, timingSafeEqual } from "node:crypto";
import { Mark } from "@skapi/protocol/bridge-api";
import { parseJson } from "@skapi/protocol/json";
import type { NodeClock } from "../clock.ts";
import type { Account } from "../identity-file.ts";
import type { NodeCalls } from "./node-calls.ts";
import { type NodeMessage, protoMessage, readNodeMessage } from "./proto.ts";

const MARKS_READ = 16;
const ID_BYTES = 16;
const TAG_BYTES = 32;

/** Under 64 bytes, a vector's length takes one byte (RFC 9420 §2.1.2). */
function vector(content: Uint8Array): Uint8Array[] {
  return [Uint8Array.of(content.length), content];
}

/** One network's marks, during one connection. */
export class MarkLog {
  readonly #node: NodeCalls;
  readonly #key: string;
  readonly #id: Buffer;
  /** A node takes only what has the shape of an MLS private message (RFC 9420 §6.3). */
  readonly #header: Buffer;
  readonly #onMarks: (marks: Mark[]) => void;
  #nonces: string[] = [];

  constructor(node: NodeCalls, { key }: Account, onMarks: (marks: Mark[]) => void) {
    this.#node = node;
    this.#key = key;
    this.#onMarks = onMarks;
    this.#id = this.#tag("conversation").subarray(0, ID_BYTES);
    const [version, epoch] = [Uint8Array.of(0, 1, 0, 2), new Uint8Array(8)];
    const [application, noAuthenticatedData] = [1, 0];
    const content = Uint8Array.of(application, noAuthenticatedData);
    this.#header = Buffer.concat([version, ...vector(this.#id), epoch, content]);
  }

  #tag(text: string): Buffer {
    return createHmac("sha256", this.#key).update(`skapi marks ${text}`).digest();
  }

  #format({ serial, nonce }: Mark): Buffer {
    const text = JSON.stringify({ serial, nonce });
    return Buffer.concat([this.#header, ...vector(this.#tag(text)), ...vector(Buffer.from(text))]);
  }

  #parse({ data }: NodeMessage): Mark[] {
    const text = data.subarray(this.#header.length + 1 + TAG_BYTES + 1).toString();
    const mark = Mark.safeParse(parseJson(text)).data;
    const own = mark && this.#format(mark);
    return mark && own?.length === data.length && timingSafeEqual(own, data) ? [mark] : [];
  }

  #unseen(messages: NodeMessage[]): Mark[] {
    const marks = messages.flatMap((message) => this.#parse(message));
    const unseen = marks.filter(({ nonce }) => !this.#nonces.includes(nonce));
    this.#nonces = [...unseen.map(({ nonce }) => nonce), ...this.#nonces].slice(0, 2 * MARKS_READ);
    return unseen;
  }

  #take(messages: NodeMessage[]): void {
    const unseen = this.#unseen(messages);
    if (unseen.length > 0) this.#onMarks(unseen);
  }

  /** Reports the marks that stand there, even if there are none, and then each new one. */
  async follow(onEnd: (cause: unknown) => void): Promise<void> {
    const newest = await this.#node.newestIn(this.#id, MARKS_READ);
    this.#onMarks(this.#unseen(newest));
    const filter = protoMessage(protoMessage(this.#id, newest[0]?.id ?? 0));
    this.#node
      .call("SubscribeGroupMessages", filter, (reply) => this.#take([readNodeMessage(reply)]))
      .then(() => onEnd("the stream ended"), onEnd);
  }

  /** It reads after it has written, so of two copies that start together, one sees the other. */
  async leave(mark: Mark, clock: Pick<NodeClock, "onSent">): Promise<void> {
    if (this.#nonces.includes(mark.nonce)) return;
    const began = Date.now();
    const data = this.#format(mark);
    const message = protoMessage(data, this.#tag(mark.nonce));
    await this.#node.call("SendGroupMessages", protoMessage(protoMessage(message)));
    const newest = await this.#node.newestIn(this.#id, MARKS_READ);
    const own = newest.find((one) => one.data.equals(data));
    if (own) clock.onSent(began, Math.round(own.time));
    this.#take(newest);
  }
}
