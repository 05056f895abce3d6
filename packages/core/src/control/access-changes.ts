// The owner's acts on one peer's standing.

import type { PeerDetail } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { atLeast, type Tier, tierAbove, tierBelow } from "@skapi/protocol/tier";
import type { Catalog } from "../owner/catalog/catalog.ts";
import type { CatalogEntry } from "../owner/catalog/entry.ts";
import { clearAlert } from "../owner/records/alerts.ts";
import { deny, grant, promote, replacedBy, revoke, type Term } from "../shared/peers/acts.ts";
import { demote } from "../shared/peers/falls.ts";
import { endedForGood } from "../shared/peers/lapses.ts";
import { type Okr, partIn } from "../owner/access/okrs.ts";
import type { Peer } from "../shared/peers/peer.ts";
import {
  type Grant,
  grantsOf,
  type Standing,
  tierEntries,
  tierOf,
  withoutEntries,
} from "../shared/peers/standing.ts";
import { previewPeer } from "./describe-access.ts";
import { describePeer, summarisePeer } from "./describe-peer.ts";
import { checkDealable, findExactly, findPeer } from "./find-peer.ts";
import { limitWarnings } from "./limit-warnings.ts";
import { findOkr, type OkrParts } from "./okrs.ts";
import type { Intent, Intents } from "./plans.ts";
import { enlist, findOfferable, findSkill, listedName, skillIdOf } from "./resolve.ts";
import { checkSeen, peerRevision } from "./revisions.ts";

export interface ActParts extends OkrParts {
  catalog: Catalog;
}

/** What an act comes to for the peer as it is now. */
interface Act {
  next: Standing;
  okr?: Okr | undefined;
  until?: number | null;
  notes?: string[];
  warnings?: string[];
  afterwards?: () => void;
}

const BY_OWNER = "the owner";

function conflict(message: string): SkapiError {
  return new SkapiError("CONFLICT", message);
}

function checkUnblocked({ name, standing }: Peer): void {
  if (standing.blocked)
    throw conflict(`${name} is blocked. First run: skapi peers unblock ${shellWord(name)}`);
}

function checkPromotion({ name, standing }: Peer, target: Tier, { until, part }: Term): void {
  const tier = tierOf(standing);
  // Another OKR may be what holds it higher, and that one can end first.
  if (part !== null) return;
  if (!atLeast(target, tier))
    throw conflict(`${name} is ${tier}, which is above ${target}. Use: skapi trust demote`);
  const lasting = tierEntries(standing).filter((one) => one.until === null && one.okr === null);
  if (until === null || (target !== "UNTRUSTED" && !lasting.some((one) => one.tier === target)))
    return;
  throw conflict(
    `${name} was made ${target} with no term, so adding one would change nothing. First: skapi trust demote`,
  );
}

function chosenGrants(
  peer: Peer,
  skill: Pick<CatalogEntry, "id" | "name">,
  ids: number[],
): Grant[] {
  const chosen = grantsOf(peer.standing, skill.id).filter(({ id }) => ids.includes(id));
  if (chosen.length === new Set(ids).size) return chosen;
  throw conflict(`That grant of ${skill.name} has ended, so nothing was done. Look again.`);
}

function firstOnlyWarnings({ invites }: ActParts, peer: Peer, next: Standing): string[] {
  if (next.lastEntryId === peer.standing.lastEntryId) return [];
  return invites
    .openKeysTo(peer, Date.now())
    .filter(({ team, uses }) => !team && uses !== 1)
    .map(
      ({ id }) =>
        `Each use of the invite ${id} is a peer of its own, and only the first gets this.`,
    );
}

export function accessIntents(
  parts: ActParts,
): Intents<`trust/${"promote" | "demote" | "grant" | "deny" | "revoke"}` | "peers/block"> {
  const { peers, okrs, store } = parts;

  async function intend(
    { peer: ref, seen }: { peer: string; seen?: string | undefined },
    decide: (peer: Peer, now: number) => Act,
  ): Promise<Intent<PeerDetail>> {
    const { id, name: known, state } = await findPeer(parts, ref);
    return {
      plan(now) {
        if (state === "invited" && !peers.has(id))
          throw conflict(`${known} has connected meanwhile, so nothing was done. Look again.`);
        const peer = peers.get(id);
        checkSeen(seen, peerRevision(peer), `The access of ${peer.name}`);
        checkDealable(parts, peer, ref);
        const name = listedName(parts, peer);
        const {
          next,
          okr,
          until = null,
          notes = [],
          warnings = [],
          afterwards,
        } = decide(peer, now);
        const isNew = peer.state === "stranger" || peer.state === "removed";
        return {
          shown: {
            peers: [{ ...previewPeer(parts, peer, next), name }],
            notes: [...(isNew ? [`${id} becomes your peer ${name}.`] : []), ...notes],
            warnings: [...warnings, ...firstOnlyWarnings(parts, peer, next)],
          },
          basis: [peerRevision(peer), okr?.id ?? null],
          until,
          commit() {
            enlist(parts, peer);
            peers.byOwner(peer, next, okr ? `${BY_OWNER}, for OKR ${okr.name}` : BY_OWNER);
            if (okr !== undefined) okrs.notePeer(okr, peer);
            afterwards?.();
            return describePeer(parts, peer);
          },
        };
      },
    };
  }

  function spanOf(peer: Peer, now: number, forMs?: number, name?: string): Term & Pick<Act, "okr"> {
    checkUnblocked(peer);
    const okr = name === undefined ? undefined : findOkr(parts, name, "open");
    okrs.checkFolder(peer, okr?.dir);
    return { until: forMs === undefined ? null : now + forMs, part: okr ? partIn(okr) : null, okr };
  }

  return {
    "trust/promote": ({ to, okr, forMs, ...who }) =>
      intend(who, (peer, now) => {
        const { standing, name } = peer;
        const [span, tier] = [spanOf(peer, now, forMs, okr), tierOf(standing)];
        const target = to ?? tierAbove(tier);
        checkPromotion(peer, target, span);
        const isBareAtTop = target === tier && (to ?? forMs ?? okr) === undefined;
        return {
          ...span,
          next: isBareAtTop ? { ...standing, failures: 0 } : promote(standing, target, span),
          warnings: isBareAtTop ? [`No tier is above ${tier}, so ${name} stays as it is.`] : [],
          // A new term for the tier that it has is no answer to a request for a higher one.
          afterwards() {
            if (!atLeast(tier, target)) clearAlert(store, "trust_request", peer.id);
          },
        };
      }),

    "trust/demote": ({ to, ...who }) =>
      intend(who, (peer) => {
        const { name, standing } = peer;
        const tier = tierOf(standing);
        if (to !== undefined && !atLeast(tier, to))
          throw conflict(`${name} is ${tier}, which is below ${to}. Use: skapi trust promote`);
        const now = peers.afterInvites(Date.now());
        const voided = parts.invites
          .openKeysTo(peer, Date.now())
          .filter((one) => parts.invites.isVoid(one, now));
        return {
          next: demote(standing, to ?? tierBelow(tier), now),
          warnings: voided.map(
            ({ id }) =>
              `Its unused invite ${id} stops working. Make another with: skapi invite --for ${shellWord(name)}`,
          ),
        };
      }),

    "trust/grant": ({ skill: name, forMs, calls, okr, replaces, keep = [], ...who }) =>
      intend(who, (peer, now) => {
        const skill = findOfferable(parts, name);
        const span = spanOf(peer, now, forMs, okr);
        const replaced = replaces
          ? chosenGrants(peer, skill, replaces)
          : replacedBy(grantsOf(peer.standing, skill.id), span);
        const [old, other] = replaced;
        if (keep.length > 0 && (old === undefined || other !== undefined)) {
          throw conflict(
            `${peer.name} has ${replaced.length} grants for ${name}, and only from exactly one can anything be kept.`,
          );
        }
        const end = old && keep.includes("until") ? old : undefined;
        const given = {
          skill: skill.id,
          until: end ? end.until : span.until,
          part: peer.standing.parts.find((part) => part.okr === end?.okr) ?? span.part,
          callsLeft: old && keep.includes("calls") ? old.callsLeft : (calls ?? null),
        };
        const next = grant(peer.standing, given, replaced);
        return {
          next,
          okr: given.part === span.part ? span.okr : undefined,
          until: given.until,
          notes: peer.standing.denied.includes(skill.id) ? ["That lifts its denial."] : [],
          warnings: limitWarnings(next, skill),
        };
      }),

    "trust/deny": ({ skill, ...who }) =>
      intend(who, ({ standing }) => ({
        next: deny(standing, findSkill(parts, skill).id),
        notes: [`${skill} is denied to it, whatever its tier.`],
      })),

    "trust/revoke": ({ skill: name, grant: only, ...who }) =>
      intend(who, (peer) => {
        const [{ standing }, id] = [peer, skillIdOf(parts, name)];
        const isMeant = (one: Grant): boolean => one.id === (only ?? one.id);
        const hasLapsed =
          !grantsOf(standing, id).some(isMeant) &&
          grantsOf(peers.lapses.undone(peer), id).some(isMeant);
        const isDenied = only === undefined && standing.denied.includes(id);
        // Any act of the owner's makes a lapse final, also one that leaves the standing as it is.
        if (hasLapsed && !isDenied) return { next: { ...standing }, notes: [endedForGood(peer)] };
        if (only !== undefined) {
          const [chosen] = chosenGrants(peer, { id, name }, [only]);
          return { next: withoutEntries(standing, (entry) => entry === chosen) };
        }
        if (isDenied || grantsOf(standing, id).length > 0)
          return { next: revoke(standing, id), notes: isDenied ? ["That lifts its denial."] : [] };
        throw new SkapiError(
          "NOT_FOUND",
          `${peer.name} has no grant or denial for ${name}. To close a skill that its tier opens, use: skapi trust deny`,
        );
      }),

    async "peers/block"({ peer: ref, blocked }) {
      // Not its account: one member of a team can be blocked alone.
      const { id } = await findExactly(parts, ref);
      return {
        plan() {
          const peer = peers.get(id);
          const next = { ...peer.standing, blocked };
          const account = peers.accountOf(id);
          const isMember = account.id !== id;
          // A member's access is its account's, unless either is blocked.
          const judged = (own: Standing): Standing =>
            isMember && !own.blocked
              ? account.standing
              : { ...account.standing, blocked: own.blocked };
          return {
            shown: {
              peers: [
                previewPeer(parts, { ...peer, standing: judged(peer.standing) }, judged(next)),
              ],
              notes: isMember ? [`It is one member of ${account.name}.`] : [],
              warnings:
                blocked && peer === peers.strangers
                  ? ["That is every stranger, so nobody new can redeem an invite."]
                  : [],
            },
            basis: peerRevision(peer),
            commit() {
              peers.byOwner(peer, next, BY_OWNER);
              if (blocked) clearAlert(store, "trust_request", id);
              return summarisePeer(parts, peer);
            },
          };
        },
      };
    },
  };
}
