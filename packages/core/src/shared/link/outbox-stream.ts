import type { ClientRequest } from "node:http";
import type { Home } from "@skapi/host/home/home";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { OUTBOX_PATH, OUTBOX_TYPE, type Outgoing } from "@skapi/protocol/bridge-api";

const { request } = process.getBuiltinModule("node:http");

/** One request to the bridge that stays open. It is opened anew once that bridge has gone. */
export class OutboxStream {
  readonly #home: Home;
  #open: { request: ClientRequest; closed: Promise<void> } | undefined;

  constructor(home: Home) {
    this.#home = home;
  }

  /** Resolves when the lines have left this process, or are lost. */
  async write(messages: Outgoing[]): Promise<void> {
    const open = (this.#open ??= this.#connect());
    if (open === undefined) return;
    await new Promise<void>((resolve) => {
      this.#onClose = resolve;
      open.request.write(`${JSON.stringify(messages)}\n`, () => resolve());
    });
  }

  /** Resolves when the bridge has read all. */
  async end(): Promise<void> {
    this.#open?.request.end();
    await this.#open?.closed;
  }

  destroy(): void {
    this.#open?.request.destroy();
  }

  #onClose = (): void => {};

  #connect(): { request: ClientRequest; closed: Promise<void> } | undefined {
    const endpoint = readEndpoint(this.#home, "bridge");
    if (endpoint === undefined) return undefined;
    const headers = { authorization: `Bearer ${endpoint.token}`, "content-type": OUTBOX_TYPE };
    const made = request(endpoint.url + OUTBOX_PATH, { method: "POST", agent: false, headers });
    made.setNoDelay();
    // Any answer means that the bridge reads no more.
    made.on("response", () => made.destroy()).on("error", () => {});
    const closed = new Promise<void>((resolve) => made.once("close", resolve)).then(() => {
      this.#open = undefined;
      this.#onClose();
    });
    return { request: made, closed };
  }
}
