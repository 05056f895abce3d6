import { isAbsolute } from "node:path";
import { meantForCallers } from "@skapi/guard/handover";
import { quotableShare } from "@skapi/guard/quotable";
import type { Config } from "@skapi/host/home/config-schema";
import type { ChangeName } from "@skapi/protocol/control/changes";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import type { SKILL_ROUTES, SkillStatus } from "@skapi/protocol/control/skills";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { shellWord } from "@skapi/protocol/shell";
import { modelProblem } from "@skapi/agent/model-config";
import { isConfined, type Skill } from "@skapi/skill/skill";
import type { Catalog } from "../owner/catalog/catalog.ts";
import { type CatalogEntry, editSentence } from "../owner/catalog/entry.ts";
import type { Sources } from "../owner/catalog/sources.ts";
import {
  approvalOf,
  findByNameOrPath,
  findForApproval,
  referenceTo,
  whyItWaits,
} from "./approvals.ts";
import { audienceOf } from "./describe-access.ts";
import { checkConnectors } from "./connectors.ts";
import { endpointsOf, modelFaults } from "./model-faults.ts";
import { allow, disallow } from "./permissions.ts";
import type { Intents } from "./plans.ts";
import { examineReviewers, reviewerFaults } from "./reviewers.ts";
import type { OwnerLog } from "../shared/records/owner-log.ts";
import { changeQuoting, withheldOf } from "./quoting.ts";
import { type Directory, findSkill } from "./resolve.ts";
import type { McpLinks } from "@skapi/runner/mcp/links";
import { NOT_LOADED, readinessOf, unbuiltPackages } from "@skapi/skill/needs/readiness";
import { preparePrograms } from "@skapi/tools/programs/prepare";

export interface StatusParts {
  catalog: Catalog;
  config: Config;
}

export type SkillParts = StatusParts &
  Directory & { sources: Sources; ownerLog: Pick<OwnerLog, "record">; toolServers: McpLinks };

const KINDS = {
  prompt: "prompt",
  sandboxed: "handler",
  unsandboxed: "handler",
  closure: "closure",
  mcp: "mcp",
} as const;

function reviewSentence(catalog: Catalog, entry: CatalogEntry): string {
  return `Review it with: skapi skill approve ${shellWord(referenceTo(catalog, entry))}`;
}

function problemOf({ catalog, config }: StatusParts, entry: CatalogEntry): string | undefined {
  const { state, skill, claim, problem } = entry;
  const { approved } = catalog.registry.decisions.about(entry.id);
  if (entry.place && entry.bounds === undefined && approved?.snapshot)
    return `${problem} The approved version is not served either, in case the edit was to restrict it.`;
  if (state !== "unapproved")
    return problem ?? (skill?.runner.type === "prompt" ? modelProblem(config, skill) : undefined);
  const review = reviewSentence(catalog, entry);
  if (claim === undefined) return `Its authority waits for approval. ${review}`;
  return `${whyItWaits(catalog, entry)} It waits for approval. ${review}`;
}

/** One that waits for approval is listed with the rest that waits. */
export async function skillFaults(parts: StatusParts): Promise<HealthFault[]> {
  const found = parts.catalog.everything().map(async (entry) => {
    const { name, state, skill } = entry;
    if (state === "unapproved") {
      // Its copy would be serving in this edit's place, if that could be read.
      const { approved } = parts.catalog.registry.decisions.about(entry.id);
      const lost = `The copy of its approved version is lost or damaged, and its edit is not approved. ${reviewSentence(parts.catalog, entry)}`;
      return approved?.snapshot && !entry.claim ? healthFault("skill_broken", lost, name) : [];
    }
    const problem = problemOf(parts, entry);
    if (problem !== undefined && state !== "broken")
      return healthFault("skill_no_model", problem, name);
    if (problem !== undefined) {
      const remove = `skapi skill remove ${shellWord(entry.path ?? name)}`;
      return healthFault("skill_broken", `${problem} If you no longer want it: ${remove}`, name);
    }
    const unbuilt = skill && (await unbuiltPackages(skill, parts.catalog.jailStore));
    return unbuilt ? healthFault("skill_packages", unbuilt, name) : [];
  });
  return (await Promise.all(found)).flat();
}

function editOf(catalog: Catalog, { name, state, edit }: CatalogEntry): SkillStatus["edit"] {
  if (edit === undefined || state !== "served") return null;
  if (edit.state === "broken") return { state: "broken", note: editSentence(edit) };
  const moved = edit.claim ? [whyItWaits(catalog, edit)] : [];
  const why = edit.name === name ? moved : [`The edit renames it to ${edit.name}.`];
  const note = [editSentence(edit), ...why, reviewSentence(catalog, edit)].join(" ");
  return { state: "unapproved", note };
}

/** Its SKILL.md, where that is now. */
function fileOf({ edit, path }: CatalogEntry): string | undefined {
  return edit?.path ?? path;
}

function staleKeyWarnings(catalog: Catalog, { name, claim }: CatalogEntry): string[] {
  const key = claim ? null : catalog.registry.ties.named(name)?.configuredAs;
  return key
    ? [`Its settings in config.yaml are under skills.${key}. Rename that to ${name}.`]
    : [];
}

async function skillStatus(parts: StatusParts, entry: CatalogEntry): Promise<SkillStatus> {
  const { name, state, skill } = entry;
  const problem = problemOf(parts, entry) ?? null;
  const { jailStore, judgements, surroundings } = parts.catalog;
  const servers = [...parts.config.mcp_servers.keys()];
  const readiness =
    skill && state !== "broken"
      ? await readinessOf(skill, { jailStore, judgements, served: surroundings.served, servers })
      : NOT_LOADED;
  const asking = skill?.runner.type === "prompt" ? [skill] : [];
  const outside = [
    ...modelFaults(endpointsOf(parts.config, asking)),
    ...reviewerFaults(parts, asking),
  ];
  const edit = parts.catalog.registry.versions.editWarning(skill);
  return {
    name,
    path: fileOf(entry) ?? null,
    state,
    problem,
    edit: editOf(parts.catalog, entry),
    kind: skill ? KINDS[skill.runner.type] : null,
    sandboxed: skill === undefined || isConfined(skill),
    hidden: skill !== undefined && entry.hidden,
    minTier: skill?.view.minTier ?? null,
    version: skill?.view.version ?? null,
    edited: edit !== undefined,
    warnings: [
      ...(skill?.warnings ?? []),
      ...(edit ? [edit] : []),
      ...staleKeyWarnings(parts.catalog, entry),
    ],
    meantForCallers: skill ? meantForCallers(skill) : { code: false, files: [] },
    quotable: skill ? quotableShare(skill) : null,
    permissions: {
      ...parts.catalog.registry.decisions.about(entry.id).permissions,
      workspace: skill?.takesWorkspace ?? false,
      sessions: skill?.takesSessions ?? false,
    },
    readiness: { ...readiness, ready: readiness.ready && problem === null && outside.length === 0 },
  };
}

/** The jail is tested again, so that installing what it lacked needs no restart. */
export async function skillStatuses(parts: StatusParts): Promise<SkillStatus[]> {
  await parts.catalog.testJail();
  return Promise.all(parts.catalog.everything().map((entry) => skillStatus(parts, entry)));
}

export function hidingIntent(parts: SkillParts): Intents<"skills/hide"> {
  const { catalog } = parts;
  return {
    "skills/hide": ({ skill, hidden }) => ({
      plan() {
        const entry = findByNameOrPath(catalog, skill);
        const { name, state, claim } = entry;
        const id = catalog.registry.hidingId(entry);
        const former = claim && id === entry.id ? claim.continues?.name : undefined;
        return {
          shown: {
            skill: { name, ...audienceOf(parts, { ...entry, hidden }) },
            notes: [
              former !== undefined && `That holds now for ${former}, which is its approved name.`,
              state !== "served" && `It is ${state}, so nobody can call it as ${name} yet.`,
            ].filter((note) => note !== false),
          },
          basis: [id, entry.hidden],
          commit() {
            catalog.hide(entry, hidden);
            return skillStatus(parts, findByNameOrPath(catalog, skill));
          },
        };
      },
    }),
  };
}

export function skillHandlers(parts: SkillParts): Handlers<Omit<typeof SKILL_ROUTES, ChangeName>> {
  const { catalog, sources } = parts;
  const statusOf = (entry: CatalogEntry): Promise<SkillStatus> => skillStatus(parts, entry);
  return {
    async "skills/serve"({ paths, unsandboxed = false }) {
      const relative = paths.find((path) => !isAbsolute(path));
      if (relative !== undefined)
        throw new SkapiError("USAGE", `${relative} is not an absolute path.`);
      const entries: CatalogEntry[] = [];
      for (const path of paths) {
        const { skills, faults } = await sources.serve(path, unsandboxed);
        await catalog.approved.settled();
        await catalog.testJail();
        const files = new Set([...skills, ...faults].map((one) => one.path));
        const listed = catalog.everything().filter((entry) => files.has(fileOf(entry)));
        const unlisted = faults.filter((fault) => !listed.map(fileOf).includes(fault.path));
        entries.push(...listed, ...unlisted.map((fault) => catalog.broken(fault)));
      }
      await examineReviewers(
        parts,
        entries.flatMap(({ skill }) => skill ?? []),
      );
      return { skills: await Promise.all(entries.map(statusOf)) };
    },

    "skills/list": async () => ({ skills: await skillStatuses(parts) }),

    async "skills/remove"({ skill }) {
      const folder = isAbsolute(skill) && catalog.find(skill) === undefined ? skill : undefined;
      const entry = folder === undefined ? findSkill(parts, skill) : undefined;
      const files =
        folder === undefined ? [(entry && fileOf(entry)) ?? []].flat() : sources.filesUnder(folder);
      if (files.length === 0 && entry !== undefined) {
        throw new SkapiError(
          "CONFLICT",
          `${skill} comes from config.yaml or the host program. Remove it there.`,
        );
      }
      if (files.length === 0)
        throw new SkapiError(
          "NOT_FOUND",
          `Nothing under ${skill} is served. See: skapi skill list`,
        );
      const removed = catalog.everything().filter((one) => files.includes(fileOf(one) ?? ""));
      for (const { place } of removed) catalog.approved.forgetAt(place);
      await sources.remove(files, folder);
      return { removed: removed.map(({ name }) => name) };
    },

    "skills/approval": ({ skill }) => approvalOf(parts, findForApproval(catalog, skill)),

    async "skills/approve"({ skill: name, digest, seen }, signal) {
      const asShown = (): CatalogEntry & { skill: Skill } => {
        const entry = findForApproval(catalog, name);
        const { audience, digest: now } = approvalOf(parts, entry);
        if (now === digest && audience.revision === (seen ?? audience.revision)) return entry;
        throw new SkapiError(
          "CONFLICT",
          `${name} has changed since it was shown. Look again with: skapi skill approve ${shellWord(name)}`,
        );
      };
      await preparePrograms(asShown().skill, catalog.jailStore, signal);
      const snapshot = await catalog.snapshots.keep(asShown().skill);
      const entry = asShown();
      catalog.approve(entry, entry.skill, snapshot);
      if (entry.claim) await sources.reload();
      return statusOf(findSkill(parts, entry.name));
    },

    async "skills/allow"({ digest, ...change }, signal) {
      await checkConnectors(parts.toolServers, change.tools);
      return statusOf(findSkill(parts, await allow(catalog, change, digest, signal)));
    },

    "skills/disallow": async (change, signal) =>
      statusOf(findSkill(parts, await disallow(catalog, change, signal))),

    "skills/withheld": ({ skill }) => withheldOf(parts, skill),

    "skills/quote": (change) => changeQuoting(parts, change),
  };
}
