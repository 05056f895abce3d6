import type { INVITE_ROUTES } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, encodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import type { Handlers } from "@skapi/protocol/route";
import type { Catalog } from "../catalog/catalog.ts";
import type { Audit } from "../records/audit.ts";
import { describeInvite, type Invite, type Invites } from "../trust/invites.ts";
import { checkName, nameKey, tidyName } from "../trust/names.ts";
import type { Peers } from "../trust/peers.ts";
import { findSkill, type Directory } from "./resolve.ts";

export interface InviteParts {
  agent: Directory["agent"];
  invites: Invites;
  peers: Pick<Peers, "named">;
  catalog: Pick<Catalog, "find">;
  audit: Pick<Audit, "record">;
}

function matching(parts: InviteParts, ref: string): Invite[] {
  if (looksLikeInvite(ref)) return [parts.invites.bySecret(decodeInvite(ref).secret) ?? []].flat();
  return parts.invites
    .all()
    .filter(({ id, name }) => id === ref || (name !== null && nameKey(name) === nameKey(ref)));
}

export function inviteHandlers(parts: InviteParts): Handlers<typeof INVITE_ROUTES> {
  const { invites, agent } = parts;
  return {
    "invites/create"(plan) {
      if (plan.name !== undefined) checkName(plan.name);
      for (const skill of plan.skills ?? []) findSkill(parts, skill);
      const { invite, secret } = invites.create(plan, Date.now());
      const { network, id: owner, name } = agent;
      parts.audit.record({ event: "invite", reason: `made ${invite.id}` });
      const code = encodeInvite({ network, owner, name: tidyName(name), secret });
      const nameTaken = plan.name !== undefined && parts.peers.named(plan.name) !== undefined;
      return { ...describeInvite(invite), invite: code, owner: name, network, nameTaken };
    },

    "invites/list": () => ({ invites: invites.all().map(describeInvite) }),

    "invites/revoke"({ invite: ref }) {
      const found = matching(parts, ref);
      if (found.length === 0)
        throw new SkapiError("NOT_FOUND", "No invite matches that. See: skapi invite list");
      for (const { id } of found) {
        invites.revoke(id);
        parts.audit.record({ event: "invite", reason: `revoked ${id}` });
      }
      return { invites: found.map((invite) => describeInvite({ ...invite, revoked: 1 })) };
    },
  };
}
