import type { ChildProcess } from "node:child_process";
import { SECOND } from "@skapi/protocol/units";

/** A parent sends it, and the child's event loop sends it back. */
export const PULSE = "pulse";
export const STUCK_SECONDS = 60;
const BEAT_SECONDS = 2;

/**
 * Continues a child that a signal has stopped, which loses nothing, and reports one that stays
 * silent. Beats are counted, so that the time that the machine slept is not.
 */
export function takePulse(child: ChildProcess, onStuck: () => void): void {
  let missed = 0;
  const timer = setInterval(() => {
    if (missed > 0) child.kill("SIGCONT");
    else if (child.connected) child.send(PULSE, () => {});
    if (missed++ * BEAT_SECONDS >= STUCK_SECONDS) onStuck();
  }, BEAT_SECONDS * SECOND).unref();
  child.on("message", () => (missed = 0)).once("exit", () => clearInterval(timer));
}
