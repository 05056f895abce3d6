import { setTimeout as sleep } from "node:timers/promises";
import { ownAccessText } from "@skapi/client/words/own-access";
import type { Control } from "@skapi/protocol/control-api";
import { hasNewSchema } from "@skapi/protocol/control/calls";
import type { OwnAccess } from "@skapi/protocol/control/own-access";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { byName } from "@skapi/protocol/view";
import { toolName } from "./names.ts";
import { type ToolOffer, offerOf, type OfferStyle } from "./offer.ts";

/** A slower peer is listed from its cached card, and its answer comes as a change of the list. */
const PATIENCE_MS = 3 * SECOND;
const ANSWER_TIMEOUT_MS = 15 * SECOND;

export interface ToolboxOptions {
  control: Control;
  /** Asked anew, as the client is not known at first. */
  style(this: void): OfferStyle;
  closed: AbortSignal;
  /** The tools are no longer those that were last listed. */
  onChange(): void;
  log(line: string): void;
}

interface ToolCard {
  /** What the rest was made from. */
  source: string;
  offers: ToolOffer[];
  /** By the name that its tool had: each skill that is no longer open. */
  gone: Map<string, OwnAccess>;
}

/** The connected peers' skills, kept in step with their cards. */
export class Toolbox {
  readonly #options: ToolboxOptions;
  readonly #cards = new Map<string, ToolCard>();
  readonly #asking = new Map<string, Promise<void>>();
  #changed = false;
  #listing = 0;
  #listed = false;

  constructor(options: ToolboxOptions) {
    this.#options = options;
  }

  async list(): Promise<ToolOffer[]> {
    this.#listing++;
    await this.recheck();
    this.#listing--;
    this.#listed = true;
    this.#changed = false;
    return this.#offers().toSorted((a, b) => byName(a.tool, b.tool));
  }

  /** Goes by the peers of this moment: nothing is sent to one that was just removed. */
  async find(name: string): Promise<ToolOffer> {
    const named = (): ToolOffer | undefined =>
      this.#offers().find(({ tool }) => tool.name === name);
    const peers = await this.#peers();
    if (named() === undefined) await Promise.all(peers.map((peer) => this.#readCard(peer)));
    if (named() === undefined) await this.recheck();
    this.#announce();
    const offer = named();
    if (offer !== undefined) return offer;
    const [gone] = [...this.#cards.values()].flatMap((card) => card.gone.get(name) ?? []);
    const cause = gone
      ? `This tool is gone: ${ownAccessText(gone)}.`
      : "No peer offers this tool now.";
    throw new SkapiError("UNKNOWN_SKILL", `${cause} List the tools again.`);
  }

  /** As it was last listed. */
  offerFor(peer: PeerName, skill: string): ToolOffer | undefined {
    return this.#cards.get(peer.id)?.offers.find((offer) => offer.skill === skill);
  }

  /** Never rejects: while the daemon is down, the tools stay as they were. */
  async recheck(): Promise<void> {
    try {
      await Promise.all((await this.#peers()).map((peer) => this.#askOnce(peer)));
      // Looked up anew: to read the card of one that was removed meanwhile would bring it back.
      await Promise.all((await this.#peers()).map((peer) => this.#readCard(peer)));
      this.#announce();
    } catch (error) {
      if (!this.#options.closed.aborted) this.#options.log(messageOf(error));
    }
  }

  #askOnce(peer: PeerName): Promise<void> {
    const asking = this.#asking.get(peer.id) ?? this.#ask(peer);
    this.#asking.set(peer.id, asking);
    return asking;
  }

  /** The daemon caches whatever comes of this, a refusal too. */
  async #ask(peer: PeerName): Promise<void> {
    const { control, closed } = this.#options;
    let late = false;
    const answered = control(
      "discover",
      { peer: peer.id, background: true, timeoutMs: ANSWER_TIMEOUT_MS },
      closed,
    )
      .catch(() => {})
      .then(() => {
        this.#asking.delete(peer.id);
        if (late) this.#catchUp(peer).catch(() => {});
        return false;
      });
    late = await Promise.race([answered, sleep(PATIENCE_MS, true, { ref: false })]);
  }

  async #catchUp({ id }: PeerName): Promise<void> {
    const peer = (await this.#peers()).find((connected) => connected.id === id);
    if (peer !== undefined) await this.#readCard(peer);
    this.#announce();
  }

  /** Also forgets the cards of those that are gone. */
  async #peers(): Promise<PeerName[]> {
    const { control, closed } = this.#options;
    const { peers } = await control("peers/list", {}, closed);
    const connected = peers.filter((peer) => peer.connected && !peer.blocked);
    for (const id of this.#cards.keys()) {
      if (connected.some((peer) => peer.id === id)) continue;
      this.#cards.delete(id);
      this.#changed = true;
    }
    return connected;
  }

  async #readCard({ id }: PeerName): Promise<void> {
    const { control, closed, style } = this.#options;
    const { peer, skills, changes, facts, prices, access } = await control(
      "discover",
      { peer: id, cached: true, background: true },
      closed,
    );
    const accepted = new Map(
      facts.map(({ skill, workspace, sessions, commands }) => [
        skill,
        { workspace, sessions, commands },
      ]),
    );
    const source = JSON.stringify([peer, skills, changes, prices, [...accepted]]);
    if (this.#cards.get(id)?.source === source) return;
    const offers = skills.map((view) => {
      const price = prices.find(({ skill }) => skill === view.name);
      const offer = offerOf(peer, view, style(), accepted.get(view.name), price);
      // Outputs follow the new schema, and a client would hold them to the accepted one.
      if (hasNewSchema(changes, view.name)) delete offer.tool.outputSchema;
      return offer;
    });
    const gone = access
      .filter(({ goneAt }) => goneAt !== null)
      .map((one) => [toolName(peer, one.skill, style().client), one] as const);
    this.#cards.set(id, { source, offers, gone: new Map(gone) });
    this.#changed = true;
  }

  #offers(): ToolOffer[] {
    return [...this.#cards.values()].flatMap(({ offers }) => offers);
  }

  #announce(): void {
    if (!this.#changed || !this.#listed || this.#listing > 0) return;
    this.#changed = false;
    this.#options.onChange();
  }
}
