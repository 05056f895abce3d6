import { hash, randomUUID } from "node:crypto";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { peerError, SkapiError } from "@skapi/protocol/errors";
import { DAY, MINUTE } from "@skapi/protocol/units";
import { PROTOCOL_VERSION, type RequestType } from "@skapi/protocol/wire/envelope";
import type { BridgeLink } from "../../shared/link/bridge-link.ts";
import { shellWord } from "@skapi/protocol/shell";
import { type Answer, type Ask, Exchange } from "./exchange.ts";

/** A short wait must not become a deadline that a slightly wrong clock has already passed. */
const LEAST_DEADLINE_MS = 5 * MINUTE;

export interface PeerRequest {
  type: Exclude<RequestType, "call" | "collect" | "cancel"> | "receipt";
  body: object;
  timeoutMs: number;
  /** Worth answering even when nobody waits for the answer any more. */
  lasting?: boolean;
}

// Ids that are made together start alike, so that an owner's index takes a burst on one page.

export function newRequestId(): string {
  return `${Date.now().toString(36)}-${randomUUID()}`;
}

/** The same for the same key and call, so that an owner knows a retry whose record was lost. */
export function requestIdFor(key: string, call: string): string {
  return (
    hash("sha256", key.slice(0, -2)).slice(0, 6) + hash("sha256", `${call} ${key}`).slice(0, 32)
  );
}

/** The requests that wait for an answer. A reply that matches none of them is dropped. */
export class Exchanges {
  readonly #link: BridgeLink;
  readonly #open = new Map<string, Exchange>();

  constructor(link: BridgeLink) {
    this.#link = link;
  }

  find(sender: string, id: string): Exchange | undefined {
    return this.#open.get(`${sender} ${id}`);
  }

  open(ask: Ask, onEnd: (answer: Answer) => void): Exchange {
    const key = `${ask.to} ${ask.header.id}`;
    const exchange = new Exchange(this.#link, ask, (answer) => {
      this.#open.delete(key);
      onEnd(answer);
    });
    this.#open.set(key, exchange);
    return exchange;
  }

  /** For every request but a call. Rejects with the peer's refusal, or `NO_ANSWER`. */
  async ask(peer: PeerName, request: PeerRequest): Promise<{ body: string; throttled: boolean }> {
    const { type, body, timeoutMs, lasting } = request;
    const now = Date.now();
    const deadline = now + (lasting ? DAY : Math.min(DAY, Math.max(timeoutMs, LEAST_DEADLINE_MS)));
    let throttled = false;
    const answer = await new Promise<Answer>((resolve) => {
      const ask: Ask = {
        to: peer.id,
        header: { skapi: PROTOCOL_VERSION, type, id: newRequestId(), deadline },
        body: JSON.stringify(body),
        giveUpAt: () => Math.min(now + timeoutMs, deadline),
        onUpdate: (update) => (throttled ||= update.type === "postponed"),
      };
      this.open(ask, resolve);
    });
    const name = shellWord(peer.name);
    if (answer?.type === "result") return { body: answer.body, throttled };
    if (answer !== undefined) throw peerError(answer.code, name, answer.note);
    if (throttled) throw peerError("RATE_LIMITED", name);
    const later = lasting ? " The request may still reach it within a day." : "";
    throw new SkapiError(
      "NO_ANSWER",
      `${peer.name} did not answer in ${Math.ceil(timeoutMs / 1000)} s; it may be offline.${later} ` +
        "Check your own side with: skapi doctor",
    );
  }

  resendAll(): void {
    for (const exchange of this.#open.values()) exchange.resend();
  }

  close(): void {
    for (const exchange of this.#open.values()) exchange.close();
    this.#open.clear();
  }
}

export function badReply(peer: PeerName, what: string): SkapiError {
  return new SkapiError("BAD_REPLY", `${peer.name} sent ${what}. Tell its owner.`);
}
