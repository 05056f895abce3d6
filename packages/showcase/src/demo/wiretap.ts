import { EventEmitter, once } from "node:events";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { eventFetch } from "@skapi/host/loopback/event-fetch";
import { EVENTS_PATH, type Incoming } from "@skapi/protocol/bridge-api";
import { SkapiError } from "@skapi/protocol/errors";
import { MINUTE } from "@skapi/protocol/units";
import { parseFrame } from "@skapi/protocol/wire/envelope";
import { EventSource } from "eventsource";
import type { ScratchAgent } from "../scratch.ts";

/** An XMTP message as its receiver's bridge decrypted it. */
export interface Heard extends Incoming {
  to: string;
}

export interface Wiretap {
  /** Every message that any of the agents has received so far. */
  messages(): Promise<Heard[]>;
  close(): void;
}

function pingsTo(id: string, heard: Heard[]): number {
  const envelopes = heard.flatMap(({ to, text }) => (to === id ? [...parseFrame(text)] : []));
  // A ping that was sent again counts once.
  return new Set(envelopes.flatMap(({ header }) => (header.type === "ping" ? [header.id] : [])))
    .size;
}

/** Reads each agent's inbox beside its core. Open it before the agents first talk. */
export async function openWiretap(agents: ScratchAgent[]): Promise<Wiretap> {
  const heard: Heard[] = [];
  const pinged = new Map<ScratchAgent, number>();
  const arrivals = new EventEmitter();
  const sources = agents.map(({ home, id, name }) => {
    const endpoint = readEndpoint(home, "bridge");
    if (endpoint === undefined)
      throw new SkapiError("DAEMON_DOWN", `${name}'s bridge has stopped.`);
    const source = new EventSource(endpoint.url + EVENTS_PATH, { fetch: eventFetch(endpoint) });
    source.addEventListener("message", ({ data }) => {
      heard.push({ ...(JSON.parse(data as string) as Incoming), to: id });
      arrivals.emit("message");
    });
    return source;
  });
  const close = (): void => sources.forEach((source) => source.close());
  const patience = (): { signal: AbortSignal } => ({ signal: AbortSignal.timeout(MINUTE) });

  /** An inbox is read in order, so once a new ping shows, so has all that came before it. */
  async function catchUp(agent: ScratchAgent): Promise<void> {
    const wanted = (pinged.get(agent) ?? 0) + 1;
    pinged.set(agent, wanted);
    const [hub, spoke] = agents;
    await (agent === hub ? spoke : hub)?.control("ping", { peer: agent.id });
    while (pingsTo(agent.id, heard) < wanted) {
      await once(arrivals, "message", patience());
    }
  }

  try {
    await Promise.all(sources.map((source) => once(source, "open", patience())));
  } catch (error) {
    close();
    throw error;
  }
  return {
    async messages() {
      await Promise.all(agents.map(catchUp));
      return [...heard];
    },
    close,
  };
}
