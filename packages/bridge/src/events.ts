import type { ServerResponse } from "node:http";
import { messageOf } from "@skapi/protocol/errors";
import { MIB, SECOND } from "@skapi/protocol/units";
import type { Clocks } from "./clock.ts";
import type { Inbox, Stored } from "./inbox.ts";
import { logWarning } from "./log.ts";

/** A subscriber with this much unread is served from the inbox, as it catches up. */
const MAX_UNREAD_BYTES = 2 * MIB;
const RECONNECT_MS = 200;

/** Writes the inbox to one subscriber as server-sent events, until it goes away. */
export function streamEvents(
  inbox: Inbox,
  clocks: Clocks,
  cursor: unknown,
  response: ServerResponse,
): void {
  let position = inbox.positionOf(cursor);
  let isLive = false;
  let toldAt = -Infinity;

  function write({ position: id, from, text }: Stored): void {
    position = id;
    response.write(`id: ${id}\ndata: ${JSON.stringify({ from, text })}\n\n`);
    isLive = response.writableLength < MAX_UNREAD_BYTES;
  }

  function onClock(offsetMs: number): void {
    response.write(`event: clock\ndata: ${offsetMs}\n\n`);
  }

  function onMarks(): void {
    response.write(`event: marks\ndata: ${JSON.stringify(inbox.marks)}\n\n`);
  }

  function onConnected(): void {
    response.write("event: connected\ndata: true\n\n");
  }

  function onArriving(): void {
    if (!isLive || performance.now() - toldAt < SECOND) return;
    toldAt = performance.now();
    response.write("event: arriving\ndata: 1\n\n");
  }

  function onMessage(stored: Stored): void {
    if (isLive) write(stored);
  }

  function catchUp(): void {
    if (isLive) return;
    try {
      for (let next = inbox.next(position); next !== undefined; next = inbox.next(position)) {
        write(next);
        if (!isLive) return;
      }
      isLive = true;
    } catch (error) {
      logWarning("cannot read the inbox", messageOf(error));
      response.destroy();
    }
  }

  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
  response.write(`retry: ${RECONNECT_MS}\n\n`);
  if (clocks.offsetMs !== undefined) onClock(clocks.offsetMs);
  clocks.on("change", onClock);
  onMarks();
  inbox.on("message", onMessage).on("marks", onMarks).on("connected", onConnected);
  inbox.on("arriving", onArriving);
  response.on("drain", catchUp).once("close", () => {
    clocks.off("change", onClock);
    inbox.off("message", onMessage).off("marks", onMarks).off("connected", onConnected);
    inbox.off("arriving", onArriving);
  });
  catchUp();
}
