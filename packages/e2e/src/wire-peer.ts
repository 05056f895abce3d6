import { randomUUID } from "node:crypto";
import { decodeInvite } from "@skapi/protocol/invite";
import type { Tier } from "@skapi/protocol/tier";
import type { Agent } from "./agent.ts";
import type { Net } from "./net.ts";
import { RawPeer } from "./raw-peer.ts";
import { repeatUntil, waitFor } from "./wait.ts";

type Fields = Record<string, unknown>;

const NEWS = new Set(["accepted", "receiving"]);

export interface WireMessage {
  from: string;
  header: Fields & { type: string; id: string };
  /** Parsed, if there is one. */
  body: any;
}

export function wireLine(header: Fields, body?: unknown): string {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return JSON.stringify({ skapi: 1, ...header }) + (text === undefined ? "" : `\t${text}`);
}

export function requestHeader(type: string, fields: Fields = {}): Fields & { id: string } {
  return { type, id: randomUUID(), deadline: Date.now() + 300_000, ...fields };
}

/** A second implementation of the wire protocol, from its documentation, that checks nothing. */
export class WirePeer {
  readonly raw: RawPeer;
  readonly received: WireMessage[] = [];
  /** Set it to play an owner: what it returns is sent back. */
  answer: (request: WireMessage) => [header: Fields, body?: unknown] | undefined = () => undefined;
  #lastSend: Promise<void> = Promise.resolve();

  constructor(raw: RawPeer) {
    this.raw = raw;
    raw.on("message", ({ from, text }) => {
      for (const line of text.split("\n")) {
        const [header = "", body] = line.split("\t");
        const message: WireMessage = { from, header: JSON.parse(header), body };
        if (body !== undefined && !("part" in message.header)) message.body = JSON.parse(body);
        this.received.push(message);
        const [fields, content] = this.answer(message) ?? [];
        if (fields) void this.send(from, wireLine({ id: message.header.id, ...fields }, content));
      }
    });
  }

  get id(): string {
    return this.raw.id;
  }

  /** The lines go as one XMTP message. */
  send(to: string, ...lines: string[]): Promise<void> {
    return (this.#lastSend = this.#lastSend.then(() => this.raw.send(to, lines.join("\n"))));
  }

  outcomesOf(id: string): WireMessage[] {
    return this.received.filter(({ header }) => header.id === id && !NEWS.has(header.type));
  }

  outcomeOf(id: string): Promise<WireMessage> {
    return waitFor(() => this.outcomesOf(id)[0]);
  }

  async ask(owner: Agent, type: string, fields: Fields = {}, body?: unknown): Promise<WireMessage> {
    const header = requestHeader(type, fields);
    const line = wireLine(header, body);
    const send = (): Promise<void> => this.send(owner.id, line);
    const earlier = this.outcomesOf(header.id).length;
    if (earlier > 0) return repeatUntil(send, () => this.outcomesOf(header.id)[earlier]);
    await send();
    return this.outcomeOf(header.id);
  }

  /** The error code of the answer, or `OK`. */
  async code(...request: Parameters<WirePeer["ask"]>): Promise<unknown> {
    return (await this.ask(...request)).header["code"] ?? "OK";
  }

  redeem(owner: Agent, invite: string, name = ""): Promise<unknown> {
    return this.code(owner, "trust_request", {}, { invite: decodeInvite(invite).secret, name });
  }

  async close(): Promise<void> {
    await this.#lastSend;
    await this.raw.close();
  }
}

/** New identities on a net's relay. They cost no process, so each test can have its own. */
export class WirePeers {
  readonly #net: Net;
  readonly #peers: WirePeer[] = [];

  constructor(net: Net) {
    this.#net = net;
  }

  async add(owner?: Agent, tier?: Tier): Promise<WirePeer> {
    const peer = new WirePeer(await RawPeer.start(await this.#net.relayUrl()));
    this.#peers.push(peer);
    if (tier !== undefined) await owner?.control("trust/promote", { peer: peer.id, to: tier });
    return peer;
  }

  async close(): Promise<void> {
    await Promise.all(this.#peers.map((peer) => peer.close()));
  }
}
