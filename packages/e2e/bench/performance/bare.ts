// The floor: an echo on the XMTP SDK alone, with no store, rule or second process of its own.

import type { RawPeer } from "../../src/raw-peer.ts";

const MESSAGE_LENGTH = 950_000;

/** One send at a time. A line that starts with `+` may share a message with those behind it. */
export function lane(peer: RawPeer, to: string): (line: string) => void {
  const waiting: string[] = [];
  let sending = false;
  async function drain(): Promise<void> {
    sending = true;
    while (waiting.length > 0) {
      const count = waiting[0]?.startsWith("+") ? waiting.length : 1;
      await peer.send(to, waiting.splice(0, count).join("\n"));
    }
    sending = false;
  }
  return (line) => {
    waiting.push(line);
    if (!sending) queueMicrotask(() => void (sending || drain()));
  };
}

export interface BareClient {
  call(text: string, how: "alone" | "coalesced"): Promise<unknown>;
  /** As a call does it: all the parts go there, and only then do all come back. */
  callInParts(text: string): Promise<unknown>;
  /** One way. It resolves when the other side has read it all. */
  sendInParts(text: string): Promise<unknown>;
}

export function bareClient(peer: RawPeer, server: string): BareClient {
  const send = lane(peer, server);
  const waiting = new Map<string, (value: unknown) => void>();
  let ids = 0;
  peer.on("message", ({ text }) => {
    peer.messages.length = 0;
    for (const line of text.split("\n")) {
      const id = line.slice(0, line.indexOf(" "));
      waiting.get(id)?.(line);
      waiting.delete(id);
    }
  });
  const ask = (mark: string, text: string): Promise<unknown> =>
    new Promise((resolve) => {
      const id = `${mark}${ids++}`;
      waiting.set(id, resolve);
      send(`${id} ${text}`);
    });
  return {
    call: (text, how) => ask(how === "coalesced" ? "+" : "=", text),
    sendInParts(text) {
      for (let at = 0; at < text.length; at += MESSAGE_LENGTH)
        send(`> ${text.slice(at, at + MESSAGE_LENGTH)}`);
      return ask("=", "");
    },
    callInParts(text) {
      const count = Math.ceil(text.length / MESSAGE_LENGTH);
      const parts = Array.from({ length: count }, (_, at) =>
        ask(at < count - 1 ? "…" : "=", text.slice(at * MESSAGE_LENGTH, (at + 1) * MESSAGE_LENGTH)),
      );
      return Promise.all(parts);
    },
  };
}

export function serveBareEcho(peer: RawPeer): void {
  const lanes = new Map<string, (line: string) => void>();
  const held: string[] = [];
  peer.on("message", ({ from, text }) => {
    peer.messages.length = 0;
    const send = lanes.get(from) ?? lane(peer, from);
    lanes.set(from, send);
    if (text.startsWith(">")) return;
    held.push(...text.split("\n"));
    if (!text.startsWith("…")) held.splice(0).forEach(send);
  });
}
