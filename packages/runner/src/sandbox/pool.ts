import { addAbortListener } from "node:events";
import { availableParallelism } from "node:os";
import { SECOND } from "@skapi/protocol/units";
import { Engine } from "./engine.ts";

/** Engines are added past this number only when all are hogged. */
const USUAL_ENGINES = Math.min(4, availableParallelism());
const MAX_ENGINES = 48;
/** So that one skill's endless loops leave engines for the others. */
const MAX_ENGINES_A_SKILL = 16;
/** A call hogs an engine once it has had it for either of these. */
const HOG_MS = { cpu: 200, wall: 2 * SECOND };
const REVIEW_EVERY_MS = 50;
const IDLE_MS = 30 * SECOND;
/** Moving a call to another engine costs about this much, so a shorter wait is sat out. */
const PARK_AFTER_MS = 5;

interface Waiter extends PromiseWithResolvers<Engine> {
  skill: string;
}

const idle = new Map<Engine, NodeJS.Timeout>();
const busy = new Map<Engine, { skill: string; since: number; cpuMs: number }>();
const waiters = new Set<Waiter>();
/** Calls that hold an engine while they only wait, each as the way to ask for it. */
const lenders = new Set<() => void>();
let isStarting = false;
let reviewTimer: NodeJS.Timeout | undefined;

/** The earliest of those whose skill holds the fewest engines. */
function nextWaiter(): Waiter | undefined {
  const held = Map.groupBy(busy.values(), ({ skill }) => skill);
  let [next, fewest]: [Waiter | undefined, number] = [undefined, MAX_ENGINES_A_SKILL];
  for (const waiter of waiters) {
    const count = held.get(waiter.skill)?.length ?? 0;
    if (count < fewest) [next, fewest] = [waiter, count];
  }
  return next;
}

function rest(engine: Engine): void {
  const retire = (): void => {
    if (idle.size === 1) return;
    idle.delete(engine);
    engine.end();
  };
  idle.set(engine, setTimeout(retire, IDLE_MS).unref());
}

function areAllHogged(): boolean {
  return busy
    .entries()
    .every(
      ([engine, { since, cpuMs }]) =>
        engine.cpuMs - cpuMs > HOG_MS.cpu || performance.now() - since > HOG_MS.wall,
    );
}

function grow(): void {
  if (isStarting || busy.size >= MAX_ENGINES || nextWaiter() === undefined) return;
  if (busy.size >= USUAL_ENGINES && !areAllHogged()) return;
  isStarting = true;
  void Engine.start()
    .then(rest, (error: unknown) => {
      for (const waiter of waiters) waiter.reject(error);
      waiters.clear();
    })
    .finally(() => {
      isStarting = false;
      dispatch();
    });
}

function dispatch(): void {
  for (const [engine, timer] of [...idle].toReversed()) {
    const waiter = nextWaiter();
    if (waiter === undefined) break;
    clearTimeout(timer);
    idle.delete(engine);
    if (!engine.isAlive) continue;
    waiters.delete(waiter);
    busy.set(engine, { skill: waiter.skill, since: performance.now(), cpuMs: engine.cpuMs });
    waiter.resolve(engine);
  }
  if (waiters.size === 0) {
    clearInterval(reviewTimer);
    reviewTimer = undefined;
    return;
  }
  for (const lend of lenders.values().take(waiters.size)) lend();
  grow();
  reviewTimer ??= setInterval(grow, REVIEW_EVERY_MS);
}

export async function acquire(skill: string, signal: AbortSignal): Promise<Engine> {
  signal.throwIfAborted();
  const waiter = { skill, ...Promise.withResolvers<Engine>() };
  using _listener = addAbortListener(signal, () => {
    waiters.delete(waiter);
    waiter.reject(signal.reason);
    dispatch();
  });
  waiters.add(waiter);
  dispatch();
  return await waiter.promise;
}

export function giveBack(engine: Engine): void {
  busy.delete(engine);
  if (engine.isAlive) {
    engine.drop();
    rest(engine);
  }
  dispatch();
}

/** Whether another call wants an engine before this one's wait is over. */
export async function isWantedBefore(woken: Promise<void>): Promise<boolean> {
  const wanted = Promise.withResolvers<boolean>();
  const lend = (): void => {
    lenders.delete(lend);
    wanted.resolve(true);
  };
  using _timer = setTimeout(() => (waiters.size > 0 ? lend() : lenders.add(lend)), PARK_AFTER_MS);
  try {
    return await Promise.race([wanted.promise, woken.then(() => false)]);
  } finally {
    lenders.delete(lend);
  }
}
