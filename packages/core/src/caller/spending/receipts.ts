import { errorInfo } from "@skapi/protocol/errors";
import { DAY, SECOND } from "@skapi/protocol/units";
import { parseBody } from "@skapi/protocol/wire/bodies";
import { MAX_RECEIPT_JOBS, ReceiptResult } from "@skapi/protocol/wire/charges";
import { atMost } from "../../shared/alarm.ts";
import type { Exchanges } from "../exchanges/exchanges.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import { closeReceipt, owedReceipts } from "./spending.ts";

/** Calls that end within this time share one receipt. */
const GATHER_MS = SECOND / 2;
/** Long enough for an owner to have made that month's bill. */
const GIVE_UP_MS = 62 * DAY;
const PARTING_MS = 2 * SECOND;

interface ReceiptParts {
  store: Tables;
  exchanges: Pick<Exchanges, "ask">;
  peers: Pick<Peers, "get">;
}

type Owed = ReturnType<typeof owedReceipts>[number];

/** Tells each owner which of its results arrived, so that both statements mark the same calls. */
export class Receipts {
  readonly #parts: ReceiptParts;
  /** The peer and job of each line that a receipt under way has. */
  readonly #sent = new Set<string>();
  /** Charges for other calls, whose results came here through a key. No line of this home's has them. */
  readonly #others = new Map<string, Owed>();
  readonly #sending = new Set<Promise<void>>();
  #timer: NodeJS.Timeout | undefined;

  constructor(parts: ReceiptParts) {
    this.#parts = parts;
  }

  sendSoon(): void {
    this.#timer ??= setTimeout(() => this.#sendOwed(), GATHER_MS).unref();
  }

  confirm(peer: string, job: string): void {
    const line = { peer, job, missed: 0 };
    this.#others.set(keyOf(line), line);
    this.sendSoon();
  }

  /** A throwaway identity stops straight after its call, and never starts again. */
  async close(): Promise<void> {
    if (this.#timer !== undefined) this.#sendOwed();
    await atMost(PARTING_MS, Promise.all(this.#sending));
  }

  #sendOwed(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const owed = owedReceipts(this.#parts.store, Date.now() - GIVE_UP_MS);
    const unsent = [...owed, ...this.#others.values()].filter(
      (line) => !this.#sent.has(keyOf(line)),
    );
    for (const [peer, lines] of Map.groupBy(unsent, (line) => line.peer)) {
      for (let at = 0; at < lines.length; at += MAX_RECEIPT_JOBS) {
        const sending = this.#send(peer, lines.slice(at, at + MAX_RECEIPT_JOBS));
        this.#sending.add(sending);
        void sending.then(() => this.#sending.delete(sending));
      }
    }
  }

  /** What an owner refuses or garbles is sent again only after the next start. */
  async #send(peer: string, lines: Owed[]): Promise<void> {
    const { store, exchanges, peers } = this.#parts;
    const body = {
      received: lines.filter(({ missed }) => !missed).map(({ job }) => job),
      missed: lines.filter(({ missed }) => missed).map(({ job }) => job),
    };
    for (const line of lines) this.#sent.add(keyOf(line));
    try {
      const answer = await exchanges.ask(peers.get(peer), {
        type: "receipt",
        body,
        timeoutMs: DAY,
      });
      const result = parseBody(ReceiptResult, answer.body);
      if (result === undefined) return;
      closeReceipt(store, peer, body, result);
      for (const line of lines) this.#others.delete(keyOf(line));
    } catch (error) {
      if (!["NO_ANSWER", "RATE_LIMITED"].includes(errorInfo(error).code)) return;
      this.sendSoon();
    }
    for (const line of lines) this.#sent.delete(keyOf(line));
  }
}

function keyOf({ peer, job, missed }: Owed): string {
  return `${peer} ${job} ${missed}`;
}
