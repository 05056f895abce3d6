import { isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { inexactMessage, inexactNumber } from "@skapi/protocol/json-text";
import { byteLines } from "@skapi/protocol/lines";
import { SECOND } from "@skapi/protocol/units";

/** A cancellation that comes later than this after an answer has not crossed it. */
const CROSSING_MS = 10 * SECOND;

/** Reads a client's messages before the SDK does, which would round a number or replace a bad byte. */
export class ExactInput {
  readonly stream: Readable;
  readonly #faults = new Map<unknown, string>();
  readonly #answered = new Map<unknown, (reason: unknown) => void>();

  constructor(source: Readable, maxBytes: number) {
    this.stream = Readable.from(this.#inspect(byteLines(source, maxBytes)), { objectMode: false });
  }

  /** Why this `tools/call` no longer says what the client wrote. */
  takeFault(requestId: string | number): string | undefined {
    const fault = this.#faults.get(requestId);
    this.#faults.delete(requestId);
    return fault;
  }

  /** For a request that is being answered. The SDK drops a cancellation that crosses the answer. */
  onLateCancel(requestId: string | number, listener: (reason: unknown) => void): void {
    this.#answered.set(requestId, listener);
    setTimeout(() => this.#answered.delete(requestId), CROSSING_MS).unref();
  }

  #noteCancel(message: unknown): void {
    if (!isJsonObject(message) || message["method"] !== "notifications/cancelled") return;
    const { params } = message;
    if (isJsonObject(params)) this.#answered.get(params["requestId"])?.(params["reason"]);
  }

  async *#inspect(lines: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const line of lines) {
      const text = line.toString();
      const inexact = inexactNumber(text);
      const fault = isUtf8(line) ? inexact && inexactMessage(inexact) : "The input is not UTF-8.";
      const request = fault && parseJson(text);
      if (fault && isJsonObject(request) && request["method"] === "tools/call") {
        this.#faults.set(request["id"], fault);
      }
      if (text.includes("cancelled")) this.#noteCancel(parseJson(text));
      yield line;
    }
  }
}
