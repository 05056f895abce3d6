import type { Guarded } from "./guarded.ts";
import { describePieces, type MeteredPiece, printsOfAll } from "./pieces.ts";
import { type Passage, passagesAround } from "./runs.ts";

/** Why a result must wait for its owner. It is for the owner alone: it quotes the private text. */
export interface Hold<Skill> {
  reason: string;
  /** What a release would give away, of each skill that ran. None of it is in a ledger yet. */
  given: { skill: Skill; prints: number[]; passages: Passage[] }[];
}

/** `places` have all the pieces of a result, and `excess` those of them that are past the limit. */
export function holdOf<Skill extends Guarded>(
  doubt: string | undefined,
  excess: readonly MeteredPiece<Skill>[],
  places: readonly (readonly [what: string, pieces: readonly MeteredPiece<Skill>[]])[],
): Hold<Skill> {
  const past = (pieces: readonly MeteredPiece<Skill>[]): MeteredPiece<Skill>[] => {
    const here = new Set(pieces);
    return excess.filter(({ origin }) => here.has(origin!));
  };
  const reasons = places
    .map(([what, pieces]) => [what, past(pieces)] as const)
    .filter(([, pieces]) => pieces.length > 0)
    .map(([what, pieces]) => `${what} has, past the limit, ${describePieces(pieces)}`);
  const bySkill = Map.groupBy(
    new Set(places.flatMap(([, pieces]) => pieces)),
    (one) => one.suspect,
  );
  const given = Array.from(bySkill, ([{ skill, corpus }, pieces]) => {
    const passages = past(pieces).flatMap((piece) => passagesAround(corpus, piece));
    return {
      skill,
      prints: [...printsOfAll(pieces)],
      passages: [...new Map(passages.map((passage) => [passage.text, passage])).values()],
    };
  });
  return { reason: [doubt, reasons[0]].filter(Boolean).join("; "), given };
}
