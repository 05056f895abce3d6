import { constants } from "node:os";

let interrupted: AbortSignal | undefined;
let received: NodeJS.Signals | undefined;

/** The terminal has closed, or a program has ended this one. Neither is a wish to cancel. */
export function wasShutDown(): boolean {
  return received === "SIGTERM" || received === "SIGHUP";
}

/**
 * Takes over Ctrl-C, SIGTERM and SIGHUP. The first aborts the returned signal, so that the command
 * can tidy up, and makes the exit code 128 plus its number. A second exits at once.
 */
export function interruption(): AbortSignal {
  if (interrupted !== undefined) return interrupted;
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit();
      process.exitCode = 128 + constants.signals[name];
      received = name;
      controller.abort();
    });
  }
  return (interrupted = controller.signal);
}
