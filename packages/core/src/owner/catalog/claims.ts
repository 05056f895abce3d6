// Which skill is which: the rule that decides whether a loaded skill may have the name that it gives.

import type { Likeness, NamePin, NamePins } from "./skill-names.ts";

export interface Applicant extends Likeness {
  name: string;
  place: string;
}

/** A skill's bid for a name that is not pinned to it. It waits for the owner. */
export interface Claim {
  /** The pinned skill that it would go on as, with all that the owner has decided about that one. */
  continues: NamePin | undefined;
  /** A different skill that has the name. */
  rival: NamePin | undefined;
}

export function isLike(pin: Likeness, applicant: Likeness): boolean {
  return pin.node === applicant.node || pin.content === applicant.content;
}

/**
 * Undefined when the name is its own, or when both it and its name are new. `vacant` are the pins
 * whose path no longer exists.
 */
export function claimOf(
  applicant: Applicant,
  pins: Pick<NamePins, "named" | "at">,
  vacant: readonly NamePin[],
): Claim | undefined {
  const holder = pins.named(applicant.name);
  if (holder?.place === applicant.place) return undefined;
  const alike = vacant.filter((pin) => isLike(pin, applicant));
  const continues =
    pins.at(applicant.place) ?? alike.find((pin) => pin === holder) ?? alike[0] ?? holder;
  return continues && { continues, rival: holder === continues ? undefined : holder };
}
