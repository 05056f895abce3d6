import type {
  CountedRequest,
  Purse,
  RequestBound,
  RequestPurpose,
  Tokens,
} from "@skapi/agent/model-call";
import type { Config } from "@skapi/host/home/config-schema";
import type { Result } from "@skapi/protocol/result";
import type { Store } from "../../shared/store/store.ts";
import type { Costs, Spender } from "./costs.ts";
import { limitWords } from "./peer-limits.ts";
import {
  type CostLimits,
  LAST_STEP_SHARE,
  reserveAfter,
  REVIEW_SHARE,
  roomOf,
  rule,
  type RoomAnswer,
} from "./room.ts";

export interface PurseParts {
  config: Config;
  store: Pick<Store, "committed">;
  costs: Costs;
}

/** One call's hand on what its job may cost. A call that asks no model never touches the records. */
export class JobPurse implements Purse, Disposable {
  readonly #parts: PurseParts;
  readonly #spender: Spender;
  /** Stops the call's clock, and frees its place, while it waits for its peer's other jobs. */
  readonly #rest: () => Disposable;
  #state: "unused" | "entered" | "closed" = "unused";
  #reserve = 0;
  /** The room that its latest work could not use. */
  #kept = 0;
  /** Subagents take turns near a limit, so only between two requests can it be seen to be near. */
  #lowForSubagents: string | undefined;

  constructor(parts: PurseParts, spender: Spender, rest: () => Disposable) {
    this.#parts = parts;
    this.#spender = spender;
    this.#rest = rest;
  }

  async draw(
    quote: RequestBound,
    purpose: RequestPurpose,
    signal: AbortSignal,
  ): Promise<Result<CountedRequest>> {
    const { costs, store } = this.#parts;
    const spender = this.#spender;
    const limits = costs.limitsOf(spender.peer);
    const [kept, reserve] =
      purpose === "review" ? [0, 0] : [this.#keptFrom(purpose), this.#reserve];
    let rest: Disposable | undefined;
    let ruling: RoomAnswer;
    try {
      for (;;) {
        signal.throwIfAborted();
        if (this.#state === "closed") throw new Error("The call is over.");
        if (this.#state === "unused") costs.enter(spender);
        this.#state = "entered";
        const position = costs.positionOf(spender);
        ruling = rule(position, quote, kept, reserve);
        if (ruling !== "wait") break;
        if (!position.isAsking) rest ??= this.#rest();
        await costs.changed(spender.peer, signal);
      }
    } finally {
      rest?.[Symbol.dispose]();
    }
    if (typeof ruling === "string") return { ok: false, error: this.#reached(ruling) };

    const correct = costs.count(spender, ruling.send);
    await store.committed();
    const settle = (used: Tokens | undefined): void => {
      if (used && !used.isEstimate && purpose !== "review")
        [this.#reserve, this.#kept] = [reserveAfter(quote, used, limits), kept];
      correct(used);
      if (purpose === "subagent") this.#lowForSubagents = this.whyLow();
    };
    return { ok: true, value: { output: ruling.send.output, settle } };
  }

  whyLow(): string | undefined {
    if (this.#lowForSubagents !== undefined) return this.#lowForSubagents;
    if (this.#state !== "entered" || this.#reserve === 0) return undefined;
    const position = this.#parts.costs.positionOf(this.#spender);
    // A request under way is counted far above what it will cost.
    if (position.isAsking) return undefined;
    const [room, needed] = [roomOf(position), this.#reserve + this.#kept];
    if (room.job < needed) return this.#reached("job");
    const isLeader = position.others.every((other) => other <= position.own);
    const isLow = room.unpaid < needed && isLeader && !position.isAnyAsking;
    return isLow ? this.#reached("unpaid") : undefined;
  }

  [Symbol.dispose](): void {
    if (this.#state === "entered") this.#parts.costs.leave(this.#spender);
    this.#state = "closed";
  }

  #keptFrom(purpose: RequestPurpose): number {
    const { config, costs } = this.#parts;
    const { job } = costs.limitsOf(this.#spender.peer);
    const forReview = config.guard.reviewer === "off" ? 0 : REVIEW_SHARE;
    const forLastStep = purpose === "subagent" ? LAST_STEP_SHARE : 0;
    return job === Infinity ? 0 : (forReview + forLastStep) * job;
  }

  #reached(limit: keyof CostLimits): string {
    const { costs } = this.#parts;
    if (limit === "job") costs.noteJobAtLimit(this.#spender);
    return limitWords(costs.limitsOf(this.#spender.peer), limit);
  }
}
