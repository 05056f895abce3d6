import { isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { inexactMessage, inexactNumber } from "@skapi/protocol/json-text";
import { byteLines } from "@skapi/protocol/lines";

/** Reads a client's messages before the SDK does, which would round a number or replace a bad byte. */
export class ExactInput {
  readonly stream: Readable;
  readonly #faults = new Map<unknown, string>();

  constructor(source: Readable, maxBytes: number) {
    this.stream = Readable.from(this.#inspect(byteLines(source, maxBytes)), { objectMode: false });
  }

  /** Why this `tools/call` no longer says what the client wrote. */
  takeFault(requestId: string | number): string | undefined {
    const fault = this.#faults.get(requestId);
    this.#faults.delete(requestId);
    return fault;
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
      yield line;
    }
  }
}
