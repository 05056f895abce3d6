import type { SkillAccess } from "@skapi/protocol/control/trust";
import { atLeast, type Tier } from "@skapi/protocol/tier";
import type { RequestType } from "@skapi/protocol/wire/envelope";
import { grantsOf, isGrant, type Standing, tierOf } from "./standing.ts";

/** What the access rule needs to know about a skill. */
export interface Offering {
  id: string;
  state: "served" | "unapproved" | "broken";
  hidden: boolean;
  minTier: Tier;
}

export type Access = Pick<SkillAccess, "open" | "why">;

/** The one rule, for seeing a skill and for calling it. */
export function access(standing: Standing, skill: Offering): Access {
  if (skill.state !== "served") return { open: false, why: skill.state };
  if (standing.blocked || standing.denied.includes(skill.id)) return { open: false, why: "denied" };
  if (standing.quarantined.includes(skill.id)) return { open: false, why: "quarantined" };
  if (grantsOf(standing, skill.id).length > 0) return { open: true, why: "grant" };
  if (skill.hidden) return { open: false, why: "hidden" };
  return { open: atLeast(tierOf(standing), skill.minTier), why: "tier" };
}

const LEAST_TIER: Record<RequestType, Tier> = {
  ping: "UNTRUSTED",
  trust_request: "UNTRUSTED",
  call: "UNTRUSTED",
  collect: "UNTRUSTED",
  cancel: "UNTRUSTED",
  end_session: "UNTRUSTED",
  discover: "KNOWN",
  okr_done: "KNOWN",
  collab_request: "INTERNAL",
};

function counted(tier: Tier, granted: boolean): Tier {
  return granted && tier === "UNTRUSTED" ? "KNOWN" : tier;
}

/** The tier that the gate and the limits go by: a live grant counts as KNOWN. */
export function workingTier(standing: Standing): Tier {
  return counted(tierOf(standing), standing.entries.some(isGrant));
}

export type GateVerdict =
  | { pass: true; type: RequestType }
  | { pass: false; code: "FORBIDDEN" | "UNSUPPORTED"; failure: boolean };

export function checkType(standing: Standing, type: string): GateVerdict {
  if (!Object.hasOwn(LEAST_TIER, type)) {
    const code = tierOf(standing) === "PRIVILEGED" ? "UNSUPPORTED" : "FORBIDDEN";
    return { pass: false, code, failure: false };
  }
  const least = LEAST_TIER[type as RequestType];
  if (atLeast(workingTier(standing), least)) return { pass: true, type: type as RequestType };
  const onceAllowed = atLeast(counted(standing.highest, standing.everGranted), least);
  return { pass: false, code: "FORBIDDEN", failure: !onceAllowed };
}
