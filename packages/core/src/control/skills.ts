import { isAbsolute } from "node:path";
import type { Approval, SKILL_ROUTES, SkillStatus } from "@skapi/protocol/control/skills";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { modelProblem } from "@skapi/skills/model-config";
import type { Skill } from "@skapi/skills/skill";
import { brokenEntry, type Entry } from "../catalog/catalog.ts";
import type { Core } from "../core.ts";
import { releaseSkill } from "../inbound/containment.ts";
import { shellWord } from "@skapi/protocol/shell";
import { findAccount, findSkill, nameOf } from "./resolve.ts";

function problemOf(core: Core, { name, state, skill, problem }: Entry): string | undefined {
  if (state === "unapproved")
    return `Its authority waits for approval. Review it with: skapi skill approve ${shellWord(name)}`;
  return skill?.kind === "prompt" ? modelProblem(core.config) : problem;
}

export function skillStatus(core: Core, entry: Entry): SkillStatus {
  const { name, state, skill, path } = entry;
  return {
    name,
    path: path ?? null,
    state,
    problem: problemOf(core, entry) ?? null,
    kind: skill?.kind ?? null,
    sandboxed: skill?.sandboxed ?? true,
    hidden: skill !== undefined && entry.hidden,
    minTier: skill?.view.minTier ?? null,
    version: skill?.view.version ?? null,
    warnings: [...(skill?.warnings ?? [])],
  };
}

function loadedSkill(core: Core, name: string): Skill {
  const { skill, problem } = findSkill(core, name);
  if (skill === undefined) throw new SkapiError("BAD_SKILL", `${name} does not load: ${problem}`);
  return skill;
}

function approvalOf(core: Core, name: string): Approval {
  const { digest, authority, files } = loadedSkill(core, name);
  const approved = core.catalog.approved(name);
  const before = new Map(approved?.files);
  const paths = [...files.keys()];
  return {
    skill: name,
    needed: findSkill(core, name).state === "unapproved",
    digest,
    authority,
    previous: approved?.authority ?? null,
    files: {
      added: paths.filter((path) => !before.has(path)),
      changed: paths.filter((path) => before.has(path) && before.get(path) !== files.get(path)),
      removed: [...before.keys()].filter((path) => !files.has(path)),
    },
  };
}

export function skillHandlers(core: Core): Handlers<typeof SKILL_ROUTES> {
  const { catalog, sources } = core;
  const statusOf = (entry: Entry): SkillStatus => skillStatus(core, entry);
  return {
    async "skills/serve"({ paths, unsandboxed = false }) {
      const relative = paths.find((path) => !isAbsolute(path));
      if (relative !== undefined)
        throw new SkapiError("USAGE", `${relative} is not an absolute path.`);
      const entries: Entry[] = [];
      for (const path of paths) {
        const { skills, faults } = await sources.serve(path, unsandboxed);
        const files = new Set(skills.map((skill) => skill.path));
        entries.push(
          ...catalog.everything().filter((entry) => files.has(entry.path)),
          ...faults.map(brokenEntry),
        );
      }
      return { skills: entries.map(statusOf) };
    },

    "skills/list": () => ({ skills: catalog.everything().map(statusOf) }),

    async "skills/remove"({ skill }) {
      const folder = isAbsolute(skill) && catalog.find(skill) === undefined ? skill : undefined;
      const entry = folder === undefined ? findSkill(core, skill) : undefined;
      const files = folder === undefined ? [entry?.path ?? []].flat() : sources.filesUnder(folder);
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
      const removed = catalog
        .everything()
        .filter(({ path }) => files.includes(path ?? ""))
        .map(({ name }) => name);
      await sources.remove(files, folder);
      return { removed };
    },

    "skills/hide"({ skill, hidden }) {
      catalog.hide(findSkill(core, skill).name, hidden);
      return statusOf(findSkill(core, skill));
    },

    "skills/approval": ({ skill }) => approvalOf(core, skill),

    "skills/approve"({ skill: name, digest }) {
      const skill = loadedSkill(core, name);
      if (skill.digest !== digest) {
        throw new SkapiError(
          "CONFLICT",
          `${name} has changed since it was shown. Look again with: skapi skill approve ${shellWord(name)}`,
        );
      }
      catalog.approve(skill);
      return statusOf(findSkill(core, name));
    },

    async "skills/release"({ skill, peer }) {
      const released = releaseSkill(
        core,
        skill,
        peer === undefined ? undefined : await findAccount(core, peer),
      );
      if (released.length === 0) findSkill(core, skill);
      return { released: released.map(nameOf) };
    },
  };
}
