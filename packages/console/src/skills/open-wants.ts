import type { WantedPermission } from "@skapi/protocol/control/permissions";
import type { LogEntry } from "@skapi/protocol/control/records";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { DAY } from "@skapi/protocol/units";
import { commandToAllow, isGivenBy } from "@skapi/protocol/control/wanted";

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

function isLacking(wanted: WantedPermission, skills: SkillStatus[]): boolean {
  const skill = skills.find(({ name, state }) => name === wanted.skill && state === "served");
  return !!skill && !isGivenBy(skill.permissions, wanted);
}

/** What these entries, the newest first, wanted and the skills still lack, each thing once. */
export function openWants(entries: LogEntry[], skills: SkillStatus[], now: number): OpenWant[] {
  const seen = new Set(skills.map(({ readiness }) => readiness.command));
  return entries.flatMap(({ skill, peer, time, reason, wanted = [] }) => {
    const lacking = wanted.filter((one) => isLacking(one, skills));
    const lines = lacking.map(commandToAllow).filter((line) => !seen.has(line));
    if (lines.length === 0 || now - Date.parse(time) > SHOWN_MS) return [];
    for (const line of lines) seen.add(line);
    const [why = ""] = (reason ?? "").split(commandToAllow(wanted[0]!));
    return [{ skill: skill ?? "", why, lines, job: { client: peer, time } }];
  });
}
