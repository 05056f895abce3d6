import { formatShare } from "@skapi/client/words/quotable";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { table } from "../table.ts";
import { type Line, styled } from "../terminal.ts";

const NO_SKILLS = "No skills are served. Serve one with: skapi serve <path> --detach";
const MOST_NAMED = 5;

export function skillTable(skills: SkillStatus[]): Line[] {
  if (skills.length === 0) return [NO_SKILLS];
  return table(skills, {
    SKILL: (skill) => skill.name,
    STATE: (skill) => skill.state + (skill.hidden ? ", hidden" : ""),
    TIER: (skill) => skill.minTier,
    VERSION: (skill) => skill.version,
    KIND: (skill) => skill.kind && skill.kind + (skill.sandboxed ? "" : ", not sandboxed"),
    QUOTABLE: (skill) => skill.quotable && formatShare(skill.quotable),
    PATH: (skill) => skill.path,
  });
}

export function troubleLines(skills: SkillStatus[]): Line[] {
  const edits = skills
    .filter(({ edited }) => edited)
    .map(
      ({ name, version }) =>
        `${name}: It was edited after version ${version} had been called. Change its version.`,
    );
  return [...problemLines(skills), ...edits.map((edit) => styled("yellow", edit))];
}

/** Each problem once: a missing model is that of every prompt skill. */
function problemLines(skills: SkillStatus[]): Line[] {
  return [...Map.groupBy(skills, (skill) => skill.problem)].flatMap(([problem, group]) => {
    if (problem === null) return [];
    const named = group.slice(0, MOST_NAMED).map(({ name }) => name);
    const more = group.length > MOST_NAMED ? ` and ${group.length - MOST_NAMED} more` : "";
    const style = group.some(({ state }) => state === "broken") ? "red" : "yellow";
    return [styled(style, `${named.join(", ")}${more}: ${problem}`)];
  });
}
