import type { INVITE_ROUTES } from "@skapi/protocol/control/invites";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import type { Handlers } from "@skapi/protocol/route";
import { shellWord } from "@skapi/protocol/shell";
import type { Invite } from "../owner/access/invites.ts";
import { nameKey } from "../shared/peers/names.ts";
import { holdsName } from "../shared/peers/peer.ts";
import { describeInvite } from "./describe-invite.ts";
import { holderOf } from "./find-peer.ts";
import { type InviteParts, newInviteIntent } from "./new-invite.ts";
import type { Intents } from "./plans.ts";

/** A name means a peer's keys, and the invites that were made under it and are a key to nobody. */
function matching(parts: InviteParts, ref: string): Invite[] {
  const { invites } = parts;
  if (looksLikeInvite(ref)) return [invites.bySecret(decodeInvite(ref).secret) ?? []].flat();
  const holder = holderOf(parts, ref);
  return invites.all().filter((invite) => {
    const name = invites.keyedBy(invite)?.name ?? invite.name;
    const isNamed = name !== null && nameKey(name) === nameKey(ref);
    return invite.id === ref || invite.account === holder?.id || isNamed;
  });
}

function effectOf(parts: InviteParts, invite: Invite): string {
  const { invites, peers } = parts;
  const keyed = invites.keyedBy(invite);
  const users = describeInvite(parts, invite).usedBy.filter(({ id }) => holdsName(peers.get(id)));
  // The name that it was made under may be another peer's by now.
  const user = invite.uses === 1 ? users[0] : undefined;
  const name = (keyed ?? user ?? invite).name;
  const which = `The invite ${invite.id}${name === null ? "" : `, for ${name},`}`;
  const holders = keyed ? [keyed] : users;
  const remove = holders.map((one) => `skapi peers remove ${shellWord(one.name)}`).join("; ");
  if (invite.revoked) return `${which} was revoked before.`;
  if (invite.used === 0) return `${which} stops working. Nobody had used it.`;
  if (holders.length === 0) return `${which} stops working. Whoever used it has been removed.`;
  if (keyed === undefined)
    return `${which} stops working. Whoever used it keeps that access, until: ${remove}`;
  const leaving = peers.members.inboxes("invite", invite.id).length;
  return (
    `${which} stops working, and the members that joined by it become strangers ` +
    `(${leaving} of ${peers.members.count(keyed.id)}). ${name} keeps its access, its prices and ` +
    `its bill for its other invites, until: ${remove}`
  );
}

export function inviteIntents(parts: InviteParts): Intents<"invites/create" | "invites/revoke"> {
  const { invites } = parts;
  return {
    ...newInviteIntent(parts),

    "invites/revoke": ({ invite: ref }) => ({
      plan() {
        const found = matching(parts, ref);
        if (found.length === 0)
          throw new SkapiError("NOT_FOUND", "No invite matches that. See: skapi invite list");
        return {
          shown: { notes: found.map((invite) => effectOf(parts, invite)) },
          basis: found.map(({ id, used, revoked }) => [id, used > 0, revoked]),
          async commit() {
            for (const invite of found) {
              invites.revoke(invite);
              parts.ownerLog.record({ event: "invite", reason: `revoked ${invite.id}` });
            }
            const described = found.map((one) => describeInvite(parts, { ...one, revoked: 1 }));
            return { invites: described, warnings: await parts.guestKeys.revokeEnded() };
          },
        };
      },
    }),
  };
}

export function inviteHandlers(
  parts: InviteParts,
): Handlers<Pick<typeof INVITE_ROUTES, "invites/list">> {
  return {
    "invites/list": () => ({
      invites: parts.invites.all().map((invite) => describeInvite(parts, invite)),
    }),
  };
}
