import { resolve } from "node:path";
import type { LoadOptions } from "./loader/read-skill.ts";
import { type Loaded, scanSkills } from "./loader/scan.ts";
import type { Skill } from "./skill.ts";

export type { Loaded, LoadOptions };

/** Loads a file, a skill's folder or a folder of skills. Never rejects, and runs no skill's code. */
export async function loadSkills(path: string, options: LoadOptions): Promise<Loaded> {
  const { skills, faults } = (await scanSkills(resolve(path), options)).loaded;
  const byName = new Map<string, Skill>();
  for (const skill of skills) {
    const { name } = skill.view;
    const first = byName.get(name) ?? skill;
    byName.set(name, first);
    if (first === skill) continue;
    const problem = `The name ${name} is taken by ${first.path}. Rename one of the two.`;
    faults.push({ name, path: skill.path ?? path, problem });
  }
  return { skills: [...byName.values()], faults };
}
