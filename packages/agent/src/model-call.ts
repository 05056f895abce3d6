import type { Config } from "@skapi/host/home/config-schema";

export interface Tokens {
  model: string;
  input: number;
  output: number;
  /** The part of `input` that the provider had cached. */
  cached: number;
}

/** What a request to the model needs of the call that makes it. */
export interface ModelCall {
  binding: { config: Config; deadline: number };
  signal: AbortSignal;
  transfer<Value>(move: () => Promise<Value>): Promise<Value>;
  spend(tokens: Tokens): void;
  log(text: string): void;
}
