import { Metadata, type ServerWritableStream } from "@grpc/grpc-js";
import type { Log, Store } from "./store.ts";
import { decode, type Filter, type List } from "./wire.ts";

/**
 * History and live messages are both read from the store behind a cursor. So there is no gap
 * between them, and a slow reader costs no memory.
 */
export function subscribe(
  store: Store,
  log: Log,
  call: ServerWritableStream<Buffer, Buffer>,
): void {
  const filters = (decode("Filters", call.request) as List<Filter>).items;
  const behind = new Set(filters);

  function pump(): void {
    for (const filter of behind) {
      if (call.writableNeedDrain || call.destroyed) return;
      behind.delete(filter);
      for (const { id, encoded } of store.after(log, filter.topic, filter.cursor)) {
        filter.cursor = id;
        if (call.write(encoded)) continue;
        // To the back of the line, so that one busy topic does not hold up the others.
        behind.add(filter);
        return;
      }
    }
  }

  const watches = filters.map((filter) =>
    store.watch(log, filter.topic, () => {
      behind.add(filter);
      pump();
    }),
  );
  call.on("drain", pump).once("close", () => watches.forEach((end) => end()));
  // The client does not take its stream as open until it has the headers.
  call.sendMetadata(new Metadata());
  pump();
}
