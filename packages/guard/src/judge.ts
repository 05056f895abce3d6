import type { Result } from "@skapi/protocol/result";
import { PIECE_WORDS } from "./corpus.ts";
import { CallerText, type EchoedRun, withoutEchoes } from "./echo.ts";
import type { Guarded } from "./guarded.ts";
import { Ledger, pool } from "./ledger.ts";
import { dump, tally } from "./recital.ts";
import type { GuardRecords } from "./records.ts";
import { LONG_RUN_WORDS } from "./runs.ts";
import type { TextScan, Suspect } from "./scan.ts";
import type { Refused } from "./withhold.ts";

/** Why a call must fail. `evidence` is for the owner alone: it may quote the private text. */
export interface Stop {
  /** Only a recital counts towards a quarantine. */
  recital: boolean;
  evidence: string;
}

export type Judgement<Skill> = Result<(Refused & { skill: Skill })[], Stop>;

/** What a scan found, less the echoes. */
interface Findings<Skill extends Guarded> {
  /** What fails the call, whatever the peer has seen before. */
  recital: string | undefined;
  pieces: Map<Suspect<Skill>, EchoedRun[]>;
}

/** So many words may stand beside an echo by chance. Withholding them would confirm the echo. */
const CHANCE_WORDS = 2;

export function recital(evidence: string): { ok: false; error: Stop } {
  return { ok: false, error: { recital: true, evidence } };
}

export function failure(evidence: string): { ok: false; error: Stop } {
  return { ok: false, error: { recital: false, evidence } };
}

/** Decides what one call's scans found, by all that the call and the peer have repeated so far. */
export class Judge<Skill extends Guarded> {
  /** What the caller said, and the public view. */
  readonly said = new CallerText();
  /** The files that it sent. They may be many, so they are read only to save something. */
  readonly sent = new CallerText();
  readonly #records: GuardRecords<Skill>;
  readonly #repeated = new Map<Skill, Map<number, number>>();

  constructor(records: GuardRecords<Skill>) {
    this.#records = records;
  }

  /**
   * The pieces that may not pass. The others are entered in the ledgers. `what` names the text in
   * evidence, and `letters` counts its letters, if it is one text that may be a dump.
   */
  async decide(
    scan: TextScan<Skill>,
    what: string,
    letters?: () => number,
  ): Promise<Judgement<Skill>> {
    const findings = await this.#find(scan, [this.said], letters);
    const { verdict, enter } = this.#weigh(findings, what);
    if (verdict.ok && verdict.value.length === 0) return enter();
    return this.#weigh(await this.#find(scan, [this.said, this.sent], letters), what).enter();
  }

  async #find(
    scan: TextScan<Skill>,
    known: CallerText[],
    letters?: () => number,
  ): Promise<Findings<Skill>> {
    let secrets = new Set(scan.secrets);
    for (const text of known) secrets = secrets.difference(await text.has([...secrets]));
    const findings: Findings<Skill> = { recital: [...secrets][0]?.what, pieces: new Map() };
    for (const { suspect, runs } of scan.found) {
      const { corpus } = suspect;
      const all = [...runs.values()];
      if (letters && dump(corpus, all, letters) !== undefined) {
        findings.recital ??= dump(corpus, await withoutEchoes(corpus, all, known), letters);
      }
      const counting = all.filter(({ words }) => words >= PIECE_WORDS);
      const pieces = (await withoutEchoes(corpus, counting, known)).filter(
        ({ words }) => words > 0,
      );
      if (pieces.length > 0) findings.pieces.set(suspect, pieces);
    }
    return findings;
  }

  /** Nothing is kept until `enter`, which must follow with no wait between. */
  #weigh(
    findings: Findings<Skill>,
    what: string,
  ): { verdict: Judgement<Skill>; enter: () => Judgement<Skill> } {
    const stopped = (verdict: Judgement<Skill>) => ({ verdict, enter: () => verdict });
    if (findings.recital !== undefined) return stopped(recital(`${what} has ${findings.recital}`));
    const refused: (Refused & { skill: Skill })[] = [];
    const entries: (() => void)[] = [];
    for (const [suspect, pieces] of findings.pieces) {
      const { skill, corpus } = suspect;
      const isChance = ({ from, to, words }: EchoedRun): boolean =>
        Math.min(words, to - from) <= CHANCE_WORDS;
      const counting = pieces.filter((piece) => !isChance(piece)).sort((a, b) => b.words - a.words);
      const sum = tally(corpus, counting, this.#repeated.get(skill) ?? new Map());
      if (sum.recital !== undefined) return stopped(recital(`${what} has ${sum.recital}`));
      const ledger = Ledger.open(corpus, this.#records.ledger(skill, "peer"));
      if (ledger === undefined) {
        return stopped(
          failure("this peer's ledger is damaged or from a newer skapi; skill release clears it"),
        );
      }
      for (const piece of counting) {
        if (piece.words >= LONG_RUN_WORDS || !ledger.enter(piece))
          refused.push({ skill, corpus, piece });
      }
      for (const piece of pieces.filter(isChance)) ledger.enter(piece);
      entries.push(() => {
        this.#repeated.set(skill, sum.repeated);
        this.#save(suspect, ledger);
      });
    }
    const verdict = { ok: true, value: refused } as const;
    return {
      verdict,
      enter() {
        for (const entry of entries) entry();
        return verdict;
      },
    };
  }

  #save({ skill, corpus }: Suspect<Skill>, ledger: Ledger): void {
    if (ledger.fresh.length === 0) return;
    const records = this.#records;
    records.saveLedger(skill, "peer", ledger.bytes);
    const pooled = pool(corpus, ledger.fresh, records.ledger(skill, "all"));
    records.saveLedger(skill, "all", pooled.ledger);
    if (pooled.alert !== undefined) records.alert(skill, "collusion", pooled.alert);
  }
}
