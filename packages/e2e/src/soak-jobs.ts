// The soak's jobs of several calls: they ask, are cut off, fail, are held or decline, while their
// price changes. What each must cost is worked out here from what its caller was given.

import type { Outcome } from "@skapi/protocol/control/calls";
import { errorFrom, errorInfo } from "@skapi/protocol/errors";
import { prose, secretWords } from "@skapi/testkit/prose";
import type { ModelReply, ModelScript } from "@skapi/testkit/stub-model";
import fc from "fast-check";
import type { Agent } from "./agent.ts";
import type { Net } from "./net.ts";
import { PATIENCE_MS, throughRestarts } from "./soak-calls.ts";
import { type DueJob, moneyFrom, type SoakPrice } from "./soak-charges.ts";

const PAUSES = ["question", "cut_off", "failure"] as const;
const ENDINGS = ["result", "declined", "released", "discarded", "left"] as const;

/** What the model, and for a hold the owner, makes of one call. */
type Beat = (typeof PAUSES)[number] | Exclude<(typeof ENDINGS)[number], "left">;

interface CallPlan {
  beat: Beat;
  /** Set just before the call. */
  price: SoakPrice;
}

const FILE_WORDS = 200;
/** Of one file. That is more than any caller may have, so the result is held. */
const QUOTED_WORDS = 190;

const LOOK = { name: "Glob", input: { pattern: "*" } };
const REPLIES = {
  question: { calls: [{ name: "AskUserQuestion", input: { question: "Which?" } }] },
  cut_off: { cutOff: "Half an" },
  failure: { status: 401, error: "Not now." },
  result: "Done.",
  declined: { calls: [{ name: "Decline", input: { reason: "cannot" } }] },
};

/** The endings take turns, so that a short run has each. */
function planJobs(seed: number, count: number): CallPlan[][] {
  const price = fc.record({
    cents: fc.integer({ min: 1, max: 999 }),
    currency: fc.constantFrom("USD", "USD", "USD", "EUR"),
  });
  const pauses = fc.array(fc.record({ beat: fc.constantFrom(...PAUSES), price }), { maxLength: 3 });
  const jobs = fc.sample(fc.tuple(pauses, price), { seed, numRuns: count, unbiased: true });
  return jobs.map(([calls, last], at) => {
    const ending = ENDINGS[at % ENDINGS.length]!;
    return [...calls, { beat: ending === "left" ? "cut_off" : ending, price: last }];
  });
}

function isHold(beat: Beat): beat is "released" | "discarded" {
  return beat === "released" || beat === "discarded";
}

/** How a call ended, in the words of a beat if it has them. */
type Ended = Partial<Outcome> & { as: string };

function endedWith(outcome: Outcome): Ended {
  return { ...outcome, as: outcome.question ? "question" : (outcome.notes?.join() ?? "result") };
}

/** Orders one job after another from a skill of its own, so that it knows the price at each call. */
export class JobClient {
  readonly due: DueJob[] = [];
  readonly beats: string[] = [];
  /** Calls that ended otherwise than planned. */
  readonly surprises: string[] = [];
  readonly skill: string;
  /** What the model says to this client's skill. */
  reply: ModelReply = "";
  readonly #owner: Agent;
  readonly #caller: Agent;
  readonly #jobs: CallPlan[][];
  /** A release enters the ledgers, so each hold needs a text of its own. */
  readonly #texts: string[][];

  constructor([owner, caller]: [Agent, Agent], skill: string, seed: number, jobs: number) {
    this.#owner = owner;
    this.#caller = caller;
    this.skill = skill;
    this.#jobs = planJobs(seed, jobs);
    const holds = this.#jobs.flat().filter(({ beat }) => isHold(beat));
    this.#texts = holds.map((_, at) => secretWords(FILE_WORDS, seed * 1000 + at));
  }

  get files(): Record<string, string> {
    return Object.fromEntries(this.#texts.map((words, at) => [`terms-${at}.md`, prose(words)]));
  }

  get isDone(): boolean {
    return this.due.length === this.#jobs.length;
  }

  async orderJob(): Promise<void> {
    const plans = this.#jobs[this.due.length]!;
    const job: DueJob = { calls: [], price: undefined, cutOff: false };
    const began = plans[0]!.price;
    let last: Ended | undefined;
    for (const [at, { beat, price }] of plans.entries()) {
      await this.#setPrice(price, at === 0);
      this.reply = isHold(beat) ? prose(this.#texts.pop()!.slice(0, QUOTED_WORDS)) : REPLIES[beat];
      const key = `${this.skill}-${this.due.length}-${at}`;
      last = await this.#call(key, last);
      if (last.as === "HELD" && isHold(beat)) last = await this.#decide(last.job!, beat);
      job.calls.push(last.job ?? key);
      this.beats.push(last.as);
      if (["result", "released", "cut_off"].includes(last.as)) {
        const hasFallen = price.currency === began.currency && price.cents < began.cents;
        job.price ??= hasFallen ? price : began;
        job.cutOff = last.as === "cut_off";
      }
      if (last.as === beat) continue;
      this.surprises.push(`${key}: ${last.as} for ${plans.map((one) => one.beat).join(" > ")}`);
      break;
    }
    this.due.push(job);
  }

  async #setPrice(price: SoakPrice, isAccepted: boolean): Promise<void> {
    const set = { skill: this.skill, price: moneyFrom(price) };
    await throughRestarts(() => this.#owner.control("prices/set", set));
    const accept = { peer: "owner", accept: true, timeoutMs: PATIENCE_MS };
    if (isAccepted) await throughRestarts(() => this.#caller.control("discover", accept));
  }

  #call(idempotencyKey: string, before: Ended | undefined): Promise<Ended> {
    const { control } = this.#caller;
    const how = { idempotencyKey, timeoutMs: PATIENCE_MS };
    const call = { peer: "owner", skill: this.skill, input: { request: this.skill }, ...how };
    if (before === undefined || before.as === "question")
      return this.#outcome(() => control("call", { ...call, session: before?.session ?? true }));
    return this.#outcome(async () => {
      let job = await control("jobs/resume", { job: before.job!, ...how });
      // A wait would stay for a hold.
      while (job.finishedAt === null && job.state !== "held")
        job = await control("jobs/watch", { job: job.job, revision: job.revision });
      if (job.state === "held") throw errorFrom({ ...job.error!, job: job.job });
      return control("jobs/wait", { job: job.job });
    });
  }

  async #decide(job: string, beat: "released" | "discarded"): Promise<Ended> {
    const route = beat === "released" ? "held/release" : "held/discard";
    // After a kill it may have been decided already. What the caller gets says whether all is well.
    const [ended] = await Promise.all([
      this.#outcome(() => this.#caller.control("jobs/wait", { job })),
      throughRestarts(() => this.#owner.control(route, { job })),
    ]);
    const as = { result: "released", DISCARDED: "discarded" }[ended.as] ?? ended.as;
    return { ...ended, job, as };
  }

  async #outcome(ask: () => Promise<Outcome>): Promise<Ended> {
    const ended = await throughRestarts(() =>
      ask().then(endedWith, (error: unknown): Ended => {
        const { code, job, resumable } = errorInfo(error);
        if (code === "DAEMON_DOWN") throw error;
        return { ...(job && { job }), as: resumable ? "failure" : code };
      }),
    );
    return ended.ok ? ended.value : { as: ended.error };
  }
}

/** Gives the model's part in these jobs. */
export async function serveJobs(
  net: Net,
  owner: Agent,
  clients: JobClient[],
): Promise<ModelScript> {
  const body = "Answer from the terms.";
  await owner.serve(clients.map(({ skill, files }) => net.skill(skill, { body, files })));
  // A job that fails before its first step cannot be resumed.
  return ({ user, toolResults }) =>
    toolResults.length === 0
      ? { calls: [LOOK] }
      : clients.find(({ skill }) => user.includes(skill))!.reply;
}
