import type { Columns } from "@skapi/client/words/csv";
import { formatShare, handOverAdvice } from "@skapi/client/words/quotable";
import { readinessSentences, stateWords, verdictOf } from "@skapi/client/words/readiness";
import type { Readiness } from "@skapi/protocol/control/permissions";
import type { MeantForCallers } from "@skapi/protocol/control/quoting";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { firstFew } from "@skapi/protocol/first-few";
import { table } from "../table.ts";
import { type Line, oneLine, styled } from "../terminal.ts";

const NO_SKILLS = "No skills are served. Serve one with: skapi serve <path> --detach";
const MOST_NAMED = 5;

/** `more` are the columns between a skill's state and its path. */
function tableOf(skills: SkillStatus[], more: Columns<SkillStatus>): Line[] {
  if (skills.length === 0) return [NO_SKILLS];
  return table(skills, {
    SKILL: (skill) => skill.name,
    READINESS: (skill) => verdictOf(skill.readiness),
    STATE: stateWords,
    ...more,
    PATH: (skill) => skill.path,
  });
}

const DETAILS: Columns<SkillStatus> = {
  VERSION: (skill) => skill.version,
  KIND: (skill) => skill.kind && skill.kind + (skill.sandboxed ? "" : ", not sandboxed"),
  QUOTABLE: (skill) => skill.quotable && formatShare(skill.quotable),
};

function namedLines(words: string, skills: SkillStatus[]): Line[] {
  const names = skills.map(({ name }) => name);
  return names.length > 0 ? [styled("yellow", oneLine(`${words}: ${names.join(", ")}`))] : [];
}

function openLines(skills: SkillStatus[]): Line[] {
  const open = skills.filter(({ minTier, hidden }) => minTier === "UNTRUSTED" && !hidden);
  return namedLines("Open with no invite", open);
}

export function skillTable(skills: SkillStatus[]): Line[] {
  return tableOf(skills, { TIER: (skill) => skill.minTier, ...DETAILS });
}

export function statusTable(skills: SkillStatus[]): Line[] {
  return [...tableOf(skills, DETAILS), ...openLines(skills)];
}

/** For `serve`, which an owner runs before it has met the words of the whole table. */
export function servedLines(skills: SkillStatus[]): Line[] {
  const unsandboxed = skills.filter(({ kind, sandboxed }) => kind !== null && !sandboxed);
  return [
    ...tableOf(skills, {}),
    ...openLines(skills),
    ...namedLines("Not sandboxed", unsandboxed),
  ];
}

export function troubleLines(skills: SkillStatus[]): Line[] {
  const edits = skills
    .filter(({ edited }) => edited)
    .map(
      ({ name, version }) =>
        `${name}: It was edited after version ${version} had been called. Change its version.`,
    );
  return [
    ...problemLines(skills),
    ...skills.flatMap(({ name, edit }) =>
      edit ? [styled(edit.state === "broken" ? "red" : "yellow", `${name}: ${edit.note}`)] : [],
    ),
    ...edits.map((edit) => styled("yellow", edit)),
    ...needLines(skills),
    ...unjudgedLines(skills),
  ];
}

/** Each problem once: a missing model is that of every prompt skill. */
function problemLines(skills: SkillStatus[]): Line[] {
  return [...Map.groupBy(skills, (skill) => skill.problem)].flatMap(([problem, group]) => {
    if (problem === null) return [];
    const names = group.map(({ name }) => name);
    const style = group.some(({ state }) => state === "broken") ? "red" : "yellow";
    return [styled(style, `${firstFew(names, MOST_NAMED)}: ${problem}`)];
  });
}

/** Why a skill is not ready, and the line that allows what it needs. */
export function readinessLines(readiness: Readiness): Line[] {
  const { command } = readiness;
  return [
    ...readinessSentences(readiness).map((sentence) => styled("yellow", `  ${oneLine(sentence)}`)),
    ...(command === null ? [] : [styled("bold", `  To allow that: ${oneLine(command)}`)]),
  ];
}

function unjudgedLines(skills: SkillStatus[]): Line[] {
  const open = skills.filter(({ readiness, problem }) => readiness.unjudged && problem === null);
  if (open.length === 0) return [];
  const names = open.map(({ name }) => name);
  const words = `No model has judged what ${firstFew(names, MOST_NAMED)} may need. Ask yours with: skapi skill check <skill>`;
  return [styled("dim", oneLine(words))];
}

/** Of many skills, only the lines that allow what they need. */
function needLines(skills: SkillStatus[]): Line[] {
  const wanting = skills.filter(({ readiness }) => readinessLines(readiness).length > 0);
  if (wanting.length <= MOST_NAMED) {
    return wanting.flatMap(({ name, readiness }) => [`${name}:`, ...readinessLines(readiness)]);
  }
  const why = "See why with: skapi skill check <skill>";
  const commands = wanting.flatMap(({ readiness }) => readiness.command ?? []);
  return [
    styled("yellow", `${wanting.length} skills need more, or use what this machine lacks. ${why}`),
    ...commands.map((command) => `  ${oneLine(command)}`),
  ];
}

export function handOverLines(name: string, meant: MeantForCallers): Line[] {
  const advice = handOverAdvice(name, meant);
  if (advice === undefined) return [];
  return [
    styled("yellow", oneLine(`${name}: ${advice.sentence}`)),
    styled("bold", `  To let every caller have that: ${oneLine(advice.command)}`),
  ];
}
