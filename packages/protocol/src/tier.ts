/** In rising order: a tier's index is its number on the wire and in hashes. */
export const TIERS = ["UNTRUSTED", "KNOWN", "INTERNAL", "PRIVILEGED"] as const;
export type Tier = (typeof TIERS)[number];

export function rank(tier: Tier): number {
  return TIERS.indexOf(tier);
}

export function atLeast(tier: Tier, least: Tier): boolean {
  return rank(tier) >= rank(least);
}

export function lowerOf(a: Tier, b: Tier): Tier {
  return atLeast(a, b) ? b : a;
}

export function tierAbove(tier: Tier): Tier {
  return TIERS[rank(tier) + 1] ?? tier;
}

export function tierBelow(tier: Tier): Tier {
  return TIERS[rank(tier) - 1] ?? tier;
}

/** Reads a tier's name in any case. */
export function parseTier(text: string): Tier | undefined {
  const name = text.trim().toUpperCase();
  return TIERS.find((tier) => tier === name);
}
