import { canonicalHash } from "@skapi/protocol/view";
import type { SkillFacts } from "@skapi/protocol/wire/facts";
import type { Skill } from "@skapi/skills/skill";
import type { Card, Catalog } from "../catalog/catalog.ts";
import { workingTier } from "../trust/access.ts";
import type { Peer } from "../trust/peers.ts";

export interface CardFacts {
  factsHash: string;
  /** Left out when the caller has named the right hash. */
  facts?: SkillFacts[];
}

export function takesWorkspace(skill: Skill, { standing }: Peer): boolean {
  return skill.takesWorkspace && workingTier(standing) !== "UNTRUSTED";
}

function factsOf(skill: Skill, peer: Peer): SkillFacts {
  return { skill: skill.view.name, ...(takesWorkspace(skill, peer) && { workspace: true }) };
}

/** Only for the skills of the peer's card, so that it says nothing of any other. */
export function factsFor(
  catalog: Pick<Catalog, "find">,
  peer: Peer,
  card: Card,
  knownHash: string,
): CardFacts {
  const facts = card.skills
    .flatMap(({ name }) => catalog.find(name)?.skill ?? [])
    .map((skill) => factsOf(skill, peer))
    .filter((one) => Object.keys(one).length > 1);
  const factsHash = canonicalHash(facts);
  return factsHash === knownHash ? { factsHash } : { factsHash, facts };
}
