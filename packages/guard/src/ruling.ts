// Whether a result leaves as it is, leaves less some phrases, or is held.

import type { JsonObject } from "@skapi/protocol/json";
import type { ChangedFile } from "./files/file-text.ts";
import { type MeasuredFiles, nameFilesWith } from "./files/measure.ts";
import type { Guarded } from "./guarded.ts";
import { type Hold, holdOf } from "./hold.ts";
import type { Meter } from "./meter.ts";
import { describePieces, type MeteredPiece } from "./pieces.ts";
import { type LeavingReply, piecesOfReply, withheldFrom } from "./reply.ts";
import { LONG_RUN_WORDS } from "./runs.ts";

export interface Ruling<Skill> {
  readonly output: JsonObject;
  /** Whether a phrase of the output was withheld. A file is never changed. */
  readonly withheld: boolean;
  /** If it is set, the output is whole, and leaves with its files only when the owner releases it. */
  readonly hold: Hold<Skill> | undefined;
}

interface MeasuredResult<Skill extends Guarded> {
  whole: LeavingReply;
  /** The pieces of the reply. */
  all: MeteredPiece<Skill>[];
  changes: readonly ChangedFile[];
  files: MeasuredFiles<Skill>;
  /** What went into the workspace, and may be in the files in a form that the meter misses. */
  unseen: MeteredPiece<Skill>[];
  /** Why it is held, whatever the meter says. */
  doubt: string | undefined;
}

/** Taking a phrase out may join two others, or bare one in another reading. */
const MAX_ROUNDS = 4;

/** What leaves enters the ledgers. `remark` is for the owner's log. */
export async function ruleOn<Skill extends Guarded>(
  meter: Meter<Skill>,
  { whole, all, changes, files, unseen, doubt }: MeasuredResult<Skill>,
): Promise<Ruling<Skill> & { remark?: string }> {
  const fixed = [...files.pieces, ...unseen];
  let [reply, pieces] = [whole, all];
  let first: MeteredPiece<Skill>[] | undefined;
  for (let round = 0; ; round++) {
    const { excess, enter } = meter.weigh([fixed, pieces]);
    first ??= excess;
    meter.recordExcess(excess);
    if (excess.length === 0 && doubt === undefined) {
      enter();
      const remark = round > 0 && { remark: `withheld ${describePieces(first)}` };
      return { output: reply.output, withheld: round > 0, hold: undefined, ...remark };
    }
    const own = new Set(pieces);
    const arePhrases = excess.every(
      (piece) => own.has(piece.origin!) && piece.words < LONG_RUN_WORDS,
    );
    const mayWithhold = arePhrases && doubt === undefined && round < MAX_ROUNDS;
    const output = mayWithhold ? await withheldFrom(reply, excess) : undefined;
    if (output === undefined) {
      const places = [
        ["the reply", all],
        [await nameFilesWith(meter, changes, first), files.pieces],
        ["what went into the workspace", unseen],
      ] as const;
      return { output: whole.output, withheld: false, hold: holdOf(doubt, first, places) };
    }
    reply = { ...reply, output };
    pieces = await piecesOfReply(meter, reply);
  }
}
