import type { Guarded } from "./guarded.ts";
import type { Passage } from "./runs.ts";

/** The calling peer's ledger for a skill, or the one that all peers share. */
export type Whose = "peer" | "all";

/** What outlives a call. Nothing here waits, so parallel calls cannot spend the same allowance. */
export interface GuardRecords<Skill extends Guarded> {
  ledger(skill: Skill, whose: Whose): Uint8Array | undefined;
  saveLedger(skill: Skill, whose: Whose, ledger: Uint8Array): void;
  /** Once a call for each passage. */
  withheld(skill: Skill, passage: Passage): void;
  alert(skill: Skill, kind: "collusion" | "translation", evidence: string): void;
}

export interface MemoryRecords extends GuardRecords<Guarded> {
  /** How often each passage was withheld. */
  passages: Map<string, Passage & { count: number }>;
  alerts: { kind: string; evidence: string }[];
}

/** The records of one peer that no home knows, for trials and measurements. */
export function memoryRecords(): MemoryRecords {
  const ledgers = new Map<string, Uint8Array>();
  const passages: MemoryRecords["passages"] = new Map();
  const alerts: MemoryRecords["alerts"] = [];
  return {
    passages,
    alerts,
    ledger: ({ view }, whose) => ledgers.get(`${whose} ${view.name}`),
    saveLedger: ({ view }, whose, ledger) => void ledgers.set(`${whose} ${view.name}`, ledger),
    withheld(_, passage) {
      const count = (passages.get(passage.text)?.count ?? 0) + 1;
      passages.set(passage.text, { ...passage, count });
    },
    alert: (_, kind, evidence) => void alerts.push({ kind, evidence }),
  };
}
