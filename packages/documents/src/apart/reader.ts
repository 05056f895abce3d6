// The thread that reads documents.

import { readFile } from "node:fs/promises";
import { parentPort } from "node:worker_threads";
import { UnreadableDocument } from "../fault.ts";
import { allTextIn } from "../formats/all-text.ts";
import { DOCUMENT_LIMITS } from "../limits.ts";
import type { ReaderAnswer, ReaderOrder } from "./orders.ts";

async function answer({ source }: ReaderOrder): Promise<ReaderAnswer["result"]> {
  try {
    const bytes =
      typeof source === "string"
        ? await readFile(source)
        : Buffer.from(source.buffer, source.byteOffset, source.length);
    const value = await allTextIn(bytes);
    if (value.length > DOCUMENT_LIMITS.textLength) throw new UnreadableDocument("too large");
    return { ok: true, value };
  } catch (error) {
    if (error instanceof UnreadableDocument) return { ok: false, error: error.fault };
    // A string, an array or the stack has reached its greatest size.
    return { ok: false, error: error instanceof RangeError ? "too large" : "damaged" };
  }
}

parentPort?.on("message", (order: ReaderOrder) => {
  void answer(order).then((result) => parentPort?.postMessage(result));
});
