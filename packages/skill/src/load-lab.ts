// For tests and benchmarks only.
import { Config } from "@skapi/host/home/config-schema";
import { loadSkills } from "./load.ts";
import type { Skill } from "./skill.ts";

export async function loadOne(path: string, { unsandboxed = false } = {}): Promise<Skill> {
  const { skills, faults } = await loadSkills(path, {
    config: Config.parse({}),
    isUnsandboxed: () => unsandboxed,
  });
  if (skills[0] === undefined) throw new Error(faults[0]?.problem);
  return skills[0];
}
