import { withQuoting } from "@skapi/guard/quoting";
import type { SkillConfig } from "@skapi/host/home/config-schema";
import { buildView } from "@skapi/protocol/view";
import { narrowedBounds, withBounds } from "@skapi/skill/bounds";
import { withPermissions } from "@skapi/skill/permissions";
import type { Bounds, Skill, SkillFault } from "@skapi/skill/skill";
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
  /** The same, before the home's decisions were laid over it. */
  loaded: Skill | undefined;
  path: string | undefined;
  place: string | undefined;
  /** Those that hold for every version of the skill. Undefined if they cannot be read. */
  bounds: readonly Bounds[] | undefined;
  problem: string | undefined;
  claim: Claim | undefined;
  /** What its folder holds now, when the approved snapshot is served in place of that. */
  edit: CatalogEntry | undefined;
}

/** What the home lays over a loaded skill. */
export interface InHome extends Decided {
  id: string;
  name: string;
  configured: SkillConfig;
  /** Those of later versions. */
  later: readonly Bounds[];
  copies: string;
}

export function brokenEntry(fault: LoadFault, id: string): CatalogEntry {
  const { name, path, place, bounds, problem } = fault;
  return {
    id,
    name,
    state: "broken",
    hidden: true,
    minTier: "PRIVILEGED",
    skill: undefined,
    loaded: undefined,
    path,
    place,
    bounds,
    problem,
    claim: undefined,
    edit: undefined,
  };
}

export function editSentence({ problem }: CatalogEntry): string {
  return problem === undefined
    ? "An edit waits for approval, and the approved version is served."
    : `An edit does not load, and the approved version is served. ${problem}`;
}

/** The guard keeps its index with the snapshot, so an unchanged skill must stay the same object. */
const overlaid = new WeakMap<Skill, Map<string, Skill>>();

function overlay(loaded: Skill, home: InHome): Skill {
  const { name, configured, permissions, quoting, later, copies } = home;
  const bounds = narrowedBounds(loaded, later);
  const key = JSON.stringify([name, configured, permissions, quoting, bounds]);
  const versions = overlaid.get(loaded) ?? new Map<string, Skill>();
  const skill = versions.get(key) ?? {
    ...withQuoting(withPermissions(withBounds(loaded, bounds), permissions), quoting),
    view: buildView({ ...loaded.view, name, minTier: bounds.minTier }),
    configured,
    copies,
  };
  overlaid.set(loaded, versions.set(key, skill));
  return skill;
}

export function entryOf(loaded: Skill, home: InHome, claim?: Claim): CatalogEntry {
  const skill = overlay(loaded, home);
  const waits = skill.needsApproval && home.approved?.digest !== skill.digest;
  return {
    id: home.id,
    name: home.name,
    state: waits || claim ? "unapproved" : "served",
    hidden: home.hidden ?? skill.hidden,
    minTier: skill.view.minTier,
    skill,
    loaded,
    path: skill.path,
    place: skill.place,
    bounds: [loaded.bounds, ...home.later],
    problem: undefined,
    claim,
    edit: undefined,
  };
}
