import type { Config } from "@skapi/host/home/config-schema";
import { ONE_USD, TOKENS_A_USD } from "@skapi/protocol/cost";
import type { Result } from "@skapi/protocol/result";

export interface Tokens {
  model: string;
  input: number;
  output: number;
  /** The part of `input` that the provider had cached. */
  cached: number;
  /** In billionths of a USD. Null if the model has no known price. */
  cost: number | null;
  /** The provider has not said what it used, so this is the most that it can have. */
  isEstimate: boolean;
}

/** What counts towards the limits on cost. */
export function countedCost({ cost, input, output }: Tokens): number {
  return cost ?? (input + output) * (ONE_USD / TOKENS_A_USD);
}

/** What a request can use at most, before it is sent. */
export interface RequestBound {
  input: number;
  /** The longest answer that the model would give. */
  output: number;
  /** With none of the input cached. */
  at(input: number, output: number): Tokens;
}

/** A request that has been counted, and may be sent. */
export interface CountedRequest {
  /** Its answer must be held to this, if that is less than was quoted. */
  output: number;
  /** Once, when it ends. Undefined if the server has refused it. */
  settle(used: Tokens | undefined): void;
}

export type RequestPurpose = "work" | "subagent" | "review";

/** What a job's requests are paid from. */
export interface Purse {
  /** Waits for room. The error says which limit leaves none. */
  draw(
    quote: RequestBound,
    purpose: RequestPurpose,
    signal: AbortSignal,
  ): Promise<Result<CountedRequest>>;
  /** Which limit leaves room only for a last step, if one does. */
  whyLow(): string | undefined;
}

/** One answered request, as the provider took and gave it. */
export interface ModelExchange {
  system: string;
  /** All of it: text, reasoning and tool calls. */
  answer: unknown;
}

/** What a request to the model needs of the call that makes it. */
export interface ModelCall {
  binding: {
    config: Config;
    deadline: number;
    /** Whether it waits for a server that is down, up to its deadline. */
    isPatient?: boolean;
    observer?: { onAnswer?(one: ModelExchange): void };
    /** Without one, the owner is asking, and has no limit. */
    purse?: Purse | undefined;
  };
  isReview?: boolean;
  signal: AbortSignal;
  transfer<Value>(move: () => Promise<Value>): Promise<Value>;
  spend(tokens: Tokens): void;
  log(text: string): void;
}

/** For a request that is no part of a skill's run. */
export function callAlone(
  config: Config,
  signal: AbortSignal,
  deadline = Date.now() + config.limits.call_deadline,
  isPatient = false,
): ModelCall {
  return {
    binding: { config, deadline, isPatient },
    signal,
    transfer: (move) => move(),
    spend() {},
    log() {},
  };
}
