// Which account an identity belongs to once it has redeemed an invite.

import type { RefusalNote } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { dropOwnPrices, ownPrices, setPrice } from "../records/prices.ts";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import type { Tables } from "../../shared/store/store.ts";
import { deny, redeem } from "../../shared/peers/acts.ts";
import { type Invite, type Invites, giftOf } from "./invites.ts";
import { suggestedName } from "../../shared/peers/names.ts";
import { INVITED_PREFIX, type Peer } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import { type Standing, wasEverGiven } from "../../shared/peers/standing.ts";

interface RedemptionParts {
  store: Tables;
  peers: Peers;
  invites: Invites;
  ownerLog: Pick<OwnerLog, "record">;
}

export interface Rebuff {
  /** For the owner's log alone. */
  reason: string;
  note?: RefusalNote;
}

type Entrance =
  /** It has used the invite before, and gets nothing more. */
  | { how: "again"; account: Peer }
  /** It belongs to the account that the invite is a key to, or does from now on. */
  | { how: "member"; account: Peer }
  /** The invite adds to its own account, which may be new. */
  | { how: "own"; account: Peer };

function mayRedeem({ blocked, demotedAt }: Standing, { created_at: madeAt }: Invite): boolean {
  return !blocked && (demotedAt === null || demotedAt < madeAt);
}

/** As another account's member it would lose what it has, and shed what was closed to it. */
function mayJoin({ entries, denied, quarantined }: Standing): boolean {
  return entries.length + denied.length + quarantined.length === 0;
}

export class Redemptions {
  readonly #parts: RedemptionParts;

  constructor(parts: RedemptionParts) {
    this.#parts = parts;
  }

  /** Whether `redeem` would let this inbox in anew. */
  admits(invite: Invite, inbox: string, now: number): boolean {
    const entrance = this.#entrance(invite, inbox, now);
    return entrance.ok && entrance.value.how !== "again";
  }

  /** Gives the peer that the inbox now counts as. */
  redeem(invite: Invite, inbox: string, suggestion: string, now: number): Result<Peer, Rebuff> {
    const { peers, invites } = this.#parts;
    const entrance = this.#entrance(invite, inbox, now);
    if (!entrance.ok) return entrance;
    const { how, account } = entrance.value;
    if (how === "again") return { ok: true, value: account };

    const gives = !invites.hasGiven(invite);
    if (how === "member") this.#join(account, inbox, invite, now);
    else this.#found(account, invite, suggestion, now);
    invites.noteUse(invite, inbox);
    if (gives)
      peers.byOwner(account, redeem(account.standing, giftOf(invite, now)), `invite ${invite.id}`);
    return { ok: true, value: account };
  }

  #entrance(invite: Invite, inbox: string, now: number): Result<Entrance, Rebuff> {
    const { peers, invites } = this.#parts;
    const yes = (how: Entrance["how"], account: Peer): Result<Entrance, Rebuff> => ({
      ok: true,
      value: { how, account },
    });
    const no = (reason: string, note?: RefusalNote): Result<Entrance, Rebuff> => ({
      ok: false,
      error: { reason: `invite ${invite.id} ${reason}`, ...(note && { note }) },
    });
    const [own, current, keyed] = [
      peers.get(inbox),
      peers.accountOf(inbox),
      invites.keyedBy(invite),
    ];
    const isOutdated = (peer: Peer): boolean => !mayRedeem(peer.standing, invite);
    const outdated = "was made before the peer was demoted, or the peer is blocked";

    if (invite.revoked) return no("is revoked");
    if (invites.hasRunOut(invite))
      return no("is for a team whose access has ended", "access_ended");
    if (invites.wasUsedBy(invite, inbox)) {
      if (current.state !== "listed") return no("was used by a peer that is removed");
      return invite.team || !isOutdated(current) ? yes("again", current) : no(outdated);
    }
    const state = invites.stateOf(invite, now);
    if (state !== "open") return no(`is ${state}`);
    if (isOutdated(own) || keyed?.standing.blocked) return no(outdated);
    if (keyed === current) return yes("member", keyed);

    // An invite only adds, so it takes no identity out of an account that has access.
    const wouldLose = current.standing.entries.length > 0 && (current.id !== inbox || invite.team);
    if (wouldLose) return no(`would take the identity out of ${current.name}`, "other_peer");
    if (keyed && invite.team)
      return mayJoin(own.standing) ? yes("member", keyed) : no("would shed a denial or quarantine");
    const isNewcomer = own.state !== "listed" && mayJoin(own.standing);
    return keyed && isNewcomer && !this.#awaitsFirst(keyed)
      ? yes("member", keyed)
      : yes("own", own);
  }

  #awaitsFirst({ id, state }: Peer): boolean {
    return state === "invited" && id.startsWith(INVITED_PREFIX);
  }

  #join(account: Peer, inbox: string, invite: Invite, now: number): void {
    const { peers, invites, store, ownerLog } = this.#parts;
    peers.enter(account, peers.nameFor(account.id, account.name, "owner"), "listed");
    if (account.id === inbox) return;
    const earlier = peers.members.of(inbox);
    // One that has moved to a team's new secret outlasts the old one.
    const isLasting =
      earlier?.account === account.id &&
      invites.keysTo(account).some(({ id, team }) => id === earlier.invite && !team);
    if (!isLasting) peers.members.join(inbox, { account: account.id, invite: invite.id }, now);
    if (dropOwnPrices(store, inbox)) {
      const reason = `its own prices end, since it now counts as ${account.name}`;
      ownerLog.record({ event: "price", peer: inbox, reason });
    }
  }

  #found(own: Peer, invite: Invite, suggestion: string, now: number): void {
    const { peers, invites, store } = this.#parts;
    const keyed = invites.keyedBy(invite);
    const awaited = keyed && this.#awaitsFirst(keyed) ? keyed : undefined;
    // Its other invites would otherwise become keys to a client that the owner never meant.
    const takesOver =
      awaited && (!wasEverGiven(own.standing) || invites.openKeysTo(awaited, now).length === 1);
    peers.members.remove("inbox", own.id);
    const isNew = own.state !== "listed";
    if (isNew)
      peers.enter(own, this.#nameFor(own, keyed?.name ?? invite.name, suggestion), "listed");
    const decided = awaited && {
      prices: ownPrices(store, awaited.id),
      denied: awaited.standing.denied,
    };
    if (awaited && decided) invites.keepPreset(awaited, decided);
    if (takesOver) return peers.takeOver(own, awaited, isNew ? "the invite's" : "its own");
    // Not what the first to redeem it has now: that peer's later terms are its own.
    const preset = isNew ? (decided ?? invites.presetFor(invite)) : null;
    if (preset === null) return;
    for (const { skill, ...price } of preset.prices) setPrice(store, skill, own.id, price);
    peers.byOwner(own, preset.denied.reduce(deny, own.standing), `invite ${invite.id}`);
  }

  /** A peer's own suggestion counts only where the owner has never had a name for it. */
  #nameFor({ id, name, state }: Peer, label: string | null, suggestion: string): string {
    const { peers } = this.#parts;
    if (label !== null || state === "removed") return peers.nameFor(id, label ?? name, "owner");
    return peers.nameFor(id, suggestedName(suggestion, id), "peer");
  }
}
