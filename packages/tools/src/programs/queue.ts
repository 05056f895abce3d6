import type { Limits } from "@skapi/host/home/config-schema";
import pLimit, { type LimitFunction } from "p-limit";
import type { Frame } from "../call.ts";

interface Queues {
  all: LimitFunction;
  bySkill: Map<string, LimitFunction>;
}

const queuesOf = new WeakMap<Limits, Queues>();

/**
 * Runs once there is room, which bounds the memory of all programs together. One skill gets half of
 * it at most, so that its runaway calls hold up no other skill's.
 */
export function whenThereIsRoom<Value>(
  { call, skill }: Frame,
  work: () => Promise<Value>,
): Promise<Value> {
  const { signal } = call;
  const { limits } = call.binding.config;
  const queues = queuesOf.get(limits) ?? { all: pLimit(limits.commands), bySkill: new Map() };
  const own: LimitFunction =
    queues.bySkill.get(skill.view.name) ?? pLimit(Math.ceil(limits.commands / 2));
  queuesOf.set(limits, queues);
  queues.bySkill.set(skill.view.name, own);
  signal.throwIfAborted();

  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason);
    signal.addEventListener("abort", leave);
    const start = (): Promise<Value> => {
      signal.removeEventListener("abort", leave);
      signal.throwIfAborted();
      return work();
    };
    own(() => queues.all(start)).then(resolve, reject);
  });
}
