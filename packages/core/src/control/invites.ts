import type { INVITE_ROUTES } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, encodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import type { Handlers } from "@skapi/protocol/route";
import type { Core } from "../core.ts";
import { describeInvite, type Invite } from "../trust/invites.ts";
import { checkName, nameKey, tidyName } from "../trust/names.ts";
import { findSkill } from "./resolve.ts";

function matching(core: Core, ref: string): Invite[] {
  if (looksLikeInvite(ref)) return [core.invites.bySecret(decodeInvite(ref).secret) ?? []].flat();
  return core.invites
    .all()
    .filter(({ id, name }) => id === ref || (name !== null && nameKey(name) === nameKey(ref)));
}

export function inviteHandlers(core: Core): Handlers<typeof INVITE_ROUTES> {
  const { invites, agent } = core;
  return {
    "invites/create"(plan) {
      if (plan.name !== undefined) checkName(plan.name);
      for (const skill of plan.skills ?? []) findSkill(core, skill);
      const { invite, secret } = invites.create(plan, Date.now());
      const { network, id: owner, name } = agent;
      core.audit.record({ event: "invite", reason: `made ${invite.id}` });
      const code = encodeInvite({ network, owner, name: tidyName(name), secret });
      const nameTaken = plan.name !== undefined && core.peers.named(plan.name) !== undefined;
      return { ...describeInvite(invite), invite: code, owner: name, network, nameTaken };
    },

    "invites/list": () => ({ invites: invites.all().map(describeInvite) }),

    "invites/revoke"({ invite: ref }) {
      const found = matching(core, ref);
      if (found.length === 0)
        throw new SkapiError("NOT_FOUND", "No invite matches that. See: skapi invite list");
      for (const { id } of found) {
        invites.revoke(id);
        core.audit.record({ event: "invite", reason: `revoked ${id}` });
      }
      return { invites: found.map((invite) => describeInvite({ ...invite, revoked: 1 })) };
    },
  };
}
