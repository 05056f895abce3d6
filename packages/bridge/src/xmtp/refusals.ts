import { messageOf } from "@skapi/protocol/errors";
import type { Client } from "@xmtp/node-sdk";
import { WriteRefused } from "../quota.ts";

/**
 * The SDK retries a refused write without a word. Its counter of requests gives that away: it rises
 * by more than one for each message.
 */
export class Refusals {
  readonly #client: Client;
  #messages = 0;
  #surplus = 0;
  #settingUp = 0;

  constructor(client: Client) {
    this.#client = client;
  }

  get #requests(): number {
    return Number(this.#client.debugInformation.apiStatistics().sendGroupMessages);
  }

  /** Rejects with `WriteRefused` where the node, and not the peer, is why `send` failed. */
  async blaming<Value>(send: () => Promise<Value>): Promise<Value> {
    const before = this.#requests;
    try {
      return await send();
    } catch (cause) {
      const text = messageOf(cause);
      const isRefused = text.includes("errors publishing intents") && this.#requests > before + 1;
      throw isRefused ? new WriteRefused(text, { cause }) : cause;
    }
  }

  /** For work that writes commits as well, which are no sign of refusal. */
  async excusing<Value>(work: Promise<Value>): Promise<Value> {
    this.#settingUp += 1;
    try {
      return await work;
    } finally {
      this.take();
      this.#settingUp -= 1;
    }
  }

  onMessage(): void {
    this.#messages += 1;
  }

  /** How many writes were refused since it was last asked. */
  take(): number {
    const refused = Math.max(0, this.#requests - this.#messages - this.#surplus);
    this.#surplus += refused;
    return this.#settingUp > 0 ? 0 : refused;
  }
}
