import type { SkillStatus } from "@skapi/protocol/control/skills";
import { table } from "../table.ts";
import { type Line, styled } from "../terminal.ts";

const NO_SKILLS = "No skills are served. Serve one with: skapi serve <path> --detach";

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
  return skills.flatMap(({ name, state, problem }) =>
    problem === null ? [] : [styled(state === "broken" ? "red" : "yellow", `${name}: ${problem}`)],
  );
}
