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

export interface TurnLimits {
  memory: number;
  /** Of the output's JSON. */
  payload: number;
}

/** How one effect went, as the JSON of `[id, error, value]`. */
export type Answer = string;

export type TurnOrder = { limits: TurnLimits } & (
  | { type: "start"; code: string; digest: string; input: string }
  | { type: "resume"; answers: Answer[]; parked: Image | undefined }
);

/** `park` takes the waiting call's VM out of the worker; `drop` forgets it. */
export type Order = TurnOrder | { type: "park" } | { type: "drop" };

export type Ending = { output: string } | { error: string; stack: string };

/** A turn lasts until the handler has nothing to do but wait. */
export interface Turn {
  type: "turn";
  /** The JSON of `[id, operation, args]`, as the handler's side wrote it. */
  effects: string[];
  ending: Ending | undefined;
  /** Until its next timer, in milliseconds. */
  wakeIn: number;
  cpuMs: number;
  memoryBytes: number;
}

/** Sent at once, so that it arrives even if the turn never ends. */
export type Note = { type: "log" | "progress"; text: string };

/** `threadCpuMs` is the worker's total so far. */
export type WorkerResult = { threadCpuMs: number } & (
  | Turn
  | { type: "ready" }
  | { type: "parked"; image: Image }
);

export function cpuMsOf({ user, system }: NodeJS.CpuUsage): number {
  return (user + system) / 1000;
}
