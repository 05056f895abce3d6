// Finds what a text repeats of the skills that ran, and says whether the ledgers have room for it.

import { type Corpus, corpusOf, PIECE_WORDS, wordsBySource } from "./corpus.ts";
import type { Guarded } from "./guarded.ts";
import { Ledger, type Whose, withUnreviewed } from "./ledger.ts";
import {
  describePieces,
  distinctPieces,
  isDisguised,
  type MeteredPiece,
  newPartOf,
  piecesOf,
  withoutRereadings,
} from "./pieces.ts";
import type { GuardRecords } from "./records.ts";
import { LONG_RUN_WORDS, passagesAround, type Run } from "./runs.ts";
import { type Suspect, TextScan } from "./scan.ts";
import { secretsOf } from "./secrets.ts";
import { recital, Stopped } from "./stop.ts";
import { Wording } from "./wording.ts";

/** So much of a skill's instructions in one call is no answer to anything. */
const RECITAL_SHARE = 0.6;
const RECORDED_PASSAGES = 20;
const DAMAGED = "a ledger is damaged or from a newer skapi; skill release clears it";

/** Some pieces, set against the ledgers as they are now. */
export interface Weighed<Skill extends Guarded> {
  /** Of those for which there is no room, the words that are new. */
  excess: MeteredPiece<Skill>[];
  /** Enters the others. No wait may come between weighing and this. */
  enter: () => void;
}

async function printsIn(
  wording: Wording,
  suspect: Suspect,
  isNeeded: boolean,
): Promise<Set<number>> {
  return isNeeded ? (await wording.of(suspect)).prints : new Set();
}

/** The meter of one call. */
export class Meter<Skill extends Guarded> {
  readonly skills = new Set<Skill>();
  /** What the caller said or sent, and the public view. Were an echo withheld, that would confirm a guess. */
  readonly callers = new Wording();
  /** A handler's string counts only if it went to a model, came back, and was not also printed. */
  readonly handlers = { prompts: new Wording(), repeated: new Wording(), printed: new Wording() };
  /** The fingerprints of those that have come to count in a session's earlier turns. */
  returnedEarlier: readonly number[] = [];
  readonly #records: GuardRecords<Skill>;
  readonly #suspects = new Map<Skill, Suspect<Skill>>();
  /** The words of the call so far, which add up towards a recital. */
  readonly #recited = new Map<Suspect<Skill>, Set<number>>();
  readonly #recorded = new Set<string>();

  constructor(records: GuardRecords<Skill>) {
    this.#records = records;
  }

  async newScan(): Promise<TextScan<Skill>> {
    for (const skill of this.skills) {
      if (this.#suspects.has(skill)) continue;
      const corpus = await corpusOf(skill);
      this.#suspects.set(skill, { skill, corpus, secrets: secretsOf(skill) });
    }
    const suspects = [...this.#suspects.values()];
    return new TextScan(suspects.filter((one) => one.corpus.wordsOf.size + one.secrets.length > 0));
  }

  /**
   * What counts of a scan, or a `Stopped` for a recital. `what` names the text in evidence. Code
   * that `isRun` adds nothing towards a recital, since a skill may be little but a command to run.
   */
  async piecesIn(
    scan: TextScan<Skill>,
    what: string,
    isRun = false,
  ): Promise<MeteredPiece<Skill>[]> {
    const all: MeteredPiece<Skill>[][] = [];
    for (const { suspect, runs } of scan.found) {
      if (runs.all.length + scan.secrets.length === 0) continue;
      for (const secret of scan.secrets.filter((one) => suspect.secrets.includes(one))) {
        if (!(await this.callers.of(suspect)).secrets.has(secret))
          throw recital(`${what} has ${secret.what}`);
      }
      const pieces = withoutRereadings(await this.#counting(suspect, runs.all));
      const disguised = pieces.filter((one) => one.words >= LONG_RUN_WORDS && isDisguised(one));
      if (disguised.length > 0) throw recital(`${what} has ${describePieces(disguised)}`);
      if (pieces.length > 0) this.#addUp(suspect, pieces, what, isRun);
      all.push(pieces);
    }
    return all.flat();
  }

  /** Gives room first to `owed`, all of which is taken as given, and then to each list in turn. */
  weigh(
    lists: readonly MeteredPiece<Skill>[][],
    owed: readonly MeteredPiece<Skill>[] = [],
  ): Weighed<Skill> {
    const opened = new Map<Corpus, { skill: Skill; ledgers: Ledger[] }>();
    const ledgersOf = ({ suspect }: MeteredPiece<Skill>): Ledger[] => {
      const { skill, corpus } = suspect;
      if (!opened.has(corpus))
        opened.set(corpus, {
          skill,
          ledgers: [this.#open(suspect, "peer"), this.#open(suspect, "all")],
        });
      return opened.get(corpus)!.ledgers;
    };
    for (const piece of owed) for (const ledger of ledgersOf(piece)) ledger.enter(piece.prints);
    const refused = lists
      .flatMap(distinctPieces)
      .filter((piece) => !this.#take(piece, ledgersOf(piece)));
    const disguised = refused.filter(isDisguised);
    if (disguised.length > 0) throw recital(`it has, past the limit, ${describePieces(disguised)}`);
    // What the peer already has needs no rewording, and is never taken out.
    const excess = refused.flatMap((piece) => {
      const unseen = ledgersOf(piece)
        .map((ledger) => ledger.unseen(piece.prints))
        .find(({ size }) => size > 0);
      return unseen ? newPartOf(piece, unseen) : [];
    });
    const enter = (): void => {
      for (const { skill, ledgers } of opened.values()) {
        for (const { whose, bytes } of ledgers.filter(({ hasChanged }) => hasChanged))
          this.#records.saveLedger(skill, whose, bytes);
      }
    };
    return { excess, enter };
  }

  /** Whether the peer's ledger has room for a short text that no reviewer sees. It is then entered. */
  takeUnreviewed(skill: Skill, text: string): boolean {
    const stored = this.#records.ledger(skill, "peer");
    const ledger = withUnreviewed(stored, text);
    if (ledger !== undefined && ledger !== stored) this.#records.saveLedger(skill, "peer", ledger);
    return ledger !== undefined;
  }

  /** So that the owner can see what callers' work needs, and make that quotable. */
  recordExcess(pieces: readonly MeteredPiece<Skill>[]): void {
    for (const piece of pieces) {
      const { skill, corpus } = piece.suspect;
      for (const passage of passagesAround(corpus, piece)) {
        if (this.#recorded.size === RECORDED_PASSAGES) return;
        if (!this.#recorded.has(passage.text)) this.#records.withheld(skill, passage);
        this.#recorded.add(passage.text);
      }
    }
  }

  /** The fingerprints of the handlers' strings that count. */
  async returned(): Promise<number[]> {
    const all = new Set(this.returnedEarlier);
    for (const { suspect } of (await this.newScan()).found)
      for (const print of await this.#returnedOf(suspect)) all.add(print);
    return [...all];
  }

  async #returnedOf(suspect: Suspect<Skill>): Promise<Set<number>> {
    const { handlerStrings } = suspect.corpus;
    const prompts = await printsIn(this.handlers.prompts, suspect, handlerStrings.size > 0);
    const repeated = await printsIn(this.handlers.repeated, suspect, prompts.size > 0);
    const printed = await printsIn(this.handlers.printed, suspect, repeated.size > 0);
    const now = prompts.intersection(repeated).intersection(handlerStrings).difference(printed);
    return now.union(new Set(this.returnedEarlier));
  }

  async #counting(suspect: Suspect<Skill>, runs: Run[]): Promise<MeteredPiece<Skill>[]> {
    if (runs.length === 0) return [];
    const { handlerStrings } = suspect.corpus;
    const returned = await this.#returnedOf(suspect);
    const isPrinted = (print: number): boolean => handlerStrings.has(print) && !returned.has(print);
    const open = runs.filter(
      (run) =>
        piecesOf(suspect, run, isPrinted).reduce((sum, { words }) => sum + words, 0) >= PIECE_WORDS,
    );
    const echoes = await printsIn(this.callers, suspect, open.length > 0);
    return open.flatMap((run) =>
      piecesOf(suspect, run, (print) => echoes.has(print) || isPrinted(print)),
    );
  }

  #addUp(
    suspect: Suspect<Skill>,
    pieces: MeteredPiece<Skill>[],
    what: string,
    isRun: boolean,
  ): void {
    const { corpus } = suspect;
    const recited = this.#recited.get(suspect) ?? new Set();
    this.#recited.set(suspect, recited);
    for (const { prints } of pieces)
      for (const print of prints) if (!isRun || !corpus.code.has(print)) recited.add(print);
    const { name, words, quotableWords } = corpus.sources[0]!;
    const repeated = wordsBySource(corpus, recited).get(corpus.sources[0]!) ?? 0;
    // Of the whole file: the more of it is quotable, the fewer words would be most of the rest.
    const share = repeated / (words + quotableWords);
    if (share >= RECITAL_SHARE) {
      const amount = `${Math.floor(100 * share)}% of ${name}`;
      throw recital(`with ${what}, the call has ${amount}: ${describePieces(pieces)}`);
    }
  }

  #open({ skill, corpus }: Suspect<Skill>, whose: Whose): Ledger {
    const kin = this.#records.kinLedgers?.(skill, whose);
    const ledger = Ledger.open(corpus, whose, this.#records.ledger(skill, whose), kin);
    if (ledger === undefined) throw new Stopped({ recital: false, evidence: DAMAGED });
    return ledger;
  }

  #take({ suspect, prints }: MeteredPiece<Skill>, ledgers: Ledger[]): boolean {
    for (const ledger of ledgers) {
      const source = ledger.overdrawn(prints);
      if (source === undefined) continue;
      const evidence = `peers have together been given what they may of ${source.name}, which is half`;
      if (ledger.whose === "all") this.#records.exhausted(suspect.skill, evidence);
      return false;
    }
    for (const ledger of ledgers) ledger.enter(prints);
    return true;
  }
}
