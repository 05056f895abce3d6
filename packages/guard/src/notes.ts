import type { Outlet } from "./objections.ts";
import type { MeteredPiece } from "./pieces.ts";
import { textOfRun } from "./runs.ts";
import type { ShownPart } from "./shown.ts";
import type { ModelsWriting } from "./submission.ts";

/**
 * One thing that a call's guard has learnt, as JSON. Replayed in order they give another guard the
 * same knowledge. They hold text and no positions, so an edit to what is quotable cannot shift them.
 */
export type GuardNote =
  /** `guarded` names those of its values that were measured. */
  | { type: "written"; written: ModelsWriting; outlet: Outlet | null; guarded: string[] }
  | { type: "refused"; key: string }
  /** By a script, from the skill into the workspace. */
  | { type: "taken"; passages: string[]; obstacle: string | null }
  | { type: "prompt" | "answer"; text: string }
  | ({ type: "shown" } & ShownPart)
  /** The first `count` writings that were waiting for a review have had it. */
  | { type: "reviewed"; count: number; doubt: string | null }
  /** A result has passed, or waits for the owner: nothing goes on from it until it has left. */
  | { type: "delivered" };

/** What a later turn's guard must know, since a handler's state may hold a model's words. */
export interface GuardMemory {
  /** By name. The called one is first. */
  skills: string[];
  shown: ShownPart[];
  /** The fingerprints of the handlers' strings that came back from a model, and so count. */
  returned: number[];
}

export function passagesOf(pieces: readonly MeteredPiece[]): string[] {
  return [...new Set(pieces.map(({ suspect, run }) => textOfRun(suspect.corpus, run)))];
}

/** Whether it tells of something that may now lie in a folder, in any form. */
function leavesTrace(note: GuardNote): boolean {
  if (note.type === "written") return note.outlet === "file" || note.outlet === "program";
  if (note.type === "taken") return note.passages.length > 0 || note.obstacle !== null;
  return note.type === "shown";
}

/** A guard's notes. It keeps none until they are first taken. */
export class GuardNotebook {
  /** As JSON: those since the last delivery that a later guard needs, if a folder outlasts this one. */
  readonly traces = new Set<string>();
  #untaken: GuardNote[] | undefined;

  push(note: GuardNote): void {
    if (this.#untaken?.push(note) && leavesTrace(note)) this.traces.add(JSON.stringify(note));
  }

  take(): GuardNote[] {
    const notes = this.#untaken ?? [];
    this.#untaken = [];
    return notes;
  }
}
