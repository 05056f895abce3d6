import { setImmediate } from "node:timers/promises";
import type { BRIDGE_ROUTES } from "@skapi/protocol/bridge-api";
import { messageOf } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import type { InstalledIdentity } from "./identity-file.ts";
import type { Inbox } from "./inbox.ts";
import type { Lanes } from "./lanes.ts";
import type { Link } from "./link.ts";

export function bridgeHandlers(
  { id, address, installation }: InstalledIdentity,
  { inbox, lanes, link }: { inbox: Inbox; lanes: Lanes; link: Link },
): Handlers<typeof BRIDGE_ROUTES> {
  return {
    identity() {
      const fault = inbox.fault ?? link.fault;
      const problem = fault === undefined ? null : messageOf(fault);
      return { id, address, installation, pid: process.pid, connected: link.isConnected, problem };
    },

    async send({ messages }) {
      lanes.queue(messages);
      if (messages.some((message) => message.resend)) link.checkSoon();
      // The lane hands its message to the SDK first: this answer can wait, and the peer cannot.
      await setImmediate();
      return {};
    },

    ack({ through }) {
      inbox.acknowledge(inbox.positionOf(through));
      return {};
    },

    lookup: async ({ peer }) => ({ id: await link.ask((connection) => connection.lookup(peer)) }),

    check() {
      if (inbox.fault !== undefined) throw inbox.fault;
      return link.ask(async (connection) => {
        const standing = await connection.standing();
        if (!standing.registered) return { ...standing, roundTripMs: null, clockOffsetMs: null };
        // The first echo may have to make its conversation, which would spoil the timing.
        await connection.echo();
        const sentAt = Date.now();
        const nodeTime = await connection.echo();
        const roundTripMs = Date.now() - sentAt;
        const clockOffsetMs = Math.round(nodeTime - (sentAt + roundTripMs / 2));
        return { ...standing, roundTripMs, clockOffsetMs };
      });
    },
  };
}
