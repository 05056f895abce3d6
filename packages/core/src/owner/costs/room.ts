// P10: whether a job may send a request.
//
// Any job that runs may yet be cancelled, so all that it has cost is at risk until it is paid for.
// The dearest one, the leader, may always go on to its own limit. The others go on while all but
// the leader stay within the day's limit, and otherwise wait. So the whole never passes the two
// limits combined, and one job can always finish and give its room back.

import { type RequestBound, type Tokens, countedCost } from "@skapi/agent/model-call";

export interface CostLimits {
  job: number;
  unpaid: number;
}

/** One job among its peer's others, today. A request under way is in it at its most. */
export interface CostPosition {
  limits: CostLimits;
  /** Of the jobs that do not run: what is unpaid, and what a receipt would pay. */
  unpaid: number;
  unconfirmed: number;
  /** What is at risk in this job, and in each other that runs. */
  own: number;
  others: number[];
  /** This job's cost on all days. */
  spent: number;
  /** Whether a request is under way: this job's, and any of the peer's. */
  isAsking: boolean;
  isAnyAsking: boolean;
}

export type RoomAnswer = { send: Tokens } | "wait" | keyof CostLimits;

/** In tokens. Near a limit an answer is held to a length that every hosted model accepts. */
const SHORT_ANSWER = 16_000;
const SHORTEST_ANSWER = 1000;
/** What a step adds to the next request, apart from its answer. */
const STEP_GROWTH = 16_000;
/** Of a job's limit. Work that cannot be reviewed is held. */
export const REVIEW_SHARE = 0.1;
/** Of a job's limit: what subagents leave for the last step of the run that started them. */
export const LAST_STEP_SHARE = 0.1;

/** What a job must have left after this request, to take one more step and then its last. */
export function reserveAfter(quote: RequestBound, used: Tokens, limits: CostLimits): number {
  const input = used.input + used.output + STEP_GROWTH;
  const step = quote.at(input, Math.min(quote.output, SHORT_ANSWER));
  return Math.min(2 * countedCost(step), limits.job / 2);
}

/** A limit of nothing still lets a peer pay for one job after another. */
export function isSpent(unpaid: number, limits: CostLimits): boolean {
  return unpaid > 0 && unpaid >= limits.unpaid;
}

function atRisk({ unpaid, unconfirmed, own, others }: CostPosition): number {
  return others.reduce((sum, one) => sum + one, unpaid + unconfirmed + own);
}

/** What each limit leaves a job, once the receipts have come. */
export function roomOf(position: CostPosition): CostLimits {
  const { limits, spent, unconfirmed } = position;
  return {
    job: limits.job - spent,
    unpaid: limits.job + limits.unpaid - (atRisk(position) - unconfirmed),
  };
}

function fitted(quote: RequestBound, room: number, reserve: number): Tokens | undefined {
  const full = quote.at(quote.input, quote.output);
  if (countedCost(full) + reserve <= room) return full;
  const least = Math.min(quote.output, SHORTEST_ANSWER);
  for (let output = Math.min(quote.output, SHORT_ANSWER); output >= least; output >>= 1) {
    const short = quote.at(quote.input, output);
    if (countedCost(short) <= room) return short;
  }
  return undefined;
}

/** `kept` is room that this request may not use, and `reserve` what a long answer must leave. */
export function rule(
  position: CostPosition,
  quote: RequestBound,
  kept: number,
  reserve: number,
): RoomAnswer {
  const { limits, own, others, spent, unconfirmed, isAsking, isAnyAsking } = position;
  const full = quote.at(quote.input, quote.output);
  if (countedCost(full) === 0) return { send: full };
  if (spent === 0 && isSpent(position.unpaid, limits)) return "unpaid";

  const room = roomOf(position);
  const forJob = fitted(quote, room.job - kept, reserve);
  if (forJob === undefined) return isAsking ? "wait" : "job";
  const [weight, dearest] = [countedCost(forJob), Math.max(0, ...others)];
  const besideLeader = atRisk(position) + weight - Math.max(own + weight, dearest);
  if (besideLeader <= limits.unpaid) return { send: forJob };
  if (own < dearest) return "wait";

  if (weight + kept <= room.unpaid - unconfirmed) return { send: forJob };
  if (isAnyAsking || unconfirmed > 0) return "wait";
  const send = fitted(quote, Math.min(room.job, room.unpaid) - kept, reserve);
  return send ? { send } : "unpaid";
}
