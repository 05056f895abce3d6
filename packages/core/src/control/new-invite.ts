import type { Config } from "@skapi/host/home/config-schema";
import type { ChangeRequest } from "@skapi/protocol/control/changes";
import { SkapiError } from "@skapi/protocol/errors";
import { encodeInvite } from "@skapi/protocol/invite";
import { HOSTED_WARNING, isHosted } from "@skapi/protocol/network";
import type { Reach } from "@skapi/protocol/network-state";
import { shellWord } from "@skapi/protocol/shell";
import { DAY } from "@skapi/protocol/units";
import { ownPrices } from "../owner/records/prices.ts";
import type { Catalog } from "../owner/catalog/catalog.ts";
import type { OwnerLog } from "../shared/records/owner-log.ts";
import type { GuestKeys } from "../owner/access/guest-keys.ts";
import { type Invite, newInviteId, skillsOf } from "../owner/access/invites.ts";
import { checkName, tidyName } from "../shared/peers/names.ts";
import { INVITED_PREFIX, type Peer, TEAM_PREFIX } from "../shared/peers/peer.ts";
import { endOf, type Standing, STRANGER, withoutEntries } from "../shared/peers/standing.ts";
import { countMembers, openSkills } from "./describe-access.ts";
import { describeInvite, type InviteFacts, onRedeeming, describeOffer } from "./describe-invite.ts";
import { holderOf } from "./find-peer.ts";
import { limitWarnings } from "./limit-warnings.ts";
import type { Intents } from "./plans.ts";
import { type Directory, findOfferable } from "./resolve.ts";
import { checkSeen, peerRevision } from "./revisions.ts";

const DEFAULT_LIFE_MS = 7 * DAY;

export type InviteParts = InviteFacts &
  Directory & {
    config: Pick<Config, "invites">;
    guestKeys: Pick<GuestKeys, "add" | "revokeEnded">;
    catalog: Pick<Catalog, "find">;
    ownerLog: Pick<OwnerLog, "record">;
  };

type Wish = ChangeRequest<"invites/create">;
type Gift = Pick<Invite, "skills" | "access_ms" | "calls" | "carries">;

/** The account that the invite is a key to. One that is new is still a stranger, and not stored. */
function accountFor(
  parts: InviteParts,
  { name, team, uses = 1 }: Wish,
  id: string,
): Peer | undefined {
  const holder = name === undefined ? undefined : holderOf(parts, checkName(name));
  // Each use of an ordinary invite is a peer, and none of several can be told to be that one.
  if (holder?.state === "listed" && !team && uses > 1) return undefined;
  if (holder !== undefined || (name === undefined && !team)) return holder;
  const fresh = parts.peers.get((team ? TEAM_PREFIX : INVITED_PREFIX) + id);
  return { ...fresh, name: name ?? `team-${id.slice(0, 6)}` };
}

/** A team's further invite that names no access is only a new secret, and gives no more. */
function giftOf(parts: InviteParts, wish: Wish, id: string, account: Peer | undefined): Gift {
  const { skills, accessMs, calls } = wish;
  if (calls !== undefined && skills === undefined) {
    throw new SkapiError(
      "USAGE",
      "Calls are counted for each skill, so name the skills that the invite opens.",
    );
  }
  const isBare = wish.team && account && (skills ?? accessMs) === undefined;
  const keys = isBare ? parts.invites.keysTo(account).filter(({ team }) => team) : [];
  // What an invite would have added has gone with it, unless the team has had no other.
  const inForce = keys.findLast(
    (key) => parts.invites.hasGiven(key) || parts.invites.stateOf(key, Date.now()) === "open",
  );
  const earlier = inForce ?? keys.at(-1);
  const ids = skills && [...new Set(skills.map((name) => findOfferable(parts, name).id))];
  return {
    skills: earlier?.skills ?? (ids ? JSON.stringify(ids) : null),
    access_ms: earlier?.access_ms ?? accessMs ?? null,
    calls: earlier?.calls ?? calls ?? null,
    carries: inForce?.carries ?? id,
  };
}

/** With no member and no invite left, a new offer replaces those of a team's old invites. */
function standingBefore(parts: InviteParts, invite: Invite, account: Peer | undefined): Standing {
  if (account === undefined) return STRANGER;
  const isEmpty =
    countMembers(parts, account) === 0 &&
    parts.invites.openKeysTo(account, Date.now()).length === 0;
  const startsAfresh = isEmpty && invite.carries === invite.id;
  return withoutEntries(account.standing, (entry) => startsAfresh && entry.invite !== null);
}

/** A team's CI redeems on every run, so its invite lasts as long as access that has an end. */
function defaultExpiry(
  { team, access_ms: accessMs }: Invite,
  redeemer: Standing,
  now: number,
): number {
  const ends = redeemer.entries.map((entry) => endOf(redeemer, entry));
  return Math.max(
    now + DEFAULT_LIFE_MS,
    ...(team && accessMs !== null ? ends.filter(Number.isFinite) : []),
  );
}

function accessWarnings(parts: InviteParts, invite: Invite, redeemer: Standing): string[] {
  const ids = parts.invites.hasGiven(invite) ? null : skillsOf(invite);
  if (ids !== null) {
    const skills = parts.catalog.entries().filter(({ id }) => ids.includes(id));
    return skills.flatMap((skill) => limitWarnings(redeemer, skill));
  }
  if (redeemer.entries.length === 0)
    return [
      "The team has no access, so this opens nothing. Give it some with --skills or --access.",
    ];
  if (openSkills(parts, redeemer).length > 0) return [];
  return ["It opens no skill: none here is open to KNOWN. Name some, or promote its holder later."];
}

function holderWarnings(
  { peers, store }: InviteParts,
  wish: Wish,
  holder?: Peer,
  account?: Peer,
): string[] {
  const name = holder?.name ?? "";
  const isAnother = holder?.state === "listed" && !(wish.team && holder.id.startsWith(TEAM_PREFIX));
  const effect = account
    ? `Whoever redeems this counts as ${name}, with all its access, its prices and its bill. What it gives is for ${name} too.`
    : "Each other identity that redeems this gets that name with a number.";
  // With no open invite it is in no list, so the owner may take its name for a new one.
  const hasOldTerms =
    holder?.state === "invited" &&
    holder.standing.entries.length +
      holder.standing.denied.length +
      ownPrices(store, holder.id).length >
      0;
  return [
    hasOldTerms &&
      `You invited ${name} before, and this comes with the access and prices that you set for it then. To start afresh, run this and invite it again: skapi peers remove ${shellWord(name)}`,
    isAnother && `You have a peer called ${name}. ${effect}`,
    account?.standing.blocked === true &&
      `${name} is blocked, so nobody can redeem it. Undo that with: skapi peers unblock ${shellWord(name)}`,
    peers.strangers.standing.blocked &&
      "All strangers are blocked, so no new peer can redeem it. Undo that with: skapi peers unblock strangers",
  ].filter((warning) => warning !== false);
}

/** All of an account's identities share what any of its invites gives. */
function sharingNotes(parts: InviteParts, account: Peer, before: Standing): string[] {
  const { name, state, standing } = account;
  const members = state === "listed" ? countMembers(parts, account) : null;
  const others = parts.invites.openKeysTo(account, Date.now()).map(({ id }) => id);
  return [
    members !== null &&
      `It is a new secret for ${name}, which keeps its prices and its bill. Its members (${members}) share all of the above.`,
    others.length > 0 &&
      `${name} also has these open invites: ${others.join(", ")}. All who redeem any count as one peer, and share what each gives.`,
    before !== standing && "What its earlier invites gave ends now.",
  ].filter((note) => note !== false);
}

function reachWarnings(network: string, reach: Reach): string[] {
  if (reach === "machine")
    return [`Its relay is ${network}, so only this machine can use the invite.`];
  if (reach === "anyone") return isHosted(network) ? [HOSTED_WARNING] : [];
  return [
    `This home is a guest on ${network}, so the invite has no key, and works only for those who ` +
      "are on that relay already. Ask its operator for a link, then: skapi network add <link>",
  ];
}

export function newInviteIntent(parts: InviteParts): Intents<"invites/create"> {
  const { invites, peers, agent } = parts;
  return {
    "invites/create"(wish) {
      const id = newInviteId();
      let door: { network: string; key?: string | undefined; reach: Reach };
      return {
        async prepare() {
          door = await parts.link.request("guests/admit", { guest: id, network: wish.network });
        },
        plan(now) {
          const account = accountFor(parts, wish, id);
          const holder = wish.name === undefined ? undefined : holderOf(parts, wish.name);
          checkSeen(wish.seen, holder ? peerRevision(holder) : "", `The access of ${wish.name}`);
          const invite: Invite = {
            id,
            account: account?.id ?? null,
            name: wish.name ?? null,
            ...giftOf(parts, wish, id, account),
            team: Number(wish.team ?? false),
            uses: wish.uses ?? (wish.team ? null : 1),
            used: 0,
            created_at: peers.afterDemotions(now),
            expires_at: now + (wish.expiresMs ?? 0),
            revoked: 0,
          };
          const before = standingBefore(parts, invite, account);
          const redeemer = onRedeeming(parts, invite, before, now);
          if (wish.expiresMs === undefined)
            invite.expires_at = defaultExpiry(invite, redeemer, now);
          const warnings = [
            ...accessWarnings(parts, invite, redeemer),
            ...holderWarnings(parts, wish, holder, account),
          ];
          const notes = account ? sharingNotes(parts, account, before) : [];
          return {
            shown: { invite: describeOffer(parts, invite, redeemer), notes, warnings },
            basis: [
              account ? [peerRevision(account), invites.keysTo(account).length] : null,
              invite.skills,
              invite.carries,
            ],
            until: invite.expires_at,
            commit() {
              if (account?.state === "stranger") peers.enter(account, account.name, "invited");
              if (account) peers.byOwner(account, before, `invite ${id} takes their place`);
              const secret = invites.add(invite);
              const { network, key, reach } = door;
              if (key !== undefined) parts.guestKeys.add(id, network);
              parts.ownerLog.record({ event: "invite", reason: `made ${id}` });
              const { id: owner, name } = agent;
              return {
                ...describeInvite(parts, invite),
                invite: encodeInvite({ network, key, owner, name: tidyName(name), secret }),
                owner: name,
                network,
                reach,
                install: parts.config.invites.install ?? null,
                nameTaken: holder?.state === "listed",
                warnings: [...warnings, ...reachWarnings(network, reach)],
              };
            },
          };
        },
      };
    },
  };
}
