import type { PeerName } from "@skapi/protocol/control/shapes";
import { isFree, type Money, tidyMoney } from "@skapi/protocol/money";
import type { Charge } from "@skapi/protocol/wire/charges";
import { WAS_CHARGED } from "@skapi/protocol/wire/commands";
import { checkAgreed, isAgreed } from "../spending/agreement.ts";
import type { Receipts } from "../spending/receipts.ts";
import {
  capOf,
  dropCharge,
  markMissed,
  markUnfinished,
  pay,
  reserve,
} from "../spending/spending.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { Answer } from "../exchanges/exchange.ts";
import type { JobRecord } from "./job-store.ts";
import { acceptedIn, factsIn, type OwnFacts } from "../cards/own-facts.ts";

export interface BillParts {
  store: Tables;
  receipts: Pick<Receipts, "sendSoon" | "confirm">;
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
  const { follows } = job.plan;
  if (follows !== undefined) {
    reopenBill({ store }, job, peer, follows.price);
    return follows.price;
  }
  const asked = priceOf(job, card);
  if (asked === undefined || isFree(asked)) return undefined;
  const { skill, plan } = job;
  const [price, accepted] = [tidyMoney(asked), acceptedIn(card, skill)];
  const cap = capOf(store, peer.id);
  const quote = { peer: peer.name, skill, price, accepted, maxPrice: plan.maxPrice, cap };
  // The key's job is likely paid for, and may be what has used the cap up.
  if (plan.keyIsTaken && !isAgreed(quote)) return undefined;
  checkAgreed(quote);
  reserve(store, job, price, { key: plan.jobKey });
  return price;
}

/** For a price that was accepted when the job began. It must still fit under the cap. */
export function reopenBill(
  { store }: Pick<BillParts, "store">,
  job: JobRecord,
  peer: PeerName,
  price: Money | undefined,
): void {
  if (price === undefined) return;
  const { maxPrice, follows } = job.plan;
  const cap = capOf(store, peer.id);
  checkAgreed({ peer: peer.name, skill: job.skill, price, accepted: price, maxPrice, cap });
  reserve(store, job, price, { firstCall: follows?.firstCall, key: job.plan.jobKey });
}

function enteredAs(job: JobRecord, charge: Charge): string {
  return job.key === null ? job.id : charge.job;
}

/** For the first changes that come with a command. Gives the job that it is entered under. */
export function payForCommand(
  { store, receipts }: BillParts,
  job: JobRecord,
  charge: Charge,
): string {
  const chargedAs = enteredAs(job, charge);
  pay(store, job, charge, chargedAs);
  markUnfinished(store, job.peer, chargedAs, true);
  receipts.sendSoon();
  return chargedAs;
}

/** Its owner may have charged it with a command that never came. */
function mayHaveMissedCommand({ plan }: JobRecord, answer: Answer): boolean {
  if (plan.files?.run === undefined || answer === undefined) return false;
  if (answer.type === "result") return answer.extras?.notes?.includes(WAS_CHARGED) === true;
  return answer.code !== "STALE_CARD" && answer.code !== "PRICE_NOT_ACCEPTED";
}

/** Pays or drops the price that the request offered. Gives the job that a payment is entered under. */
function payOrDrop(
  parts: BillParts,
  job: JobRecord,
  answer: Answer,
  done: boolean,
): string | undefined {
  const { store } = parts;
  const charge = answer?.type === "result" ? answer.extras?.charge : undefined;
  const isLost = job.plan.held
    ? job.plan.held.mayBeCharged && answer?.type !== "result"
    : answer === undefined || (answer.type === "error" && answer.code === "OUTCOME_UNKNOWN");
  const unknown = isLost || mayHaveMissedCommand(job, answer);
  const chargedAs = charge && done ? enteredAs(job, charge) : undefined;
  if (charge && chargedAs) pay(store, job, charge, chargedAs);
  else if (charge || unknown) markMissed(store, job);
  else dropCharge(store, job.peer, job.id);
  if (charge || unknown) parts.receipts.sendSoon();
  return chargedAs;
}

/** `answer` is the owner's last, if one came. Gives the job that its charge is entered under, if any. */
export function closeBill(
  parts: BillParts,
  job: JobRecord,
  answer: Answer,
  done: boolean,
): string | undefined {
  const { price, follows, chargedAs: paid = follows?.chargedAs } = job.plan;
  const { question, notes = [], paidAs } = job.remarks ?? {};
  const chargedAs = (price ? payOrDrop(parts, job, answer, done) : paid) ?? paidAs;
  if (paidAs !== undefined) parts.receipts.confirm(job.peer, paidAs);
  if (chargedAs !== undefined && done && question === undefined && !notes.includes("declined"))
    markUnfinished(parts.store, job.peer, chargedAs, notes.includes("cut_off"));
  return chargedAs;
}
