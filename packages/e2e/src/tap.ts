import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { eventFetch } from "@skapi/host/loopback/event-fetch";
import type { Home } from "@skapi/host/home/home";
import { EVENTS_PATH, type Incoming } from "@skapi/protocol/bridge-api";
import { EventSource } from "eventsource";
import { waitFor } from "./wait.ts";

export interface Tap {
  /** Every plaintext XMTP message that the agent has received since the tap was opened. */
  messages: Incoming[];
  close(): void;
}

/** A second reader of the bridge's event stream. It does not follow a restart of the bridge. */
export async function tapBridge(home: Home): Promise<Tap> {
  const endpoint = await waitFor(() => readEndpoint(home, "bridge"));
  const source = new EventSource(endpoint.url + EVENTS_PATH, { fetch: eventFetch(endpoint) });
  const messages: Incoming[] = [];
  source.addEventListener("message", ({ data }) => messages.push(JSON.parse(data) as Incoming));
  await new Promise((resolve, reject) => {
    source.addEventListener("open", resolve);
    source.addEventListener("error", ({ message }) => {
      source.close();
      reject(new Error(`The bridge's event stream failed: ${message}`));
    });
  });
  return { messages, close: () => source.close() };
}
