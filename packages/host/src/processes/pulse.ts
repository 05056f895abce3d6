import { SECOND } from "@skapi/protocol/units";

/** A parent sends it, and the child's event loop sends it back. */
export const PULSE = "pulse";
export const STUCK_SECONDS = 60;
const BEAT_SECONDS = 2;

interface Patient {
  ask(): void;
  resume(): void;
  onStuck(): void;
}

/**
 * Continues a process that a signal has stopped, which loses nothing, and reports one that stays
 * silent. Beats are counted, so that the time that the machine slept is not.
 */
export function takePulse(patient: Patient): { onAnswer: () => void; stop: () => void } {
  let missed = 0;
  const timer = setInterval(() => {
    if (missed > 0) patient.resume();
    else patient.ask();
    if (missed++ * BEAT_SECONDS >= STUCK_SECONDS) patient.onStuck();
  }, BEAT_SECONDS * SECOND).unref();
  return { onAnswer: () => void (missed = 0), stop: () => clearInterval(timer) };
}
