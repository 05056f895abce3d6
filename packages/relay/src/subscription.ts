import type { Subscriber } from "./node.ts";
import type { LogKind, RelayStore } from "./store.ts";
import { decode, type Filter, type List } from "./wire.ts";

/**
 * History and live messages are both read from the store behind a cursor. So there is no gap
 * between them, and a slow reader costs no memory.
 */
export function subscribe(
  store: RelayStore,
  log: LogKind,
  request: Buffer,
  { messages, onOpen }: Subscriber,
): void {
  const { items } = decode("Filters", request) as List<Filter>;
  const filters = [...new Map(items.map((one) => [one.topic.toString("hex"), one])).values()];
  const behind = new Set(filters);

  function pump(): void {
    for (const filter of behind) {
      if (messages.writableNeedDrain || messages.destroyed) return;
      behind.delete(filter);
      for (const { id, encoded } of store.after(log, filter.topic, filter.cursor)) {
        filter.cursor = id;
        if (messages.write(encoded)) continue;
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
  messages.on("drain", pump).once("close", () => watches.forEach((end) => end()));
  onOpen();
  pump();
}
