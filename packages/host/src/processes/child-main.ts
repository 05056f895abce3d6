import { flushCompileCache } from "node:module";
import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import type { Report } from "./child.ts";
import type { Program } from "../shipped.ts";
import { PULSE } from "./pulse.ts";

export interface ChildContext {
  /** Reports an error that the process cannot get over, and exits. */
  fail: (error: unknown) => void;
  /** Stops as on SIGTERM. */
  stop: () => void;
  /** Names what a stop must wait for. Until then it is immediate: all storage survives a crash. */
  onStop: (windDown: () => Promise<unknown>) => void;
}

/** How long an orphan may take to stop. Its successor waits for its lock meanwhile. */
export const ORPHAN_GRACE_MS = 2 * SECOND;

function report(message: Report | typeof PULSE, then: () => void = () => {}): void {
  if (process.connected) process.send?.(message, then);
  else then();
}

/**
 * The child's side of `spawnChild`: what `start` gives is the parent's answer. The process ends
 * with its parent, unless it is ready and `outlives` says of the order that it should not.
 */
export function runChild<Order>(
  program: Program,
  start: (order: Order, context: ChildContext) => Promise<unknown>,
  outlives: (order: Order) => boolean = () => false,
): void {
  process.title = `skapi-${program}`;
  process.umask(0o077);
  let windDown = async (): Promise<unknown> => undefined;
  let stopping = false;
  let independent = false;

  function fail(error: unknown): void {
    if (independent || !(error instanceof SkapiError)) console.error(error);
    report({ failed: errorInfo(error) }, () => process.exit(1));
  }

  function stop(): void {
    if (stopping) return;
    stopping = true;
    windDown().then(() => process.exit(0), fail);
  }

  function orphaned(): void {
    if (independent) return;
    setTimeout(() => process.kill(process.pid, "SIGKILL"), ORPHAN_GRACE_MS);
    stop();
  }

  // The pipes break when the parent dies.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  process.on("uncaughtException", fail).on("SIGTERM", stop).on("disconnect", orphaned);
  process.on("message", (message) => {
    if (message === PULSE) return report(PULSE);
    const order = message as Order;
    start(order, { fail, stop, onStop: (given) => void (windDown = given) }).then((answer) => {
      independent = outlives(order);
      report({ ready: answer ?? null }, () => flushCompileCache());
    }, fail);
  });
  if (!process.connected) orphaned();
}
