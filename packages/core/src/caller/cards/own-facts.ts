// What a cached card says about this home's own calls: their prices, and how long access lasts.

import type { Discovery } from "@skapi/protocol/control/calls";
import type { OwnAccess } from "@skapi/protocol/control/own-access";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { peerError, type RefusalNote, SkapiError } from "@skapi/protocol/errors";
import { covers, isFree, type Money, tidyMoney } from "@skapi/protocol/money";
import { shellWord } from "@skapi/protocol/shell";
import { inUtc } from "@skapi/protocol/units";
import type { SkillFacts } from "@skapi/protocol/wire/facts";
import { iso } from "../../shared/iso.ts";

const MAX_GONE = 100;

export type PricedSkill = Money & { skill: string };

export interface OwnFacts {
  views: { name: string }[];
  facts?: SkillFacts[] | undefined;
  /** A price that was only seen is here as 0, which pins its currency. */
  accepted?: PricedSkill[] | undefined;
  /** The skills that were on an earlier card, with what was last known of each. */
  gone?: OwnAccess[] | undefined;
}

export function factsIn(card: OwnFacts | undefined, skill: string): SkillFacts {
  return card?.facts?.find((facts) => facts.skill === skill) ?? { skill };
}

export function acceptedIn(card: OwnFacts | undefined, skill: string): Money | undefined {
  return card?.accepted?.find((price) => price.skill === skill);
}

export function factsOfViews({ views, facts = [] }: OwnFacts): SkillFacts[] {
  const bySkill = new Map(facts.toReversed().map((one) => [one.skill, one]));
  return views.map(({ name: skill }) => bySkill.get(skill) ?? { skill });
}

function pricesIn(card: OwnFacts): PricedSkill[] {
  return factsOfViews(card).flatMap(({ skill, price }) =>
    price && !isFree(price) ? { skill, ...tidyMoney(price) } : [],
  );
}

/** Of two for one skill, the later stays. */
function merged(prices: PricedSkill[]): Map<string, PricedSkill> {
  return new Map(prices.map((price) => [price.skill, price]));
}

export function acceptPrices(card: OwnFacts): PricedSkill[] {
  return [...merged([...(card.accepted ?? []), ...pricesIn(card)]).values()];
}

export function shownPrices(card: OwnFacts): Discovery["prices"] {
  const accepted = merged(card.accepted ?? []);
  return pricesIn(card).map((price) => ({
    ...price,
    accepted: covers(accepted.get(price.skill), price),
  }));
}

function accessOf({ skill, until, callsLeft }: SkillFacts): OwnAccess {
  return { skill, until: until ?? null, callsLeft: callsLeft ?? null, goneAt: null };
}

/** For each skill that is open, and then each that was. */
export function ownAccess(card: OwnFacts | undefined): OwnAccess[] {
  return card ? [...factsOfViews(card).map(accessOf), ...(card.gone ?? [])] : [];
}

/** What a card takes over from the one that it replaces. */
export function carriedOver(
  old: OwnFacts | undefined,
  card: OwnFacts,
): Pick<OwnFacts, "accepted" | "gone"> {
  const seen = pricesIn(card).map((price) => ({ ...price, amount: "0" }));
  const open = new Set(card.views.map(({ name }) => name));
  const gone = ownAccess(old)
    .filter(({ skill }) => !open.has(skill))
    .slice(0, MAX_GONE)
    .map((one) => ({ ...one, goneAt: one.goneAt ?? iso(Date.now()) }));
  return {
    accepted: [...merged([...seen, ...(card.accepted ?? old?.accepted ?? [])]).values()],
    gone,
  };
}

function hadRunOut({ until, callsLeft, goneAt }: OwnAccess): boolean {
  return callsLeft === 0 || (until !== null && Date.parse(until) <= Date.parse(goneAt ?? ""));
}

/** Only from what this home knew before: an owner answers alike for every skill that is not open. */
function whyGone(gone: OwnAccess, peer: PeerName): string {
  const { skill, until, callsLeft } = gone;
  const what = `${skill} at ${peer.name}`;
  if (callsLeft === 0) return `Your calls to ${what} are used up.`;
  if (until !== null && hadRunOut(gone)) return `Your access to ${what} ended on ${inUtc(until)}.`;
  return `${what} is no longer open to you: it is out of order, or its owner has withdrawn it or ended your access.`;
}

export function unknownSkill(
  card: OwnFacts | undefined,
  peer: PeerName,
  skill: string,
  note?: RefusalNote,
): SkapiError {
  const [name, gone] = [shellWord(peer.name), card?.gone?.find((one) => one.skill === skill)];
  if (gone === undefined) return peerError("UNKNOWN_SKILL", name, note);
  const hasEnded = hadRunOut(gone) || note === "access_ended";
  const ask = `Ask its owner${hasEnded ? " for a new invite" : ""}, or see what is open with: skapi discover ${name}`;
  return new SkapiError("UNKNOWN_SKILL", `${whyGone(gone, peer)} ${ask}`);
}

/** For a peer that no longer shows its card. */
export function accessEnded(
  card: OwnFacts,
  peer: PeerName,
  { code, message }: SkapiError,
): SkapiError {
  // A skill for strangers goes with the card too, though it is not what has ended.
  const last = card.gone?.find(hadRunOut) ?? card.gone?.[0];
  return new SkapiError(code, last ? `${whyGone(last, peer)} ${message}` : message);
}
