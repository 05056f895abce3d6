import type { HealthFault } from "@skapi/protocol/control/faults";
import { firstFew } from "@skapi/protocol/first-few";
import { type Line, oneLine, styled } from "../terminal.ts";

const MOST_NAMED = 5;

/** Its subject is a skill, which its message does not name. */
export function isAboutSkill({ code }: HealthFault): boolean {
  return code.startsWith("skill_");
}

/** Each message once: a missing model is that of every prompt skill. */
export function faultLines(faults: HealthFault[], indent: string = ""): Line[] {
  return [...Map.groupBy(faults, ({ message }) => message)].map(([message, same]) => {
    const { code, level } = same[0]!;
    const skills = same.filter(isAboutSkill).flatMap(({ subject }) => subject ?? []);
    const about = skills.length === 0 ? "" : `${firstFew(skills, MOST_NAMED)}: `;
    const text = oneLine(`${about}${message} [${code}]`);
    return styled(level === "fault" ? "red" : "yellow", indent + text);
  });
}
