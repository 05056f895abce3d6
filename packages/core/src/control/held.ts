import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { withReleased } from "@skapi/guard/ledger";
import { keptIn } from "@skapi/guard/quotable";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import type { Held, HELD_ROUTES } from "@skapi/protocol/control/held";
import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import type { Handlers } from "@skapi/protocol/route";
import { shellWord } from "@skapi/protocol/shell";
import { DAY } from "@skapi/protocol/units";
import type { Catalog } from "../owner/catalog/catalog.ts";
import type { HeldContent, HeldResult, HeldResults } from "../owner/jobs/held-results.ts";
import { obstacleTo, type ObstacleParts } from "../owner/jobs/obstacle.ts";
import { ALL_PEERS, type Ledgers } from "../owner/records/ledgers.ts";
import { iso } from "../shared/iso.ts";
import { STRANGERS } from "../shared/peers/peer.ts";
import type { Peers } from "../shared/peers/peers.ts";
import type { Store, Tables } from "../shared/store/store.ts";
import { changeQuoting } from "./quoting.ts";

/** Long enough for an owner who was away to hear of it. */
const WARNS_OF_EXPIRY_MS = 21 * DAY;

export type HeldListParts = ObstacleParts & { held: HeldResults; peers: Pick<Peers, "get"> };

export type HeldRouteParts = HeldListParts & {
  store: Store;
  catalog: Catalog;
  ledgers: Pick<Ledgers, "read" | "write">;
};

function describeHeld(parts: HeldListParts, held: HeldResult): Held {
  const { id, job, call, reason, terms } = held;
  const peer = parts.peers.get(job.peer === STRANGERS ? job.sender : job.peer);
  const obstacle = obstacleTo(parts, held.job);
  // A caller that names no job gives its call any id, also one that would read as an option.
  const isClear = !call.startsWith("-") && parts.held.named(call).length === 1;
  return {
    job: call,
    id,
    ref: isClear ? call : id,
    peer: peer.name,
    peerId: peer.id,
    skill: parts.catalog.nameOf(job.skill),
    reason,
    state: held.state === "held" ? "held" : "released",
    heldAt: iso(held.heldAt),
    keptUntil: iso(held.keptUntil),
    ...(terms.price && { price: terms.price }),
    ...(obstacle && { obstacle }),
  };
}

export function waitingResults(parts: HeldListParts): Held[] {
  return parts.held.waiting().map((held) => describeHeld(parts, held));
}

/** A result that was deleted by age no longer waits, and its loss must not pass unseen. */
export function expiredWarnings(parts: {
  store: Tables;
  peers: Pick<Peers, "get">;
}): HealthFault[] {
  const rows = parts.store.all<{ peer: string; results: number; time: number; job: string }>(
    `SELECT peer, count(*) AS results, max(time) AS time, detail ->> 'job' AS job FROM audit
       WHERE event = 'expired' AND time > ? GROUP BY iif(stranger, '', peer)`,
    Date.now() - WARNS_OF_EXPIRY_MS,
  );
  return rows.map(({ peer, results, time, job }) => {
    const { name } = parts.peers.get(peer);
    const what = results === 1 ? "A held result was" : `${results} held results were`;
    const message = `${name}: ${what} deleted undelivered, after retention.payloads. See the last, of ${iso(time).slice(0, 10)}, with: skapi logs --job=${shellWord(job)}`;
    return healthFault("held_expired", message, name);
  });
}

function findHeld(parts: HeldListParts, reference: string): HeldResult {
  const byId = parts.held.find(reference);
  const named = byId ? [byId] : parts.held.named(reference);
  const open = named.filter(({ state }) => state === "held" || state === "released");
  const [found] = open;
  if (found === undefined)
    throw new SkapiError(
      "NOT_FOUND",
      `No result is held for ${reference}. It may have been collected, discarded or cancelled. See: skapi held`,
    );
  if (named.length === 1) return found;
  const choices = open.map((held) => `${held.id} (${describeHeld(parts, held).peer})`).join(", ");
  throw new SkapiError(
    "CONFLICT",
    `Callers choose their jobs' ids, and ${named.length} results have had the id ${reference}. Name one by its own: ${choices}`,
  );
}

/** What an edit has since removed or made quotable is passed over. Gives how many were added. */
function makeQuotable(parts: HeldRouteParts, given: HeldContent["given"]): number {
  let quoted = 0;
  for (const { skill: id, passages } of given) {
    const entry = parts.catalog.find(parts.catalog.nameOf(id));
    if (entry?.id !== id || entry.skill === undefined) continue;
    const addText = [...new Set(passages.map(({ text }) => text))].filter(keptIn(entry.skill));
    if (addText.length > 0)
      changeQuoting(parts, { skill: entry.name, add: [], addFiles: [], addText, remove: [] });
    quoted += addText.length;
  }
  return quoted;
}

function enterInLedgers(
  { ledgers, peers }: HeldRouteParts,
  { job }: HeldResult,
  given: HeldContent["given"],
): void {
  // A stranger may have been given an account since.
  const holders = new Set([job.peer, peers.ofSender(job.sender).id, ALL_PEERS]);
  for (const { skill, prints } of given.filter((one) => one.prints.length > 0))
    for (const holder of holders)
      ledgers.write(skill, holder, withReleased(ledgers.read(skill, holder), prints));
}

export function heldHandlers(parts: HeldRouteParts): Handlers<typeof HELD_ROUTES> {
  const { held: results, catalog } = parts;
  return {
    "held/list": () => ({ held: waitingResults(parts) }),

    async "held/show"({ job }) {
      const held = findHeld(parts, job);
      const { content, body } = results.read(held);
      const { request, isQuestion, changes, given } = content;
      results.markShown(held);
      const files = changes && (await results.filesOf(held, changes));
      const shown = {
        ...describeHeld(parts, held),
        request,
        output: JSON.parse(body) as JsonObject,
        isQuestion,
        changes: (await files?.diff()) ?? [],
        documents: (await files?.documents()) ?? [],
        passages: given.flatMap(({ skill, passages }) =>
          passages.map(({ source, text }) => ({ skill: catalog.nameOf(skill), source, text })),
        ),
      };
      return { held: [shown] };
    },

    async "held/save"({ job, out }) {
      const held = findHeld(parts, job);
      const { changes = [] } = results.read(held).content;
      if (existsSync(out) && readdirSync(out).length > 0)
        throw new SkapiError("CONFLICT", `${out} is not empty. Name a new folder.`);
      mkdirSync(out, { recursive: true, mode: 0o700 });
      results.markShown(held);
      return { paths: await (await results.filesOf(held, changes)).writeTo(out) };
    },

    "held/release"({ job, quote }) {
      const held = findHeld(parts, job);
      const obstacle = obstacleTo(parts, held.job);
      if (obstacle !== undefined)
        throw new SkapiError(
          "CONFLICT",
          `It cannot be released, since ${obstacle}. Change that first, or run: skapi held discard ${held.id}`,
        );
      const { given } = results.read(held).content;
      const quoted = quote ? makeQuotable(parts, given) : 0;
      if (held.state === "held") {
        enterInLedgers(parts, held, given);
        results.release(held, quoted > 0 ? "by the owner, and made quotable" : "by the owner");
      }
      return { held: [describeHeld(parts, results.find(held.id) ?? held)], quoted };
    },

    "held/discard"({ job }) {
      const held = findHeld(parts, job);
      const shown = describeHeld(parts, held);
      results.discard(held, "by the owner");
      return { held: [{ ...shown, state: "discarded" }] };
    },
  };
}
