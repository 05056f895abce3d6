// A new peer can open a conversation only with the key package that the node has, and only while
// that is valid. The SDK renews it by a date that it has stored, however wrong the clock was then.

import { poll } from "@skapi/host/retry";
import { HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import type { Client } from "@xmtp/node-sdk";
import type { NodeClock } from "../clock.ts";
import { NetworkFault } from "../faults.ts";
import { makeRenewalDue } from "./database.ts";

const CHECK_EVERY = HOUR;
const RENEW_AT_MOST_EVERY = 5 * MINUTE;
const UPLOAD_WAIT = 1.5 * SECOND;

/** That of one installation, across its connections. */
export class KeyPackage {
  fault: NetworkFault | undefined;
  readonly #dbPath: string;
  readonly #clock: NodeClock;
  #checked = { at: -Infinity, steps: 0 };
  #renewedAt = -Infinity;

  constructor(dbPath: string, clock: NodeClock) {
    this.#dbPath = dbPath;
    this.#clock = clock;
  }

  /** A node that does not answer is another check's fault. */
  async #check(client: Client): Promise<void> {
    const { installationId: id } = client;
    const { steps } = this.#clock;
    const found = await client.fetchKeyPackageStatuses([id]).catch(() => undefined);
    if (found === undefined) return;
    const flaw = found[id] ? found[id].validationError : "the node has none";
    this.#checked = { at: performance.now(), steps };
    this.fault = flaw
      ? new NetworkFault(
          "key_package",
          `Its key package, which a new client needs, is not valid (${flaw}). skapi is renewing it. ` +
            "If this lasts, run: skapi stop && skapi identity reinstall && skapi serve --detach",
        )
      : undefined;
  }

  /** By a wrong clock a good one looks bad, and a new one would be no good. */
  async needsRenewal(client: Client): Promise<boolean> {
    const { at, steps } = this.#checked;
    const hasStepped = steps !== this.#clock.steps;
    if (this.fault || hasStepped || performance.now() - at > CHECK_EVERY) await this.#check(client);
    if (hasStepped) this.#renewedAt = -Infinity;
    const isRested = performance.now() - this.#renewedAt > RENEW_AT_MOST_EVERY;
    return this.fault !== undefined && this.#clock.fault === undefined && isRested;
  }

  /** A client, whose key package has been renewed if need be. */
  async open(build: () => Promise<Client>): Promise<Client> {
    const first = await build();
    if (!(await this.needsRenewal(first))) return first;
    this.#renewedAt = performance.now();
    await first.close();
    await makeRenewalDue(this.#dbPath);
    const client = await build();
    await poll(() => this.#check(client).then(() => !this.fault || undefined), UPLOAD_WAIT);
    return client;
  }
}
