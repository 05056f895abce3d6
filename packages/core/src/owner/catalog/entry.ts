import { type Quoting, withQuoting } from "@skapi/guard/quoting";
import type { SkillConfig } from "@skapi/host/home/config-schema";
import type { Permissions } from "@skapi/protocol/control/permissions";
import { buildView } from "@skapi/protocol/view";
import { withPermissions } from "@skapi/skill/permissions";
import type { Skill, SkillFault } from "@skapi/skill/skill";
import type { Offering } from "../../shared/peers/access.ts";
import type { Claim } from "./claims.ts";
import type { Decided } from "./decisions.ts";

/** An MCP server's tool has no path. */
export type LoadFault = Omit<SkillFault, "path"> & { path: string | undefined };

export interface LoadedSource {
  skills: readonly Skill[];
  faults: readonly LoadFault[];
}

/** One line of the owner's list of skills. */
export interface CatalogEntry extends Offering {
  name: string;
  /** Undefined when it does not load. */
  skill: Skill | undefined;
  path: string | undefined;
  problem: string | undefined;
  claim: Claim | undefined;
}

/** What the home lays over a loaded skill. */
interface Overlay {
  name: string;
  configured: SkillConfig;
  permissions: Permissions;
  quoting: Quoting;
}

export function brokenEntry({ name, path, problem }: LoadFault, id: string): CatalogEntry {
  return {
    id,
    name,
    state: "broken",
    hidden: true,
    minTier: "PRIVILEGED",
    skill: undefined,
    path,
    problem,
    claim: undefined,
  };
}

/** The guard keeps its index with the snapshot, so an unchanged skill must stay the same object. */
const overlaid = new WeakMap<Skill, Map<string, Skill>>();

function overlay(loaded: Skill, { name, configured, permissions, quoting }: Overlay): Skill {
  const key = JSON.stringify([name, configured, permissions, quoting]);
  const versions = overlaid.get(loaded) ?? new Map<string, Skill>();
  const skill = versions.get(key) ?? {
    ...withQuoting(withPermissions(loaded, permissions), quoting),
    view: buildView({ ...loaded.view, name }),
    configured,
  };
  overlaid.set(loaded, versions.set(key, skill));
  return skill;
}

export function entryOf(
  loaded: Skill,
  home: Overlay & Decided & { id: string },
  claim?: Claim,
): CatalogEntry {
  const skill = overlay(loaded, home);
  const waits = skill.needsApproval && home.approved?.digest !== skill.digest;
  return {
    id: home.id,
    name: home.name,
    state: waits || claim ? "unapproved" : "served",
    hidden: home.hidden ?? skill.hidden,
    minTier: skill.view.minTier,
    skill,
    path: skill.path,
    problem: undefined,
    claim,
  };
}
