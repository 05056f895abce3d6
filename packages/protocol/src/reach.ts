/** The ways in which a skill's model can take a caller's input beyond its owner's machine. */
export const REACHES = ["web", "connectors"] as const;
export type Outreach = (typeof REACHES)[number];

const WORDS: Record<Outreach, string> = {
  web: "the public web",
  connectors: "its owner's connected services",
};

export function reachIn(facts: { [Name in Outreach]?: boolean | undefined } = {}): Outreach[] {
  return REACHES.filter((name) => facts[name] === true);
}

/** As in "it reaches …". */
export function reachWords(reach: readonly Outreach[]): string {
  return reach.map((name) => WORDS[name]).join(" and ");
}
