/** Compiled once and shared by all the workers. */
export interface EngineCode {
  wasm: object;
  extensions: { name: string; wasm: object }[];
}

/** A parked call: its machine's memory, less the blocks that are all zeros. */
export interface Image {
  layout: string;
  size: number;
  offsets: number[];
  blocks: Uint8Array<ArrayBuffer>;
}

export interface StintLimits {
  memory: number;
  /** Of the output's JSON. */
  payload: number;
}

/** How one effect went, as the JSON of `[id, error, value]`. */
export type EffectAnswer = string;

export type StintOrder = { limits: StintLimits } & (
  | { type: "start"; code: string; digest: string; input: string }
  | { type: "resume"; answers: EffectAnswer[]; parked: Image | undefined }
);

/** `park` takes the waiting call's VM out of the worker; `drop` forgets it. */
export type Order = StintOrder | { type: "park" } | { type: "drop" };

export type HandlerEnding = { output: string } | { error: string; stack: string };

/** A stint lasts until the handler has nothing to do but wait. */
export interface Stint {
  type: "stint";
  /** The JSON of `[id, operation, args]`, as the handler's side wrote it. */
  effects: string[];
  ending: HandlerEnding | undefined;
  /** Until its next timer, in milliseconds. */
  wakeIn: number;
  cpuMs: number;
  memoryBytes: number;
}

/** Sent at once, so that it arrives even if the stint never ends. */
export type Note = { type: "log" | "progress"; text: string };

/** `threadCpuMs` is the worker's total so far. */
export type WorkerResult = { threadCpuMs: number } & (
  | Stint
  | { type: "ready" }
  | { type: "parked"; image: Image }
);

export function cpuMsOf({ user, system }: NodeJS.CpuUsage): number {
  return (user + system) / 1000;
}
