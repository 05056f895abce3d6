import type { Guarded } from "./guarded.ts";
import type { Whose } from "./ledger.ts";
import type { MeteredPiece } from "./pieces.ts";
import type { Passage } from "./runs.ts";

/** What each of a peer's running calls has been allowed to write, and has yet to deliver. */
export type Claims<Skill extends Guarded> = Map<object, readonly MeteredPiece<Skill>[]>;

/** What outlives a call. Nothing here waits, so parallel calls cannot spend the same allowance. */
export interface GuardRecords<Skill extends Guarded> {
  claims: Claims<Skill>;
  ledger(skill: Skill, whose: Whose): Uint8Array | undefined;
  /** Those of the other skills that have some of its files, or each would give a quarter of them. */
  kinLedgers?(skill: Skill, whose: Whose): Uint8Array[];
  saveLedger(skill: Skill, whose: Whose, ledger: Uint8Array): void;
  /** Once a call for each passage that was past the limit. */
  withheld(skill: Skill, passage: Passage): void;
  /** All peers together have had what they may of a file. */
  exhausted(skill: Skill, evidence: string): void;
}

export interface MemoryRecords<Skill extends Guarded = Guarded> extends GuardRecords<Skill> {
  /** How often each passage was past the limit. */
  passages: Map<string, Passage & { count: number }>;
  alerts: string[];
}

/** The records of one peer that no home knows, for trials and measurements. */
export function memoryRecords<Skill extends Guarded = Guarded>(): MemoryRecords<Skill> {
  const ledgers = new Map<string, Uint8Array>();
  const passages: MemoryRecords["passages"] = new Map();
  const alerts: string[] = [];
  return {
    claims: new Map(),
    passages,
    alerts,
    ledger: ({ view }, whose) => ledgers.get(`${whose} ${view.name}`),
    saveLedger: ({ view }, whose, ledger) => void ledgers.set(`${whose} ${view.name}`, ledger),
    withheld(_, passage) {
      const count = (passages.get(passage.text)?.count ?? 0) + 1;
      passages.set(passage.text, { ...passage, count });
    },
    exhausted: (_, evidence) => void alerts.push(evidence),
  };
}
