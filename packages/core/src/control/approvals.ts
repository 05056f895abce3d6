import { isAbsolute } from "node:path";
import type { Approval } from "@skapi/protocol/control/skills";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { canonicalHash } from "@skapi/protocol/view";
import { realPath } from "@skapi/host/paths";
import { requirementsOf, runsPrograms } from "@skapi/skill/permissions";
import { isConfined, type Skill } from "@skapi/skill/skill";
import type { Catalog } from "../owner/catalog/catalog.ts";
import type { CatalogEntry } from "../owner/catalog/entry.ts";
import { type AccessFacts, audienceOf } from "./describe-access.ts";
import { findSkill } from "./resolve.ts";

type ApprovalParts = Pick<AccessFacts, "peers"> & { catalog: Catalog };
export type Loadable = CatalogEntry & { skill: Skill };

/** A name means the skill that has it. One that only claims it is then named by its path. */
export function referenceTo(catalog: Catalog, entry: CatalogEntry): string {
  const namesakes = catalog.asEdited().filter(({ name, skill }) => skill && name === entry.name);
  return entry.claim && namesakes.length > 1 ? (entry.skill?.place ?? entry.name) : entry.name;
}

/** Whether callers get the approved version while this one waits. */
export function isApprovedServed(catalog: Catalog, { id, place }: CatalogEntry): boolean {
  const { state, edit } = catalog.find(catalog.nameOf(id)) ?? {};
  return state === "served" && edit !== undefined && edit.place === place;
}

/** Why an entry waits, as a sentence. */
export function whyItWaits(catalog: Catalog, entry: CatalogEntry): string {
  const { id, name, claim, skill } = entry;
  if (claim === undefined) {
    return catalog.registry.decisions.about(id).approved
      ? "It has changed since it was approved."
      : "It declares authority.";
  }
  const holder = catalog.holderFor(entry);
  const { continues } = claim;
  if (holder) return `Its name is taken by ${holder.path ?? "another skill"}. Rename one.`;
  if (continues === undefined) return "It is new, and you have settings or grants for its name.";
  if (continues.name !== name) return `It was called ${continues.name}.`;
  return `It is at ${skill?.place}, and its name is tied to ${continues.place ?? "another skill"}.`;
}

function entriesAt(catalog: Catalog, reference: string): CatalogEntry[] {
  const path = isAbsolute(reference) ? realPath(reference) : undefined;
  const isThere = (one: CatalogEntry | undefined): boolean =>
    path !== undefined && [one?.path, one?.skill?.place].includes(path);
  return catalog.everything().filter((one) => isThere(one) || isThere(one.edit));
}

/** A name means the skill that has it, and a path what waits there for approval. */
export function findByNameOrPath(catalog: Catalog, reference: string): CatalogEntry {
  const atPath = entriesAt(catalog, reference);
  return atPath.find(({ claim }) => claim) ?? atPath[0] ?? findSkill({ catalog }, reference);
}

export function loadable(entry: CatalogEntry, reference: string): Loadable {
  const { skill, problem } = entry;
  if (skill !== undefined) return { ...entry, skill };
  throw new SkapiError("BAD_SKILL", `${reference} does not load: ${problem}`);
}

/** The skill as its folder is now. */
export function findForApproval(catalog: Catalog, reference: string): Loadable {
  const found = findByNameOrPath(catalog, reference);
  const entry = loadable(found.edit ?? found, reference);
  if (entriesAt(catalog, reference).length === 0 && referenceTo(catalog, entry) !== entry.name) {
    throw new SkapiError(
      "CONFLICT",
      `Several paths claim the name ${reference}. Name one, as in: skapi skill approve ${shellWord(referenceTo(catalog, entry))}`,
    );
  }
  return entry;
}

/** Who could call it before: by the skill that it continues, or else by what was approved. */
function previousAudience(catalog: Catalog, entry: Loadable): Approval["previousAudience"] {
  const { approved, hidden } = catalog.registry.decisions.about(entry.id);
  const served = catalog
    .entries()
    .find(({ id, state, edit }) => id === entry.id && state === "served" && !edit);
  const before = served ?? { hidden: hidden ?? approved?.hidden, minTier: approved?.minTier };
  return before.minTier === undefined ? null : { from: before.hidden ? null : before.minTier };
}

export function approvalOf(parts: ApprovalParts, entry: Loadable): Approval {
  const { catalog } = parts;
  const { id, name, state, claim, skill } = entry;
  const { authority, files, configured, place = "" } = skill;
  const continues = claim?.continues && { name: claim.continues.name, path: claim.continues.place };
  const { approved } = catalog.registry.decisions.about(id);
  const before = new Map(approved?.files);
  const paths = [...files.keys()];
  return {
    skill: name,
    needed: state === "unapproved",
    approvedIsServed: isApprovedServed(catalog, entry),
    // Two copies of one folder have one digest, so a claim's covers where it is and what it takes.
    digest: claim ? canonicalHash([skill.digest, place, continues ?? null]) : skill.digest,
    authority,
    previous: approved?.authority ?? null,
    audience: audienceOf(parts, entry),
    previousAudience: previousAudience(catalog, entry),
    programs: { ...skill.permitted, python: runsPrograms(skill) ? requirementsOf(skill) : [] },
    files: {
      added: paths.filter((path) => !before.has(path)),
      changed: paths.filter((path) => before.has(path) && before.get(path) !== files.get(path)),
      removed: [...before.keys()].filter((path) => !files.has(path)),
    },
    claim: claim
      ? {
          path: place,
          continues: continues ?? null,
          unsandboxed:
            !isConfined(skill) ||
            (skill.runner.type !== "prompt" && configured.unsandboxed === true),
          headers: (configured.headers ?? []).map(({ origin }) => origin),
        }
      : null,
  };
}
