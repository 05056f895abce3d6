import type { PeerName } from "@skapi/protocol/control/shapes";
import { isFree, type Money, tidyMoney } from "@skapi/protocol/money";
import { checkAgreed } from "../spending/agreement.ts";
import type { Receipts } from "../spending/receipts.ts";
import { capOf, dropCharge, markMissed, pay, reserve } from "../spending/spending.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { Answer } from "../exchanges/exchange.ts";
import type { JobRecord } from "./job-store.ts";
import { acceptedIn, factsIn, type OwnFacts } from "../cards/own-facts.ts";

export interface BillParts {
  store: Tables;
  receipts: Pick<Receipts, "sendSoon">;
}

/** With no card to give a price, only a maximum that names its currency can be offered. */
function priceOf({ skill, plan }: JobRecord, card: OwnFacts | undefined): Money | undefined {
  if (card?.views.some(({ name }) => name === skill)) return factsIn(card, skill).price;
  const { amount = "0", currency } = plan.maxPrice ?? {};
  return currency === undefined ? undefined : { amount, currency };
}

/** The price that the request will offer, now held against the cap. Throws if it is not accepted. */
export function openBill(
  { store }: BillParts,
  job: JobRecord,
  peer: PeerName,
  card: OwnFacts | undefined,
): Money | undefined {
  const asked = priceOf(job, card);
  if (asked === undefined || isFree(asked)) return undefined;
  const { skill, plan } = job;
  const [price, accepted] = [tidyMoney(asked), acceptedIn(card, skill)];
  const cap = capOf(store, peer.id);
  checkAgreed({ peer: peer.name, skill, price, accepted, maxPrice: plan.maxPrice, cap });
  reserve(store, job, price);
  return price;
}

/** For a held result: its price was accepted with the call, and must still fit under the cap. */
export function reopenBill({ store }: BillParts, job: JobRecord, peer: PeerName): void {
  const {
    skill,
    plan: { price },
  } = job;
  if (price === undefined) return;
  const cap = capOf(store, peer.id);
  checkAgreed({ peer: peer.name, skill, price, accepted: price, maxPrice: undefined, cap });
  reserve(store, job, price);
}

/** Pays or drops the price that the request offered. `answer` is the owner's last, if one came. */
export function closeBill(parts: BillParts, job: JobRecord, answer: Answer, done: boolean): void {
  const { store } = parts;
  if (job.plan.price === undefined) return;
  const charge = answer?.type === "result" ? answer.extras?.charge : undefined;
  const unknown = job.plan.held
    ? job.plan.held.mayBeCharged && answer?.type !== "result"
    : answer === undefined || (answer.type === "error" && answer.code === "OUTCOME_UNKNOWN");
  if (charge === undefined && !unknown) return dropCharge(store, job.peer, job.id);
  if (charge !== undefined && done) pay(store, job, charge, job.key === null ? job.id : charge.job);
  else markMissed(store, job);
  parts.receipts.sendSoon();
}
