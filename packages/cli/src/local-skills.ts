import { resolve } from "node:path";
import type { Config } from "@skapi/host/home/config-schema";
import { SkapiError } from "@skapi/protocol/errors";
import { loadSkills } from "@skapi/skills/load";
import type { Skill, SkillFault } from "@skapi/skills/skill";

export interface LocalSkills {
  skills: Skill[];
  faults: SkillFault[];
}

export function faultText({ path, problem }: SkillFault): string {
  return problem.includes(path) ? problem : `${path}: ${problem}`;
}

/** Loads skills in this process, with no daemon. Fails when there is not one. */
export async function loadLocally(
  paths: string[],
  options: { config: Config; unsandboxed: boolean },
): Promise<LocalSkills> {
  const loaded = await Promise.all(paths.map((path) => loadSkills(resolve(path), options)));
  const skills = loaded.flatMap((one) => one.skills);
  const faults = loaded.flatMap((one) => one.faults);
  if (skills.length > 0) return { skills, faults };
  throw new SkapiError("BAD_SKILL", faults.map(faultText).join("\n"));
}
