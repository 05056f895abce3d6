import type { SkillStatus } from "@skapi/protocol/control/skills";
import { shellWord } from "../format.ts";
import { table } from "../table.ts";
import { type Line, styled } from "../terminal.ts";

export const NO_SKILLS = "No skills are served. Serve one with: skapi serve <path> --detach";

/** Why a skill does not answer calls, with the fix. */
export function troubleOf({ name, state, problem }: SkillStatus): string | null {
  if (problem !== null || state !== "unapproved") return problem;
  return `It declares authority, and waits for: skapi skill approve ${shellWord(name)}`;
}

export function skillTable(skills: SkillStatus[]): Line[] {
  if (skills.length === 0) return [NO_SKILLS];
  return table(skills, {
    SKILL: (skill) => skill.name,
    STATE: (skill) => skill.state + (skill.hidden ? ", hidden" : ""),
    TIER: (skill) => skill.minTier,
    VERSION: (skill) => skill.version,
    KIND: (skill) => skill.kind && skill.kind + (skill.sandboxed ? "" : ", not sandboxed"),
    PATH: (skill) => skill.path,
  });
}

export function troubleLines(skills: SkillStatus[]): Line[] {
  return skills.flatMap((skill) => {
    const trouble = troubleOf(skill);
    const style = skill.state === "broken" ? "red" : "yellow";
    return trouble === null ? [] : [styled(style, `${skill.name}: ${trouble}`)];
  });
}
