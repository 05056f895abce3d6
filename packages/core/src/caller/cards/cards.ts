import { isDeepStrictEqual } from "node:util";
import type { Limits } from "@skapi/host/home/config-schema";
import type { Discovery } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { SkapiError } from "@skapi/protocol/errors";
import { firstFew } from "@skapi/protocol/first-few";
import { reachIn } from "@skapi/protocol/reach";
import { shellWord } from "@skapi/protocol/shell";
import type { SkillView } from "@skapi/protocol/view";
import { CardResult } from "@skapi/protocol/wire/bodies";
import type { SkillFacts } from "@skapi/protocol/wire/facts";
import { parsePayload } from "@skapi/protocol/wire/payload";
import type { Store } from "../../shared/store/store.ts";
import { badReply, type Exchanges } from "../exchanges/exchanges.ts";
import { applyPin, gainedReach, type Pin, pinOf } from "./pins.ts";
import {
  accessEnded,
  acceptPrices,
  carriedOver,
  factsIn,
  factsOfViews,
  ownAccess,
  shownPrices,
  type OwnFacts,
} from "./own-facts.ts";
import { afterLook, afterMention, type CardAsShown, unseenChanges } from "./shown.ts";
import { vetCard } from "./vet-card.ts";

/** Pins outlive their skills, so that one cannot go and come back with other words. */
const MAX_PINS = 10_000;
const CROWDED_OUT = `the peer has shown over ${MAX_PINS} names. Remove it and connect again`;
/** A schema's JSON nests about twice as deeply as the data that it describes. */
const CARD_DEPTH = 256;
const MOST_NAMED = 5;

/** A peer's card as it was last fetched. Stored as JSON. */
export interface CachedCard extends OwnFacts {
  /** "" when it is known to be out of date. */
  hash: string;
  views: SkillView[];
  refused: Discovery["refused"];
  pins: Pin[];
  factsHash?: string | undefined;
  shown?: CardAsShown | undefined;
}

const NO_CARD: CachedCard = { hash: "", views: [], refused: [], pins: [] };

type Presented = Omit<Discovery, "peer" | "unchanged" | "throttled">;
const presented = new WeakMap<CachedCard, Presented>();

function pinsOf({ pins }: CachedCard): Map<string, Pin> {
  return new Map(pins.map((pin) => [pin.skill, pin]));
}

/** A pin for each skill as the card has it now. */
function freshPins(card: CachedCard): Pin[] {
  const facts = factsOfViews(card);
  return card.views.map((view, at) => pinOf(view, reachIn(facts[at])));
}

/** A release that pinned no reach has dropped those facts too, so their hash is not to be trusted. */
function upToDate(card: CachedCard): CachedCard {
  if (card.pins.every(({ reach }) => reach !== undefined)) return card;
  const pins = card.pins.map((pin) => ({ reach: [], ...pin }));
  return { ...card, pins, factsHash: card.factsHash && "" };
}

/** A skill that is seen for the first time is pinned as it is. */
function fullyPinned(card: CachedCard): CachedCard {
  const pins = pinsOf(card);
  const fresh = freshPins(card);
  const pinned = (view: SkillView, at: number): boolean => {
    if (pins.size >= MAX_PINS && !pins.has(view.name)) return false;
    pins.set(view.name, pins.get(view.name) ?? fresh[at]!);
    return true;
  };
  const views = new Set(card.views.filter(pinned));
  const crowdedOut = card.views
    .filter((view) => !views.has(view))
    .map(({ name }) => ({ skill: name, reason: CROWDED_OUT }));
  return {
    ...card,
    views: [...views],
    refused: [...card.refused, ...crowdedOut],
    pins: [...pins.values()],
  };
}

/** The card with the words that were accepted. */
export function present(card: CachedCard): Presented {
  let shown = presented.get(card);
  if (shown === undefined) {
    const pins = pinsOf(card);
    const pinned = card.views.map((view) => applyPin(view, pins.get(view.name) ?? pinOf(view)));
    const gained = freshPins(card).flatMap((now) =>
      gainedReach(pins.get(now.skill) ?? now, now.reach ?? []),
    );
    const [skills, changes] = [
      pinned.map(({ view }) => view),
      [...pinned.flatMap((one) => one.changes), ...gained],
    ];
    presented.set(
      card,
      (shown = {
        cardHash: card.hash,
        skills,
        changes,
        refused: card.refused,
        facts: card.facts ?? [],
        prices: shownPrices(card),
        access: ownAccess(card),
      }),
    );
  }
  return shown;
}

export class Cards {
  readonly #store: Store;
  readonly #exchanges: Exchanges;
  readonly #limits: Limits;
  readonly #cache = new Map<string, CachedCard>();
  readonly #refreshing = new Map<string, Promise<CachedCard>>();

  constructor(store: Store, exchanges: Exchanges, limits: Limits) {
    this.#store = store;
    this.#exchanges = exchanges;
    this.#limits = limits;
  }

  cached(peer: string): CachedCard | undefined {
    if (!this.#cache.has(peer)) {
      const row = this.#store.get<{ card: string }>("SELECT card FROM cards WHERE peer = ?", peer);
      if (row !== undefined)
        this.#cache.set(peer, fullyPinned(upToDate(JSON.parse(row.card) as CachedCard)));
    }
    return this.#cache.get(peer);
  }

  async refresh(
    peer: PeerName,
    timeoutMs: number,
  ): Promise<{ card: CachedCard; unchanged: boolean; throttled: boolean }> {
    const known = this.cached(peer.id);
    const body = { cardHash: known?.hash || undefined, factsHash: known?.factsHash ?? "" };
    const answer = await this.#exchanges
      .ask(peer, { type: "discover", body, timeoutMs })
      .catch((error: unknown) => {
        const forbidden = error instanceof SkapiError && error.code === "FORBIDDEN";
        if (!forbidden || known === undefined) throw error;
        throw accessEnded(this.#save(peer.id, { ...NO_CARD, pins: known.pins }), peer, error);
      });
    const { throttled } = answer;

    const parsed = parsePayload(answer.body, { payload: this.#limits.payload, depth: CARD_DEPTH });
    const result = parsed.ok ? CardResult.safeParse(parsed.value).data : undefined;
    const { factsHash, facts = factsHash === known?.factsHash ? known?.facts : [] } = result ?? {};
    if (known !== undefined && result?.cardHash === known.hash) {
      const latest = this.cached(peer.id) ?? known;
      const same = latest.factsHash === factsHash;
      const card = same ? latest : this.#save(peer.id, { ...latest, facts, factsHash });
      return { card, unchanged: true, throttled };
    }
    if (result?.skills === undefined)
      throw badReply(peer, "a card that is unreadable or too large");

    const { views, refused } = await vetCard(result.skills);
    const { pins } = this.cached(peer.id) ?? NO_CARD;
    return {
      card: this.#save(
        peer.id,
        fullyPinned({ hash: result.cardHash, views, refused, pins, facts, factsHash }),
      ),
      unchanged: false,
      throttled,
    };
  }

  /** A burst of calls that all find the card wanting costs one request. */
  refreshOnce(peer: PeerName, timeoutMs: number): Promise<CachedCard> {
    const refreshing =
      this.#refreshing.get(peer.id) ??
      this.refresh(peer, timeoutMs)
        .then(({ card }) => card)
        .finally(() => this.#refreshing.delete(peer.id));
    this.#refreshing.set(peer.id, refreshing);
    return refreshing;
  }

  /** The user is shown this card, whole. */
  noteLook(peer: string, card: CachedCard): void {
    this.#keepShown(peer, afterLook(present(card), Date.now()));
  }

  /** Its prices may reach the user in passing: all of them, or that of a skill whose call is refused. */
  noteMention(peer: string, refused?: string): void {
    const card = this.cached(peer);
    if (card) this.#keepShown(peer, afterMention(card.shown, present(card), Date.now(), refused));
  }

  accept({ id: peer, name }: PeerName): CachedCard {
    const card = this.cached(peer) ?? NO_CARD;
    const unseen = unseenChanges(card.shown, present(card), Date.now());
    if (unseen.length > 0) {
      throw new SkapiError(
        "CONFLICT",
        `${name}'s card has changed since it was shown (${firstFew(unseen, MOST_NAMED)}), so nothing was accepted. Look again with: skapi discover ${shellWord(name)}`,
      );
    }
    const pins = pinsOf(card);
    for (const pin of freshPins(card)) pins.set(pin.skill, pin);
    const accepted = acceptPrices(card);
    return this.#put(peer, { ...card, pins: [...pins.values()], accepted, shown: undefined });
  }

  /** The owner refused this skill, so the next call to it asks for the card first. */
  dropSkill(peer: string, skill: string): void {
    const card = this.cached(peer);
    if (card?.views.some(({ name }) => name === skill) !== true) return;
    this.#save(peer, { ...card, hash: "", views: card.views.filter(({ name }) => name !== skill) });
  }

  /** A call has run. With no word from its owner, that is one fewer than were left. */
  countCall(peer: string, skill: string, said: number | undefined): void {
    const card = this.cached(peer);
    const known = factsIn(card, skill);
    if (card === undefined || (said ?? known.callsLeft) === undefined) return;
    const callsLeft = said ?? Math.max(0, (known.callsLeft ?? 0) - 1);
    this.#amend(peer, card, { ...known, callsLeft });
  }

  /** A result names the end of access if that is near, so one that names none overrules an end that is past. */
  noteEnd(peer: string, skill: string, until: string | undefined): void {
    const card = this.cached(peer);
    const known = factsIn(card, skill);
    const isFar = known.until === undefined || Date.parse(known.until) > Date.now();
    if (card === undefined || (until === undefined ? isFar : until === known.until)) return;
    this.#amend(peer, card, { ...known, until });
  }

  /** The peers whose card it holds. */
  owners(): string[] {
    return this.#store.all<{ peer: string }>("SELECT peer FROM cards").map(({ peer }) => peer);
  }

  forget(peer: string): void {
    this.#cache.delete(peer);
    this.#store.run("DELETE FROM cards WHERE peer = ?", peer);
  }

  #amend(peer: string, card: CachedCard, facts: SkillFacts): void {
    const others = card.facts?.filter(({ skill }) => skill !== facts.skill) ?? [];
    this.#save(peer, { ...card, facts: [...others, facts], factsHash: "" });
  }

  #keepShown(peer: string, shown: CardAsShown | undefined): void {
    const card = this.cached(peer);
    if (card === undefined || isDeepStrictEqual(shown, card.shown)) return;
    presented.set(this.#put(peer, { ...card, shown }), present(card));
  }

  #save(peer: string, fresh: CachedCard): CachedCard {
    const old = this.cached(peer);
    return this.#put(peer, { ...fresh, ...carriedOver(old, fresh), shown: old?.shown });
  }

  #put(peer: string, card: CachedCard): CachedCard {
    this.#cache.set(peer, card);
    this.#store.run("REPLACE INTO cards VALUES (?, ?)", peer, JSON.stringify(card));
    return card;
  }
}
