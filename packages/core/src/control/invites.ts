import type { Config } from "@skapi/host/home/config-schema";
import type { INVITE_ROUTES } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, encodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import { HOSTED_WARNING, isHosted } from "@skapi/protocol/network";
import type { Reach } from "@skapi/protocol/network-state";
import type { Handlers } from "@skapi/protocol/route";
import type { Catalog } from "../catalog/catalog.ts";
import type { OwnerLog } from "../records/owner-log.ts";
import { access } from "../trust/access.ts";
import type { GuestKeys } from "../trust/guest-keys.ts";
import { type Invite, type Invites, newInviteId } from "../trust/invites.ts";
import { checkName, nameKey, tidyName } from "../trust/names.ts";
import type { Peers } from "../trust/peers.ts";
import { redeem, STRANGER } from "../trust/standing.ts";
import { checkOfferable, type Directory } from "./resolve.ts";

export interface InviteParts {
  agent: Directory["agent"];
  config: Pick<Config, "invites">;
  link: Directory["link"];
  invites: Invites;
  guestKeys: Pick<GuestKeys, "add" | "revokeEnded">;
  peers: Pick<Peers, "named" | "strangers">;
  catalog: Pick<Catalog, "find" | "entries">;
  ownerLog: Pick<OwnerLog, "record">;
}

function matching(parts: InviteParts, ref: string): Invite[] {
  if (looksLikeInvite(ref)) return [parts.invites.bySecret(decodeInvite(ref).secret) ?? []].flat();
  return parts.invites
    .all()
    .filter(({ id, name }) => id === ref || (name !== null && nameKey(name) === nameKey(ref)));
}

function closedSkills({ catalog }: InviteParts, skills: string[] | undefined): string[] {
  if (skills === undefined) {
    const holder = redeem(STRANGER, { skills: null, until: null });
    if (catalog.entries().some((entry) => access(holder, entry).open)) return [];
    return [
      "It opens no skill: none here is open to KNOWN. Name some, or promote its holder later.",
    ];
  }
  return skills.flatMap((name) => {
    const state = catalog.find(name)?.state;
    return state === "served"
      ? []
      : [`${name} is ${state}, so the invite does not open it yet. See: skapi status`];
  });
}

function reachWarnings(network: string, reach: Reach): string[] {
  if (reach === "machine")
    return [`It is for the network ${network}, so only this machine can use the invite.`];
  if (reach === "anyone") return isHosted(network) ? [HOSTED_WARNING] : [];
  return [
    `This home is a guest on ${network}, so the invite has no key, and works only for those who ` +
      "are on that relay already. Ask its operator for a link, then: skapi network add <link>",
  ];
}

export function inviteHandlers(parts: InviteParts): Handlers<typeof INVITE_ROUTES> {
  const { invites, agent } = parts;
  return {
    async "invites/create"(plan) {
      if (plan.name !== undefined) checkName(plan.name);
      if (plan.calls !== undefined && plan.skills === undefined)
        throw new SkapiError(
          "USAGE",
          "Calls are counted for each skill, so name the skills that the invite opens.",
        );
      for (const skill of plan.skills ?? []) checkOfferable(parts, skill);
      const guest = newInviteId();
      const choice = { guest, network: plan.network };
      const { network, key, reach } = await parts.link.request("guests/admit", choice);
      const { invite, secret } = invites.create(plan, Date.now(), guest);
      if (key !== undefined) parts.guestKeys.add(guest, network);
      const { id: owner, name } = agent;
      parts.ownerLog.record({ event: "invite", reason: `made ${invite.id}` });
      const code = encodeInvite({ network, key, owner, name: tidyName(name), secret });
      const nameTaken = plan.name !== undefined && parts.peers.named(plan.name) !== undefined;
      const warnings = [
        ...closedSkills(parts, plan.skills),
        nameTaken &&
          `You have a peer called ${plan.name}. If another identity redeems this, its name gets a number.`,
        parts.peers.strangers.standing.blocked &&
          "All strangers are blocked, so no new peer can redeem it. Undo that with: skapi peers unblock strangers",
        ...reachWarnings(network, reach),
      ].filter((warning) => warning !== false);
      return {
        ...invites.describe(invite),
        invite: code,
        owner: name,
        network,
        reach,
        install: parts.config.invites.install ?? null,
        nameTaken,
        warnings,
      };
    },

    "invites/list": () => ({ invites: invites.all().map((invite) => invites.describe(invite)) }),

    async "invites/revoke"({ invite: ref }) {
      const found = matching(parts, ref);
      if (found.length === 0)
        throw new SkapiError("NOT_FOUND", "No invite matches that. See: skapi invite list");
      for (const { id } of found) {
        invites.revoke(id);
        parts.ownerLog.record({ event: "invite", reason: `revoked ${id}` });
      }
      const described = found.map((invite) => invites.describe({ ...invite, revoked: 1 }));
      return { invites: described, warnings: await parts.guestKeys.revokeEnded() };
    },
  };
}
