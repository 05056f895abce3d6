import { z } from "zod";
import { route } from "./route.ts";
import { InboxId, MAX_MESSAGE_BYTES } from "./transport.ts";
import { NetworkState, Reach } from "./network-state.ts";

// Both are part of this contract too.
export { InboxId, MAX_MESSAGE_BYTES };

export const Outgoing = z.object({
  to: InboxId,
  /** One line. Lines that wait in one lane go out as one XMTP message, joined by "\n". */
  text: z.string(),
  /** A lane that still holds, or is sending, a line with this key ignores the new one. */
  key: z.string(),
  /** Epoch milliseconds. A line that is still unsent by then is dropped. */
  expiresAt: z.number(),
  /** An earlier send got no answer: the stream may be deaf, or the peer may have reinstalled. */
  resend: z.boolean().optional(),
  /** Never joined with other lines, for peers that read one JSON object a message. */
  alone: z.boolean().optional(),
  /** It ends in a tab and base64, which travels as bytes. Only for a peer that has asked for that. */
  attaches: z.boolean().optional(),
});
export type Outgoing = z.infer<typeof Outgoing>;

/**
 * `GET` here is a server-sent event stream with one event for each XMTP message, in order of
 * arrival. An event's id is an opaque cursor: with `?after=<cursor>` the stream starts behind it,
 * and with none (or one from a lost inbox) at the oldest message not yet acknowledged.
 * An event named `clock` gives the node's clock less this machine's, in milliseconds. One named
 * `marks` lists the marks that have been seen, and comes before a network's messages do. One named
 * `connected` says that a network is back, and `arriving` that a large message is coming in slowly.
 */
export const EVENTS_PATH = "/v1/events";

/**
 * `POST` here queues messages in their peers' lanes, from a body that may never end. Each of its
 * lines is a JSON list of `Outgoing`. It spares each message a request of its own.
 */
export const OUTBOX_PATH = "/v1/outbox";
export const OUTBOX_TYPE = "application/x-ndjson";

/** The JSON data of an event. `from` is the inbox id that MLS authenticated. */
export interface Incoming {
  from: string;
  text: string;
}

/** What a home leaves on its networks, so that an earlier copy of it can tell that it is one. */
export const Mark = z.object({
  /** It rises with each mark, and follows the clock. */
  serial: z.int().positive(),
  /** Tells two copies' marks apart. */
  nonce: z.string().max(32),
});
export type Mark = z.infer<typeof Mark>;

export const BRIDGE_ROUTES = {
  identity: route(
    "Who this agent is on the network. Answers from memory.",
    z.object({}),
    z.object({
      id: InboxId,
      address: z.string(),
      pid: z.number(),
      /** To any of its networks. */
      connected: z.boolean(),
      /** Why messages are not flowing, with the fix: no network, a full disk, a lost database. */
      problem: z.string().nullable(),
      networks: z.array(NetworkState),
    }),
  ),
  join: route(
    "Put the home on a network, give it a further key there, or register it there again.",
    z.object({
      link: z.string(),
      /** Whose invite it came with. That peer is then looked for on this network first. */
      inviter: InboxId.optional(),
    }),
    z.object({ network: z.string(), isNew: z.boolean() }),
  ),
  leave: route(
    "Take the home off a network, and delete its keys and its database for it.",
    z.object({ network: z.string() }),
    z.object({ network: z.string() }),
  ),
  "guests/admit": route(
    "Choose the network for an invite, and make its key. Needs no connection.",
    z.object({ guest: z.string(), network: z.string().optional() }),
    z.object({ network: z.string(), key: z.string().optional(), reach: Reach }),
  ),
  "guests/revoke": route(
    "Have a relay refuse the keys of these invites from now on.",
    z.object({ network: z.string(), guests: z.array(z.string()) }),
    z.object({}),
  ),
  carry: route(
    "Queue lines in their peers' lanes. Returns once the node has them, or they have been dropped.",
    z.object({ messages: z.array(Outgoing) }),
    z.object({}),
  ),
  ack: route(
    "Forget the inbox up to and including a cursor.",
    z.object({ through: z.string() }),
    z.object({}),
  ),
  "marks/read": route(
    "List the newest marks that any copy of this home was seen to have left.",
    z.object({
      /** How long to wait for a network, if none has been read yet. */
      waitMs: z.number(),
    }),
    z.object({
      marks: z.array(Mark),
      /** Whether a network has been read since the bridge started. */
      isFresh: z.boolean(),
      /** The last cursor that a core has acknowledged. Cursors rise. */
      acknowledged: z.number(),
      isNewInbox: z.boolean(),
    }),
  ),
  "marks/leave": route(
    "Leave a mark on each network that is up and lacks it, and read what stands there then.",
    Mark,
    z.object({ marks: z.array(Mark) }),
  ),
  halt: route("Disconnect from every network, until `reinstall`.", z.object({}), z.object({})),
  reinstall: route(
    "Replace every installation with a fresh one, empty the inbox, and connect again.",
    z.object({}),
    z.object({
      /** Behind all that the inbox held. */
      cursor: z.string(),
      skipped: z.array(z.object({ network: z.string(), problem: z.string() })),
    }),
  ),
  lookup: route(
    "Find the inbox of a wallet address or inbox id. Null when no network has one.",
    z.object({ peer: z.string() }),
    z.object({ id: InboxId.nullable() }),
  ),
  check: route(
    "Make a real round trip through the network. Fails with NETWORK_DOWN or STORAGE.",
    z.object({ network: z.string().optional().describe("The home's first, unless given.") }),
    z.object({
      /** False when the node lost or revoked this installation: `skapi identity reinstall`. */
      registered: z.boolean(),
      roundTripMs: z.number().nullable(),
      /** The node's clock less ours. */
      clockOffsetMs: z.number().nullable(),
      installations: z.number(),
    }),
  ),
};
