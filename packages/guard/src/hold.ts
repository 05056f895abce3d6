import type { Passage } from "./runs.ts";

/** Why a result must wait for its owner. It is for the owner alone: it quotes the private text. */
export interface Hold<Skill> {
  reason: string;
  /** What a release would give away, of each skill that ran. None of it is in a ledger yet. */
  given: { skill: Skill; prints: number[]; passages: Passage[] }[];
}
