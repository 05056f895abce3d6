// Which skill is which: the rule that decides whether a loaded skill may have the name that it gives.

import type { Likeness, NameTie, NameTies } from "./name-ties.ts";

export interface Applicant extends Likeness {
  name: string;
  place: string;
}

/** A skill's bid for a name that is not tied to it. It waits for the owner. */
export interface Claim {
  /** The tied skill that it would go on as, with all that the owner has decided about that one. */
  continues: NameTie | undefined;
  /** A different skill that has the name. */
  rival: NameTie | undefined;
}

export function isLike(tie: Likeness, applicant: Likeness): boolean {
  return tie.node === applicant.node || tie.content === applicant.content;
}

/**
 * Undefined when the name is its own, or when both it and its name are new. `vacant` are the ties
 * whose path no longer exists.
 */
export function claimOf(
  applicant: Applicant,
  ties: Pick<NameTies, "named" | "at">,
  vacant: readonly NameTie[],
): Claim | undefined {
  const holder = ties.named(applicant.name);
  if (holder?.place === applicant.place) return undefined;
  const alike = vacant.filter((tie) => isLike(tie, applicant));
  const continues =
    ties.at(applicant.place) ?? alike.find((tie) => tie === holder) ?? alike[0] ?? holder;
  return continues && { continues, rival: holder === continues ? undefined : holder };
}
