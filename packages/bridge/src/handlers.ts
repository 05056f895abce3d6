import { once } from "node:events";
import type { BRIDGE_ROUTES } from "@skapi/protocol/bridge-api";
import { guestRoot, guestSecret } from "@skapi/protocol/door";
import { isOwnerKey, parseKey, readLink } from "@skapi/protocol/network";
import type { Handlers } from "@skapi/protocol/route";
import { SECOND } from "@skapi/protocol/units";
import { chooseNetwork, inviteRank, reachOf } from "./choice.ts";
import { within } from "./deadline.ts";
import type { Account } from "./identity-file.ts";
import type { Inbox } from "./inbox.ts";
import type { Network } from "./network.ts";
import type { Networks } from "./networks.ts";
import type { Router } from "./router.ts";

/** One network that is slow must not hold up a start or a stop. */
const MARK_WAIT = 2 * SECOND;

/** A network that has shut this home out is the last choice. */
function bestForInvites(all: Network[]): Network[] {
  const rank = (one: Network): number =>
    inviteRank(one) + (one.state.fault === "key" || one.state.fault === "closed" ? 100 : 0);
  return all.toSorted((a, b) => rank(a) - rank(b));
}

export function bridgeHandlers(
  account: Account,
  inbox: Inbox,
  networks: Networks,
  router: Router,
): Handlers<typeof BRIDGE_ROUTES> {
  return {
    identity() {
      const states = networks.all.map(({ state }) => state);
      return {
        id: account.id,
        address: account.address,
        pid: process.pid,
        connected: states.some(({ connected }) => connected),
        problem: states.find(({ problem }) => problem !== null)?.problem ?? null,
        networks: states,
      };
    },

    async join({ link: text, inviter }) {
      const link = readLink(text);
      const isNew = await networks.join(link, inviter !== undefined);
      if (inviter !== undefined) inbox.noteRoute(inviter, link.network);
      return { network: link.network, isNew };
    },

    leave: async ({ network }) => ({ network: await networks.leave(network) }),

    "guests/admit"({ guest, network: name }) {
      const chosen = chooseNetwork(bestForInvites(networks.all), name);
      const own = parseKey(chosen.keys.find(isOwnerKey) ?? "");
      const key = own && `${own.owner}.${guest}.${guestSecret(guestRoot(own.secret), guest)}`;
      return { network: chosen.network, key, reach: reachOf(chosen) };
    },

    async "guests/revoke"({ network, guests }) {
      const { revokeGuests } = await import("./door/socket.ts");
      await revokeGuests(chooseNetwork(networks.all, network), account, guests);
      return {};
    },

    async carry({ messages }, gone) {
      await router.carry(messages, gone);
      return {};
    },

    ack({ through }) {
      inbox.acknowledge(inbox.positionOf(through));
      return {};
    },

    async "marks/read"({ waitMs }) {
      if (!inbox.hasFreshMarks && waitMs > 0)
        await once(inbox, "marks", { signal: AbortSignal.timeout(waitMs) }).catch(() => {});
      const { marks, hasFreshMarks: isFresh, acknowledged, isNew: isNewInbox } = inbox;
      return { marks, isFresh, acknowledged, isNewInbox };
    },

    async "marks/leave"(mark) {
      const leaving = Promise.all(networks.all.map(({ link }) => link.leaveMark(mark)));
      await within(MARK_WAIT, leaving).catch(() => {});
      return { marks: inbox.marks };
    },

    halt: () => networks.stop().then(() => ({})),
    reinstall: () => networks.reinstall(),

    lookup: async ({ peer }) => ({ id: await router.find(peer) }),

    check({ network }) {
      if (inbox.fault !== undefined) throw inbox.fault;
      return chooseNetwork(networks.all, network).link.ask(async (connection) => {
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
