import { fingerprint, weightOf } from "./corpus.ts";
import { ESCAPES, TAGS } from "./decodings.ts";
import type { Guarded } from "./guarded.ts";
import { IDEOGRAPH } from "./letters.ts";
import { NUMBERED, WORDS_REVERSED } from "./readings.ts";
import { describeRun, LONG_RUN_WORDS, partOf, printsOf, type Run } from "./runs.ts";
import type { Suspect } from "./scan.ts";

/** A part of a run that counts against an allowance. */
export interface MeteredPiece<Skill extends Guarded = Guarded> extends Run {
  suspect: Suspect<Skill>;
  prints: ReadonlySet<number>;
  /** The whole run, by which it is found again in the reply. */
  run: Run;
  /** If it is only the words of a piece that are new to the peer, that piece. */
  origin?: MeteredPiece<Skill>;
}

/** Readings that an honest answer may need: it numbers a list, or is HTML. */
export const INNOCENT = ["", NUMBERED, ESCAPES, TAGS];
/** So many words may stand beside an echo by chance. Withholding them would confirm the echo. */
const CHANCE_WORDS = 2;
const WORD_BREAK = new RegExp(String.raw`\s+|(?=${IDEOGRAPH})`, "u");
const NAMED_PIECES = 3;

/** The cells of a table may be in reverse order by chance, but not fifteen words. */
export function isDisguised({ disguise, suspect, from, to }: MeteredPiece): boolean {
  if (disguise !== WORDS_REVERSED) return !INNOCENT.includes(disguise);
  const { sourceOf, offsets } = suspect.corpus;
  // As the reading counts words: what has no space in it is read the same way forwards.
  const text = sourceOf[from]!.text.slice(offsets[from], offsets[to]);
  return text.trim().split(WORD_BREAK, LONG_RUN_WORDS).length === LONG_RUN_WORDS;
}

export function printsOfAll(pieces: readonly MeteredPiece[]): Set<number> {
  return new Set(pieces.flatMap(({ prints }) => [...prints]));
}

/** What is left of a run without the words that are free. */
export function piecesOf<Skill extends Guarded>(
  suspect: Suspect<Skill>,
  run: Run,
  isFree: (print: number) => boolean,
): MeteredPiece<Skill>[] {
  const { corpus } = suspect;
  const pieces: MeteredPiece<Skill>[] = [];
  for (let from = run.from, to = from; to <= run.to; to++) {
    const goesOn =
      to < run.to &&
      (weightOf(corpus, to, to + 1) === 0 ||
        run.absent.has(to) ||
        !isFree(fingerprint(corpus, to)));
    if (goesOn) continue;
    const part = partOf(corpus, run, from, to);
    if (Math.min(part.words, to - from) > CHANCE_WORDS)
      pieces.push({ ...part, suspect, run, prints: new Set(printsOf(corpus, part)) });
    from = to + 1;
  }
  return pieces;
}

/** Its words with these fingerprints, of which it has at least one. */
export function newPartOf<Skill extends Guarded>(
  piece: MeteredPiece<Skill>,
  prints: ReadonlySet<number>,
): MeteredPiece<Skill> {
  const { corpus } = piece.suspect;
  const words = Array.from({ length: piece.to - piece.from }, (_, at) => piece.from + at);
  const fresh = words.filter(
    (word) => !piece.absent.has(word) && prints.has(fingerprint(corpus, word)),
  );
  const absent = new Set(words).difference(new Set(fresh));
  const part = partOf(corpus, { ...piece, absent }, fresh[0]!, fresh.at(-1)! + 1);
  return { ...piece, ...part, prints, origin: piece };
}

/** The longest first, without those that the ones before already have. */
export function distinctPieces<Some extends MeteredPiece>(pieces: readonly Some[]): Some[] {
  const named = new Set<number>();
  return pieces
    .toSorted((a, b) => b.words - a.words)
    .filter(({ prints }) => {
      const isNew = !prints.isSubsetOf(named);
      for (const print of prints) named.add(print);
      return isNew;
    });
}

/** For the owner: it quotes the private text. */
export function describePieces(pieces: readonly MeteredPiece[]): string {
  const distinct = distinctPieces(pieces);
  const named = distinct.slice(0, NAMED_PIECES);
  const more = distinct.length - named.length;
  const texts = named.map((piece) => describeRun(piece.suspect.corpus, piece));
  return texts.join(", ") + (more > 0 ? `, and ${more} more` : "");
}

/** A text that repeats itself, such as a table, may also match when it is read in another way. */
export function withoutRereadings<Some extends MeteredPiece>(pieces: Some[]): Some[] {
  if (!pieces.some(isDisguised)) return pieces;
  const plain = pieces.filter(({ disguise, hasGaps }) => !hasGaps && INNOCENT.includes(disguise));
  const open = printsOfAll(plain);
  return pieces.filter(
    (piece) => !isDisguised(piece) || piece.prints.difference(open).size > CHANCE_WORDS,
  );
}
