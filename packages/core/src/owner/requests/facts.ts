import { canonicalHash } from "@skapi/protocol/view";
import type { SkillFacts } from "@skapi/protocol/wire/facts";
import { isOneText } from "@skapi/protocol/wire/sessions";
import { outreachOf } from "@skapi/skill/permissions";
import type { Skill } from "@skapi/skill/skill";
import { priceFor } from "../records/prices.ts";
import type { Card, Catalog } from "../catalog/catalog.ts";
import { iso } from "../../shared/iso.ts";
import type { Tables } from "../../shared/store/store.ts";
import { type Offering, workingTier } from "../../shared/peers/access.ts";
import { callsLeft, closesAt } from "../../shared/peers/outlook.ts";
import type { Peer } from "../../shared/peers/peer.ts";

export interface FactParts {
  store: Tables;
  catalog: Pick<Catalog, "find">;
}

export interface CardFacts {
  factsHash: string;
  /** Left out when the caller has named the right hash. */
  facts?: SkillFacts[];
}

export function takesFilesFrom(skill: Skill, { standing }: Peer): boolean {
  return skill.takesWorkspace && workingTier(standing) !== "UNTRUSTED";
}

/** One that takes files can already be given any text, and give any back, whatever its schemas. */
export function givesFindings({ runner }: Skill, takesFiles: boolean): boolean {
  return runner.type === "prompt" && takesFiles;
}

/** A handler's steps are not stored, so it could not wait for one. */
export function asksForCommands({ runner }: Skill, takesFiles: boolean): boolean {
  return runner.type === "prompt" && takesFiles;
}

export function takesContext({ runner, input }: Skill, takesFiles: boolean): boolean {
  return runner.type === "prompt" && (takesFiles || isOneText(input.json, "request"));
}

function factsOf(skill: Skill, peer: Peer): SkillFacts {
  const takesFiles = takesFilesFrom(skill, peer);
  return {
    skill: skill.view.name,
    ...(takesFiles && { workspace: true }),
    ...(takesFiles && skill.permitted.shell && { history: true }),
    ...(givesFindings(skill, takesFiles) && { findings: true }),
    ...(asksForCommands(skill, takesFiles) && { commands: true }),
    ...(takesContext(skill, takesFiles) && { context: true }),
    ...(skill.takesSessions && { sessions: true }),
    ...Object.fromEntries(outreachOf(skill).map((name) => [name, true])),
  };
}

function priceAndLimits(
  parts: FactParts,
  skill: Offering,
  { id, standing }: Peer,
): Partial<SkillFacts> {
  const price = priceFor(parts.store, skill.id, id);
  const until = iso(closesAt(standing, skill));
  const calls = callsLeft(standing, skill);
  return { ...(price && { price }), ...(until && { until }), ...(calls && { callsLeft: calls }) };
}

/** Only for the skills of the peer's card, so that it says nothing of any other. */
export function factsOnCard(parts: FactParts, peer: Peer, card: Card): SkillFacts[] {
  return card.skills
    .flatMap(({ name }) => parts.catalog.find(name) ?? [])
    .flatMap((entry) =>
      entry.skill ? { ...factsOf(entry.skill, peer), ...priceAndLimits(parts, entry, peer) } : [],
    )
    .filter((one) => Object.keys(one).length > 1);
}

export function factsFor(parts: FactParts, peer: Peer, card: Card, knownHash: string): CardFacts {
  const facts = factsOnCard(parts, peer, card);
  const factsHash = canonicalHash(facts);
  return factsHash === knownHash ? { factsHash } : { factsHash, facts };
}
