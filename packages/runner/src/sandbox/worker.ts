import { parentPort, workerData } from "node:worker_threads";
import { EvalFlags, JSException } from "quickjs-wasi";
import { BUNDLE_NAME } from "../handler/source-map.ts";
import { type Host, Machine } from "./machine.ts";
import {
  cpuMsOf,
  type EngineCode,
  type HandlerEnding,
  type Note,
  type Order,
  type WorkerResult,
  type Stint,
  type StintLimits,
  type StintOrder,
} from "./messages.ts";

const MAX_NOTES_OF_A_KIND = 1000;
const MAX_NOTE_LENGTH = 8192;
/** What an effect costs the host beyond its text, so that a flood of small ones ends too. */
const EFFECT_OVERHEAD_BYTES = 16 * 1024;
const MAX_CACHED_BYTES = 16 * 1024 * 1024;

/** What the handler has sent in this stint. */
interface Outbox {
  limits: StintLimits;
  effects: string[];
  bytes: number;
  notes: Record<Note["type"], number>;
  ending: HandlerEnding | undefined;
}

const code = workerData as EngineCode;
const bytecodes = new Map<string, Uint8Array>();
/** Blank between calls. */
let current: Machine | undefined;
/** A trap may leave state outside the machine's memory. */
let hasTrapped = false;
let outbox: Outbox;
let isInStint = false;

function threadCpuMs(): number {
  return cpuMsOf(process.threadCpuUsage());
}

function post(message: WorkerResult | Note, transfer: ArrayBuffer[] = []): void {
  parentPort?.postMessage(message, transfer);
}

function receive(kind: string, text: string, stack: string): void {
  const { limits } = outbox;
  if (kind === "log" || kind === "progress") {
    if (++outbox.notes[kind] > MAX_NOTES_OF_A_KIND) return;
    post({ type: kind, text: text.slice(0, MAX_NOTE_LENGTH) });
  } else if (kind === "effect") {
    outbox.bytes += text.length + EFFECT_OVERHEAD_BYTES;
    if (outbox.bytes <= limits.memory) outbox.effects.push(text);
    else outbox.ending ??= { error: "The handler started too many effects at once.", stack };
  } else if (kind === "output") {
    const error = "The handler's output is over limits.payload.";
    outbox.ending ??= text.length > limits.payload ? { error, stack } : { output: text };
  } else {
    outbox.ending ??= {
      error: text.slice(0, MAX_NOTE_LENGTH),
      stack: stack.slice(0, MAX_NOTE_LENGTH),
    };
  }
}

const host: Host = { receive, isOver: () => isInStint && outbox.ending !== undefined };

function bytecodeOf({ vm }: Machine, source: string, digest: string): Uint8Array {
  const known = bytecodes.get(digest);
  if (known) return known;
  const cached = bytecodes.values().reduce((sum, bytes) => sum + bytes.length, 0);
  if (cached > MAX_CACHED_BYTES) bytecodes.clear();
  const bytecode = vm.compile(source, BUNDLE_NAME, EvalFlags.TYPE_MODULE);
  bytecodes.set(digest, bytecode);
  return bytecode;
}

async function machineFor(order: StintOrder): Promise<Machine> {
  const { memory } = order.limits;
  if (current?.memoryLimit !== memory) current = await Machine.open(code, memory, host);
  if (order.type === "resume" && order.parked) current.load(order.parked);
  return current;
}

/** Gives the time until the handler's next timer. */
function advance(machine: Machine, order: StintOrder): number {
  if (order.type === "start") {
    const module = machine.vm.evalBytecode(bytecodeOf(machine, order.code, order.digest));
    machine.invoke("start", module, order.input);
    return machine.invoke("next") - Date.now();
  }
  for (const answer of order.answers) machine.invoke("answer", answer);
  const now = Date.now();
  while (outbox.ending === undefined && machine.invoke("tick", now));
  return machine.invoke("next") - Date.now();
}

async function runStint(order: StintOrder): Promise<Stint> {
  const machine = await machineFor(order);
  const startedAt = threadCpuMs();
  outbox = {
    limits: order.limits,
    effects: [],
    bytes: 0,
    notes: { log: 0, progress: 0 },
    ending: undefined,
  };
  let wakeIn = Infinity;
  isInStint = true;
  try {
    wakeIn = advance(machine, order);
  } catch (error) {
    receive("error", String(error), error instanceof JSException ? String(error.stack) : "");
    hasTrapped = true;
  }
  isInStint = false;
  const { effects, ending } = outbox;
  const cpuMs = threadCpuMs() - startedAt;
  return { type: "stint", effects, ending, wakeIn, cpuMs, memoryBytes: machine.memoryBytes };
}

/** Done after the reply is sent, so that the next call finds a blank machine waiting. */
async function drop(): Promise<void> {
  if (current === undefined || (!hasTrapped && current.rewind())) return;
  current = await Machine.open(code, current.memoryLimit, host);
  hasTrapped = false;
}

async function obey(order: Order): Promise<void> {
  if (order.type === "drop") await drop();
  else if (order.type !== "park") post({ ...(await runStint(order)), threadCpuMs: threadCpuMs() });
  else if (current) {
    const image = current.save();
    post({ type: "parked", image, threadCpuMs: threadCpuMs() }, [image.blocks.buffer]);
  }
}

let queue = Promise.resolve();
parentPort?.on("message", (order: Order) => {
  queue = queue.then(() => obey(order));
});
post({ type: "ready", threadCpuMs: threadCpuMs() });
