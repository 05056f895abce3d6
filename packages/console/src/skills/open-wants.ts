import { allowedWords } from "@skapi/client/words/readiness";
import type { LogEntry } from "@skapi/protocol/control/records";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { DAY } from "@skapi/protocol/units";

/** An owner who means to refuse has nothing to press, so a want that is not repeated goes by itself. */
const SHOWN_MS = 7 * DAY;

export interface OpenWant {
  skill: string;
  why: string;
  /** The commands that allow it. */
  lines: string[];
  /** The latest that wanted it. */
  job?: { client: string | null; time: string };
}

/** A package is given at any version, and a file or a URL with what is above it. */
function covers(given: string, wanted: string): boolean {
  const unpinned = given.replace(/^(--(?:python|npm) .[^<>=!~@[]*).*/, "$1");
  const isAbove = /^--(share|fetch) /.test(given) && wanted.startsWith(given.replace(/\/?$/, "/"));
  return unpinned === wanted || isAbove;
}

function isLacking(line: string, skills: SkillStatus[]): boolean {
  const [, name, wanted = ""] =
    /^skapi skill allow (\S+) (.*)/.exec(line.replaceAll("'", "")) ?? [];
  const skill = skills.find((one) => one.name === name && one.state === "served");
  return !!skill && !allowedWords(skill.permissions).some((given) => covers(given, wanted));
}

/** What these entries, the newest first, wanted and the skills still lack, each thing once. */
export function openWants(entries: LogEntry[], skills: SkillStatus[], now: number): OpenWant[] {
  const seen = new Set(skills.map(({ readiness }) => readiness.command));
  return entries.flatMap(({ skill, peer, time, reason, allow = [] }) => {
    const lines = allow.filter((line) => !seen.has(line) && isLacking(line, skills));
    if (lines.length === 0 || now - Date.parse(time) > SHOWN_MS) return [];
    for (const line of lines) seen.add(line);
    const [why = ""] = (reason ?? "").split(allow[0]!);
    return [{ skill: skill ?? "", why, lines, job: { client: peer, time } }];
  });
}
