import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";

import {
  cpuMsOf,
  type EngineCode,
  type Image,
  type Note,
  type Order,
  type WorkerResult,
  type Stint,
  type StintOrder,
} from "./messages.ts";

declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

const EXTENSIONS = ["url", "encoding", "headers", "crypto", "structured-clone"];
const WATCH_EVERY_MS = 50;
/** What the worker may spend around a stint, on setting a machine up, before that counts. */
const SETUP_CPU_MS = 250;

export const OUT_OF_CPU = "The handler used up its CPU time (limits.sandbox_cpu).";

let engineCode: Promise<EngineCode> | undefined;

async function compile(file: string): Promise<object> {
  const path = createRequire(import.meta.url).resolve(`quickjs-wasi/${file}`);
  return WebAssembly.compile(await readFile(path));
}

async function compileAll(): Promise<EngineCode> {
  const extensions = EXTENSIONS.map(async (name) => ({ name, wasm: await compile(`${name}.so`) }));
  const [wasm, ...compiled] = await Promise.all([compile("quickjs.wasm"), ...extensions]);
  return { wasm, extensions: compiled };
}

export interface StintWatch {
  cpuLeftMs: number;
  signal: AbortSignal;
  onNote(note: Note): void;
}

/** A worker thread. It holds one call at a time, so ending it ends no other. */
export class Engine {
  isAlive = true;
  /** The thread's total, as last seen. */
  cpuMs = 0;
  readonly #worker: Worker;
  #result = Promise.withResolvers<WorkerResult>();
  #onNote: ((note: Note) => void) | undefined;

  private constructor(code: EngineCode) {
    this.#worker = new Worker(new URL("./worker.ts", import.meta.url), {
      workerData: code,
      execArgv: [],
      // Room for the engine's own stack check to trip before the thread's does.
      resourceLimits: { stackSizeMb: 16 },
    });
    this.#worker.on("message", (message: WorkerResult | Note) => {
      if (!("threadCpuMs" in message)) return this.#onNote?.(message);
      this.cpuMs = message.threadCpuMs;
      this.#worker.unref();
      this.#result.resolve(message);
    });
    this.#worker.on("error", (error) =>
      this.end(new Error(`The sandbox failed: ${String(error)}`)),
    );
    this.#worker.on("exit", () => this.end());
  }

  static async start(): Promise<Engine> {
    const engine = new Engine(await (engineCode ??= compileAll()));
    await engine.#result.promise;
    return engine;
  }

  /** Watched from outside, since a loop inside the engine's own code never looks up. */
  async run(order: StintOrder, watch: StintWatch): Promise<Stint> {
    const allowedMs = this.cpuMs + watch.cpuLeftMs + SETUP_CPU_MS;
    let isRunning = true;
    const check = async (): Promise<void> => {
      const cpuMs = cpuMsOf(await this.#worker.cpuUsage());
      if (!isRunning) return;
      this.cpuMs = cpuMs;
      if (cpuMs > allowedMs) this.end(new Error(OUT_OF_CPU));
    };
    using _timer = setInterval(() => {
      if (watch.signal.aborted) this.end();
      else check().catch(() => this.end());
    }, WATCH_EVERY_MS);
    this.#onNote = (note) => watch.onNote(note);
    try {
      return (await this.#ask(order)) as Stint;
    } finally {
      isRunning = false;
      this.#onNote = undefined;
    }
  }

  async park(): Promise<Image> {
    return ((await this.#ask({ type: "park" })) as { image: Image }).image;
  }

  drop(): void {
    this.#worker.postMessage({ type: "drop" } satisfies Order);
  }

  end(cause = new Error("The sandbox was stopped.")): void {
    this.isAlive = false;
    this.#result.reject(cause);
    void this.#worker.terminate();
  }

  #ask(order: Order): Promise<WorkerResult> {
    if (!this.isAlive) throw new Error("The sandbox was stopped.");
    const parked = order.type === "resume" ? order.parked : undefined;
    this.#result = Promise.withResolvers();
    this.#worker.ref();
    this.#worker.postMessage(order, parked ? [parked.blocks.buffer] : []);
    return this.#result.promise;
  }
}
