import type { BILLING_ROUTES, SetPrice } from "@skapi/protocol/control/billing";
import { SkapiError } from "@skapi/protocol/errors";
import { formatMoney, type Money, tidyMoney } from "@skapi/protocol/money";
import type { Handlers } from "@skapi/protocol/route";
import { DAY } from "@skapi/protocol/units";
import { EVERYONE, listPrices, setPrice } from "../billing/prices.ts";
import { capOf, setCap } from "../billing/spending.ts";
import { linesOf, monthStart, totalsOf } from "../billing/statement.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { iso } from "../iso.ts";
import type { OwnerLog } from "../records/owner-log.ts";
import {
  checkOfferable,
  type Directory,
  findIdentity,
  findPeerInForce,
  findPeerToChange,
  nameOf,
} from "./resolve.ts";
import { checkSeen } from "./revisions.ts";

export interface BillingParts extends Directory {
  catalog: Pick<Catalog, "find">;
  ownerLog: Pick<OwnerLog, "record">;
}

interface Days {
  since?: string | undefined;
  until?: string | undefined;
}

export function checkDays({ since, until }: Days): void {
  if (since === undefined || until === undefined || since <= until) return;
  throw new SkapiError("USAGE", `The first day, ${since}, comes after the last, ${until}.`);
}

function thisMonth(): Days {
  const now = Date.now();
  const [since, until] = [monthStart(now), monthStart(now, 1) - DAY];
  return { since: iso(since).slice(0, 10), until: iso(until).slice(0, 10) };
}

function textOf(price: Money | null | undefined): string {
  return price ? formatMoney(tidyMoney(price)) : "none";
}

function byPeer(a: { peer: string }, b: { peer: string }): number {
  return a.peer.localeCompare(b.peer);
}

export function billingHandlers(parts: BillingParts): Handlers<typeof BILLING_ROUTES> {
  const { store, peers, ownerLog } = parts;
  const prices = (): SetPrice[] =>
    listPrices(store).map((price) => ({
      ...price,
      peer: price.peer === EVERYONE ? null : nameOf(peers.get(price.peer)),
    }));
  const named = <Row extends { peerId: string }>(rows: Row[]): (Row & { peer: string })[] =>
    rows.map((row) => ({ peer: peers.get(row.peerId).name, ...row }));

  return {
    "prices/list": () => ({ prices: prices() }),

    async "prices/set"({ skill, peer: ref, price, seen }) {
      const peer = ref === undefined ? undefined : (await findPeerInForce(parts, ref)).id;
      const old = prices().find((one) => one.skill === skill && one.peer?.id === peer);
      if (price !== null || old === undefined) checkOfferable(parts, skill);
      if (seen !== undefined) checkSeen(textOf(seen), textOf(old), `The price of ${skill}`);
      setPrice(store, skill, peer ?? EVERYONE, price && tidyMoney(price));
      ownerLog.record({
        event: "price",
        peer,
        skill,
        reason: `${textOf(old)} -> ${textOf(price)}`,
      });
      return { prices: prices().filter((one) => one.skill === skill) };
    },

    async "peers/cap"({ peer: ref, cap }) {
      const peer = await findIdentity(parts, ref);
      if (cap !== undefined) {
        const reason = `${textOf(capOf(store, peer.id))} -> ${textOf(cap)} a month`;
        setCap(store, peer.id, cap && tidyMoney(cap));
        ownerLog.record({ event: "cap", peer: peer.id, reason });
      }
      return { peer: nameOf(peer), cap: capOf(store, peer.id) ?? null };
    },

    async statement({ peer: ref, lines, ...days }) {
      checkDays(days);
      const { since = null, until = null } = (days.since ?? days.until) ? days : thisMonth();
      const chosen = {
        peer: ref === undefined ? null : (await findPeerToChange(parts, ref)).id,
        since: since === null ? 0 : Date.parse(since),
        before: until === null ? Number.MAX_SAFE_INTEGER : Date.parse(until) + DAY,
      };
      return {
        agent: { id: parts.agent.id, name: parts.agent.name },
        since,
        until,
        earned: named(totalsOf(store, "earned", chosen)).sort(byPeer),
        spent: named(totalsOf(store, "spent", chosen)).sort(byPeer),
        ...(lines && {
          lines: named([...linesOf(store, "earned", chosen), ...linesOf(store, "spent", chosen)]),
        }),
      };
    },
  };
}
