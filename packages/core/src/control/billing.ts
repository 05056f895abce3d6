import type {
  BILLING_ROUTES,
  SetPrice,
  Statement,
  StatementTotal,
} from "@skapi/protocol/control/billing";
import type { UsageRow } from "@skapi/protocol/control/records";
import { SkapiError } from "@skapi/protocol/errors";
import {
  formatMoney,
  isKnownCurrency,
  type Money,
  splitsWholeUnit,
  tidyMoney,
} from "@skapi/protocol/money";
import type { Handlers } from "@skapi/protocol/route";
import { DAY } from "@skapi/protocol/units";
import { EVERYONE, listPrices, setPrice } from "../owner/records/prices.ts";
import type { Costs } from "../owner/costs/costs.ts";
import { listRates } from "../owner/costs/rates.ts";
import { usageReport } from "../owner/records/usage-report.ts";
import { capOf, setCap } from "../caller/spending/spending.ts";
import { gapsWithin } from "../shared/records/gaps.ts";
import { statementLines, monthStart, statementTotals } from "../shared/records/statement.ts";
import type { Catalog } from "../owner/catalog/catalog.ts";
import { iso } from "../shared/iso.ts";
import type { OwnerLog } from "../shared/records/owner-log.ts";
import type { Peer } from "../shared/peers/peer.ts";
import { checkDealable, findExactly, findPeer, findPeerInRecord } from "./find-peer.ts";
import { type Directory, enlist, findOfferable, nameOf, skillIdOf } from "./resolve.ts";
import { checkSeen } from "./revisions.ts";

export interface BillingParts extends Directory {
  catalog: Catalog;
  costs: Pick<Costs, "setRate">;
  ownerLog: Pick<OwnerLog, "record">;
}

const SIDES = ["earned", "spent"] as const;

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

/** A code that a price here already has stays good, whatever it is. */
function checkPrice(price: Money, inUse: SetPrice[]): void {
  const { currency } = price;
  if (!isKnownCurrency(currency) && !inUse.some((other) => other.currency === currency))
    throw new SkapiError(
      "USAGE",
      `${currency} is no currency's code. Give one such as USD or EUR.`,
    );
  if (splitsWholeUnit(price))
    throw new SkapiError("USAGE", `${currency} has no smaller unit. Give a whole amount.`);
}

function byPeer(a: { peer: string }, b: { peer: string }): number {
  return a.peer.localeCompare(b.peer);
}

export function billingHandlers(parts: BillingParts): Handlers<typeof BILLING_ROUTES> {
  const { store, peers, ownerLog } = parts;
  const prices = (): SetPrice[] =>
    listPrices(store)
      .map(({ skill, peer, ...price }) => ({
        skill: parts.catalog.nameOf(skill),
        peer: peer === EVERYONE ? null : nameOf(peers.get(peer)),
        ...price,
        ...(peers.get(peer).state === "removed" && { removed: true }),
      }))
      .sort((a, b) => a.skill.localeCompare(b.skill));
  const named = <Row extends { peerId: string }>(rows: Row[]): (Row & { peer: string })[] =>
    rows.map((row) => ({ peer: peers.get(row.peerId).name, ...row }));

  const costRows = (peer: string | null, days: Pick<Statement, "since" | "until">): UsageRow[] =>
    usageReport(store, ["peer"], {
      since: days.since ?? undefined,
      until: days.until ?? undefined,
      peer: peer ?? undefined,
    })
      .filter(({ tokensIn, earned }) => tokensIn > 0 || earned.length > 0)
      .map((row) => ({ ...row, peer: peers.get(row.peer!).name, peerId: row.peer }));
  function withRates(listed: SetPrice[]): { prices: SetPrice[]; rates?: Record<string, string> } {
    const rates = listRates(store);
    return { prices: listed, ...(Object.keys(rates).length > 0 && { rates }) };
  }

  return {
    "prices/list": () => withRates(prices()),

    "prices/rate"({ currency, usd }) {
      checkPrice({ amount: "1", currency }, prices());
      if (currency === "USD") throw new SkapiError("USAGE", "A price in USD needs no rate.");
      parts.costs.setRate(currency, usd);
      ownerLog.record({ event: "price", reason: `1 ${currency} = ${usd} USD` });
      return withRates(prices());
    },

    async "prices/set"({ skill, peer: ref, price, seen }) {
      const found = ref === undefined ? undefined : await findPeer(parts, ref);
      const [peer, id, all] = [found?.id, skillIdOf(parts, skill), prices()];
      const name = parts.catalog.nameOf(id);
      const old = all.find((one) => one.skill === name && one.peer?.id === peer);
      if (price !== null || old === undefined) findOfferable(parts, skill);
      if (seen !== undefined) checkSeen(textOf(seen), textOf(old), `The price of ${skill}`);
      if (price !== null) checkPrice(price, all);
      if (price !== null && found !== undefined && found !== peers.strangers) {
        checkDealable(parts, found, ref ?? "");
        // A stranger pays what all strangers do.
        if (found.state === "stranger") enlist(parts, found);
      }
      setPrice(store, id, peer ?? EVERYONE, price && tidyMoney(price));
      ownerLog.record({
        event: "price",
        peer,
        skill,
        reason: `${textOf(old)} -> ${textOf(price)}`,
      });
      return withRates(prices().filter((one) => one.skill === name));
    },

    async "peers/cap"({ peer: ref, cap }) {
      const peer = await findExactly(parts, ref);
      if (cap && peer.state === "invited")
        throw new SkapiError("USAGE", `${peer.name} has not connected yet, so you cannot call it.`);
      if (cap !== undefined) {
        const reason = `${textOf(capOf(store, peer.id))} -> ${textOf(cap)} a month`;
        setCap(store, peer.id, cap && tidyMoney(cap));
        ownerLog.record({ event: "cap", peer: peer.id, reason });
      }
      return { peer: nameOf(peer), cap: capOf(store, peer.id) ?? null };
    },

    async statement({ peer: ref, lines, costs, side, currency = null, ...days }) {
      checkDays(days);
      const { since = null, until = null } = (days.since ?? days.until) ? days : thisMonth();
      const span = {
        currency,
        since: since === null ? 0 : Date.parse(since),
        before: until === null ? Number.MAX_SAFE_INTEGER : Date.parse(until) + DAY,
      };
      const sides = SIDES.filter((one) => one === (side ?? one));
      const isBilled = ({ id }: Peer): boolean =>
        sides.some((one) => statementTotals(store, one, { ...span, peer: id }).length > 0);
      const peer = ref === undefined ? null : (await findPeerInRecord(parts, ref, isBilled)).id;
      const [chosen, gaps] = [{ ...span, peer }, gapsWithin(store, span)];
      const totals = (of: (typeof SIDES)[number]): StatementTotal[] =>
        sides.includes(of) ? named(statementTotals(store, of, chosen)).sort(byPeer) : [];
      return {
        agent: { id: parts.agent.id, name: parts.agent.name },
        since,
        until,
        earned: totals("earned"),
        spent: totals("spent"),
        ...(costs && { costs: costRows(peer, { since, until }) }),
        ...(gaps.length > 0 && { gaps }),
        ...(lines && { lines: named(sides.flatMap((one) => statementLines(store, one, chosen))) }),
      };
    },
  };
}
