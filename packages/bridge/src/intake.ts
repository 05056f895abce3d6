import type { XmtpMessage } from "./connection.ts";
import type { Inbox } from "./inbox.ts";

/** The inbox, as one network fills it. */
export class Intake {
  readonly #inbox: Inbox;
  readonly #network: string;
  readonly #source: string;

  /** `source` is the name of that network's XMTP database. */
  constructor(inbox: Inbox, network: string, source: string) {
    this.#inbox = inbox;
    this.#network = network;
    this.#source = source;
  }

  get fault(): unknown {
    return this.#inbox.fault;
  }

  get scannedAt(): number {
    return this.#inbox.scannedAt(this.#source);
  }

  isKnown(id: string): boolean {
    return this.#inbox.isKnown(id);
  }

  add(message: XmtpMessage): void {
    // First, since the answer goes by it.
    this.#inbox.noteRoute(message.from, this.#network);
    this.#inbox.add(message, this.#source);
  }

  markScanned(time: number): void {
    this.#inbox.markScanned(time, this.#source);
  }

  tryWriting(): void {
    this.#inbox.tryWriting();
  }

  forget(): void {
    this.#inbox.forgetNetwork(this.#network, this.#source);
  }
}
