import { resolve } from "node:path";
import type { LoadOptions } from "./loader/read-skill.ts";
import { type Loaded, scanSkills } from "./loader/scan.ts";

export type { Loaded, LoadOptions };

/** Loads a file, a skill's folder or a folder of skills. Never rejects, and runs no skill's code. */
export async function loadSkills(path: string, options: LoadOptions): Promise<Loaded> {
  return (await scanSkills(resolve(path), options)).loaded;
}
