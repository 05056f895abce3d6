import type { Config } from "@skapi/host/home/config-schema";

export interface Tokens {
  model: string;
  input: number;
  output: number;
  /** The part of `input` that the provider had cached. */
  cached: number;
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
  };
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
