// What waited for acceptance when the user was last told of it. Accepting takes no more than that.

import type { Discovery } from "@skapi/protocol/control/calls";
import { covers, formatMoney } from "@skapi/protocol/money";
import { HOUR, MINUTE } from "@skapi/protocol/units";
import { canonicalHash } from "@skapi/protocol/view";
import type { PricedSkill } from "./own-facts.ts";

/** A card on which nothing waited invites no acceptance, so a much later one does not rest on it. */
const IDLE_LOOK_MS = HOUR;

type Waiting = Pick<Discovery, "prices" | "changes">;

/** Stored as JSON with its card, until the user accepts. */
export interface CardAsShown {
  prices: PricedSkill[];
  /** Set if the whole card was shown, and not only some prices: a digest of each text that waited. */
  look?: { at: number; texts: string[] } | undefined;
}

function waitingPrices({ prices }: Waiting): PricedSkill[] {
  return prices.flatMap(({ accepted, ...price }) => (accepted ? [] : price));
}

function unlessLapsed(shown: CardAsShown | undefined, now: number): CardAsShown {
  const { prices = [], look } = shown ?? {};
  const wasIdle = prices.length === 0 && look?.texts.length === 0;
  return wasIdle && now - look.at > IDLE_LOOK_MS ? { prices } : { prices, look };
}

export function afterLook(card: Waiting, now: number): CardAsShown {
  const texts = card.changes.map((change) => canonicalHash(change));
  // To the minute, so that looking again need not store the card again.
  return { prices: waitingPrices(card), look: { at: Math.ceil(now / MINUTE) * MINUTE, texts } };
}

/**
 * For prices that are named in passing, as in a tool's description or the refusal of a call to
 * `refused`. Nobody may have read that, so it never takes the place of what was shown before.
 */
export function afterMention(
  before: CardAsShown | undefined,
  card: Waiting,
  now: number,
  refused?: string,
): CardAsShown | undefined {
  const shown = unlessLapsed(before, now);
  const known = new Set(shown.prices.map(({ skill }) => skill));
  const isNamed = (skill: string): boolean =>
    refused === undefined ? shown.look === undefined : skill === refused;
  const added = waitingPrices(card).filter(({ skill }) => isNamed(skill) && !known.has(skill));
  return added.length === 0 ? before : { ...shown, prices: [...shown.prices, ...added] };
}

/** What waits now and was shown otherwise, in words that quote no text of the peer's. A lower price is none. */
export function unseenChanges(
  before: CardAsShown | undefined,
  card: Waiting,
  now: number,
): string[] {
  const { prices, look } = unlessLapsed(before, now);
  const bySkill = new Map(prices.map((price) => [price.skill, price]));
  const dearer = waitingPrices(card).flatMap((price) => {
    const seen = bySkill.get(price.skill);
    if (seen === undefined ? look === undefined : covers(seen, price)) return [];
    return `${price.skill} now costs ${formatMoney(price)}${seen ? `, not ${formatMoney(seen)}` : ""}`;
  });
  const texts = new Set(look?.texts);
  const reworded = card.changes
    .filter((change) => look !== undefined && !texts.has(canonicalHash(change)))
    .map(
      ({ skill, field }) => `${skill} ${field === "reach" ? "reaches further" : "has new text"}`,
    );
  return [...dearer, ...new Set(reworded)];
}
