// `want` and `piece` on the wire. Either side of a call may send both, under the call's id.

import { hash } from "node:crypto";
import type { Outgoing } from "@skapi/protocol/bridge-api";
import { SkapiError } from "@skapi/protocol/errors";
import { MINUTE, SECOND } from "@skapi/protocol/units";
import { parseBody } from "@skapi/protocol/wire/bodies";
import { type Envelope, formatLine, PROTOCOL_VERSION } from "@skapi/protocol/wire/envelope";
import { parsePiece, type Piece, Want } from "@skapi/protocol/wire/files";
import { type PieceSource, WINDOW } from "@skapi/workspace/fetch";
import type { Offer } from "@skapi/workspace/offer";
import pLimit, { type LimitFunction } from "p-limit";
import { atMost } from "../alarm.ts";
import type { BridgeLink } from "../link/bridge-link.ts";
import { JustLeft } from "../link/just-left.ts";
import { LARGE_BODY_LENGTH } from "../link/large-bodies.ts";

const LEAST_PATIENCE_MS = 3 * SECOND;
const MOST_PATIENCE_MS = MINUTE;
/** For a peer that has been away for long, and may be for days. */
const ABSENT_PATIENCE_MS = 5 * MINUTE;
/** More than an honest peer has under way. The rest are dropped, like any that the network loses. */
const MAX_ANSWERING = 4 * WINDOW;

/** What a sender may ask for under an id, if anything. It sees each want that it is given for. */
export type OfferFinder = (sender: string, id: string, want: Want) => Promise<Offer> | undefined;

export class FilesLost extends SkapiError {
  constructor() {
    super("TRANSFER_FAILED", "its sender no longer has the files");
  }
}

interface Asking {
  id: string;
  want: Want;
  resolve(piece: Piece): void;
}

interface PeerPulls {
  window: LimitFunction;
  asking: Set<Asking>;
  roundTripMs: number;
}

function answers({ want }: Asking, piece: Piece): boolean {
  return (
    piece.list === want.list &&
    piece.of === want.of &&
    piece.blocks.every((block, index) => block === want.blocks[index])
  );
}

function lineOf(to: string, id: string, type: "want" | "piece", body: Want | Piece): Outgoing {
  const header = { skapi: PROTOCOL_VERSION, type, id };
  const text = formatLine({ header, body: JSON.stringify(body) });
  const key = `${id} ${type} ${hash("sha256", [body.list, body.of, body.blocks].join())}`;
  return { to, text, key, expiresAt: Date.now() + MOST_PATIENCE_MS };
}

/** Only large data is worth a message of its own. */
function pieceLine(to: string, id: string, { attach }: Want, piece: Piece): Outgoing {
  const { data = "", ...fields } = piece;
  if (!attach || data.length <= LARGE_BODY_LENGTH) return lineOf(to, id, "piece", piece);
  const line = lineOf(to, id, "piece", fields);
  return { ...line, text: `${line.text}\t${data}`, attaches: true };
}

type TransferLink = Pick<BridgeLink, "send" | "carry" | "mayBeArriving">;

export class Transfers {
  readonly #link: TransferLink;
  readonly #finders: OfferFinder[] = [];
  readonly #pullsByPeer = new Map<string, PeerPulls>();
  readonly #answering = new Map<string, Set<string>>();
  readonly #justLeft = new JustLeft();
  readonly #closed = new AbortController();

  constructor(link: TransferLink) {
    this.#link = link;
  }

  serve(finder: OfferFinder): void {
    this.#finders.push(finder);
  }

  receive(sender: string, { header: { type, id }, body }: Envelope): void {
    if (type === "want") return void this.#answer(sender, id, body).catch(console.error);
    const waiting = [...(this.#pullsByPeer.get(sender)?.asking ?? [])].filter(
      (one) => one.id === id,
    );
    const piece = waiting.length > 0 ? parsePiece(body) : undefined;
    if (piece !== undefined) waiting.find((one) => answers(one, piece))?.resolve(piece);
  }

  /** Asks `peer` until it answers, or `signal` aborts. Once the core stops, it never settles. */
  from(peer: string, id: string, signal: AbortSignal): PieceSource {
    return { pull: (want) => this.#pull(peer, id, { ...want, attach: true }, signal) };
  }

  /** The bridge is back, and what its lanes held may be lost. */
  resendAll(): void {
    for (const [peer, { asking }] of this.#pullsByPeer)
      for (const { id, want } of asking) this.#ask(peer, id, want, true);
  }

  close(): void {
    this.#closed.abort();
  }

  async #pull(
    peer: string,
    id: string,
    want: Want,
    signal: AbortSignal,
  ): ReturnType<PieceSource["pull"]> {
    signal.throwIfAborted();
    const pulls = this.#pullsByPeer.get(peer) ?? {
      window: pLimit(WINDOW),
      asking: new Set(),
      roundTripMs: 0,
    };
    this.#pullsByPeer.set(peer, pulls);
    const over = Promise.withResolvers<void>();
    let piece: Piece | undefined;
    const asking = { id, want, resolve: (came: Piece) => ((piece = came), over.resolve()) };
    const stopped = AbortSignal.any([signal, this.#closed.signal]);
    const stop = (): void => over.resolve();
    stopped.addEventListener("abort", stop);
    pulls.asking.add(asking);

    // Only the first try holds a place in the window, so that a stalled call holds up no other.
    let patience = Math.max(LEAST_PATIENCE_MS, 4 * pulls.roundTripMs);
    const ask = async (resend: boolean): Promise<void> => {
      const askedAt = Date.now();
      this.#ask(peer, id, want, resend);
      await atMost(patience, over.promise);
      while (piece === undefined && !stopped.aborted && this.#link.mayBeArriving(askedAt))
        await atMost(SECOND, over.promise);
    };
    await pulls.window(async () => {
      if (stopped.aborted) return;
      const began = performance.now();
      await ask(false);
      pulls.roundTripMs = Math.min(performance.now() - began, MOST_PATIENCE_MS / 4);
    });
    for (let waited = 0; piece === undefined && !stopped.aborted; waited += patience) {
      const most = Math.min(Math.max(MOST_PATIENCE_MS, waited / 10), ABSENT_PATIENCE_MS);
      patience = Math.min(1.5 * patience, most);
      await ask(true);
    }
    stopped.removeEventListener("abort", stop);
    pulls.asking.delete(asking);
    if (pulls.asking.size === 0) this.#pullsByPeer.delete(peer);

    if (this.#closed.signal.aborted) await new Promise<never>(() => {});
    signal.throwIfAborted();
    if (piece?.data === undefined) throw new FilesLost();
    return { blocks: piece.blocks.length, data: Buffer.from(piece.data, "base64") };
  }

  async #answer(sender: string, id: string, body: string): Promise<void> {
    const answering = this.#answering.get(sender) ?? new Set();
    const key = hash("sha256", sender + id + body);
    if (answering.size >= MAX_ANSWERING || answering.has(key) || this.#justLeft.has(key)) return;
    const want = parseBody(Want, body);
    const offer =
      want &&
      this.#finders
        .values()
        .map((find) => find(sender, id, want))
        .find(Boolean);
    if (want === undefined || offer === undefined) return;
    this.#answering.set(sender, answering.add(key));
    try {
      const piece = await (await offer).answer(want);
      if (piece === undefined || this.#closed.signal.aborted) return;
      const [line, began] = [pieceLine(sender, id, want, piece), performance.now()];
      if (line.text.length <= LARGE_BODY_LENGTH) return this.#link.send(line);
      await this.#link.carry([line]).then(
        () => Date.now() < line.expiresAt && this.#justLeft.add(key, performance.now() - began),
        // It is asked for again, and the lane takes no second copy.
        () => {},
      );
    } finally {
      answering.delete(key);
      if (answering.size === 0) this.#answering.delete(sender);
    }
  }

  #ask(to: string, id: string, want: Want, resend: boolean): void {
    if (!this.#closed.signal.aborted) this.#link.send({ ...lineOf(to, id, "want", want), resend });
  }
}
