import { createContext, type Handler, type Operation } from "@skapi/skill/context";
import {
  type Clock,
  installAbort,
  installConsole,
  installRandom,
  installTimers,
} from "./globals.ts";

export type Send = (
  kind: "effect" | "output" | "error" | "log" | "progress",
  text: string,
  stack?: string,
) => void;

/** The handler's side of the sandbox, as the worker calls it. */
export interface SandboxGuest extends Clock {
  start(module: Promise<{ default: Handler & { default?: Handler } }>, input: string): void;
  answer(json: string): void;
}

/** Runs inside the sandbox, where the handler can tamper with it: nothing here is a defence. */
function createGuest(send: Send, clock: Clock, contextOver: typeof createContext): SandboxGuest {
  const pending = new Map<number, PromiseWithResolvers<unknown>>();
  let lastId = 0;

  async function request(operation: Operation, args: unknown[]): Promise<unknown> {
    const { stack } = new Error();
    const reply = Promise.withResolvers<unknown>();
    send("effect", JSON.stringify([++lastId, operation, args]));
    pending.set(lastId, reply);
    return reply.promise.catch((failure: object) => {
      throw Object.assign(new Error(), failure, { stack });
    });
  }

  const describe = (error: unknown): string =>
    error instanceof Error || typeof error === "string" ? String(error) : JSON.stringify(error);
  const progress = (fraction: number): void => send("progress", String(fraction));
  const ctx = contextOver(request, progress, new AbortController().signal);
  return {
    ...clock,
    start(module, input) {
      module
        .then(({ default: exported }) => {
          const handler = exported?.default ?? exported;
          if (typeof handler === "function") return handler(JSON.parse(input), ctx);
          throw new TypeError("The default export must be a function: (input, ctx) => output");
        })
        .then((output) => send("output", JSON.stringify(output) ?? "null"))
        .catch((error: Error | undefined) => send("error", describe(error), String(error?.stack)))
        .catch(() => send("error", "The handler threw something that is not an error."));
    },
    answer(json) {
      const [id, failure, value] = JSON.parse(json) as [number, object | null, unknown];
      if (failure) pending.get(id)?.reject(failure);
      else pending.get(id)?.resolve(value ?? undefined);
      pending.delete(id);
    },
  };
}

/** A function expression that takes `Send`, sets the globals up and gives the `Guest`. */
export const GUEST_SOURCE = `(send) => {
  "use strict";
  globalThis.self = globalThis;
  (${installAbort.toString()})();
  (${installRandom.toString()})();
  (${installConsole.toString()})((text) => send("log", text));
  const clock = (${installTimers.toString()})();
  return (${createGuest.toString()})(send, clock, ${createContext.toString()});
}`;
