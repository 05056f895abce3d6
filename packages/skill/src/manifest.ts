// A skill as a value that can be stored beside copies of its files, and made again from them.

import { join } from "node:path";
import { type OwnFile, readMatching, snapshotOf } from "./loader/folder.ts";
import { assembleSkill, headingOf } from "./loader/read-skill.ts";
import { readSkapiBlock } from "./loader/skapi-block.ts";
import type { SkillPlugin } from "./plugin.ts";
import type { Bundle, Skill } from "./skill.ts";

/** Only what was read from disk, so a later release makes of it what it would of the folder. */
export interface SkillManifest {
  name: string;
  place: string;
  path: string;
  folder: string | undefined;
  plugin?: SkillPlugin | undefined;
  source: string;
  digest: string;
  files: [name: string, file: { link: string } | { digest: string; isExecutable: boolean }][];
  /** Bundling needs the folder. */
  bundle: Bundle | undefined;
}

/** A handler outside the sandbox reads its folder as it is, so no copy could hold for it. */
export function hasSnapshots({ path, runner }: Skill): boolean {
  return path !== undefined && (runner.type === "prompt" || runner.type === "sandboxed");
}

export function manifestOf(skill: Skill): SkillManifest {
  const { view, place = "", path = "", folder, plugin, source, digest, runner } = skill;
  const files = Array.from(skill.files, ([name, own]): SkillManifest["files"][number] => {
    const link = skill.links.get(name);
    const isExecutable = skill.executables.has(name);
    return [name, link === undefined ? { digest: own, isExecutable } : { link }];
  });
  const bundle = "bundle" in runner ? runner.bundle : undefined;
  return { name: view.name, place, path, folder, plugin, source, digest, files, bundle };
}

/** Rejects unless each file is whole in `copies`. It never looks at the skill's folder. */
export async function skillFrom(manifest: SkillManifest, copies: string): Promise<Skill> {
  const { name, source, digest, files, bundle } = manifest;
  const own = files.values().map(([path, file]): [string, OwnFile] => {
    if ("link" in file) return [path, file];
    const content = readMatching(join(copies, file.digest), file.digest);
    if (content === undefined) throw new Error(`${path} is lost or damaged`);
    return [path, { content, isExecutable: file.isExecutable }];
  });
  const heading = headingOf(source, name, []);
  const skill = await assembleSkill(
    { ...manifest, runner: bundle ? { type: "sandboxed", bundle } : { type: "prompt" } },
    heading,
    readSkapiBlock(heading.document, heading.warnings),
    { ...snapshotOf(own), copies },
  );
  if (skill.digest !== digest) throw new Error("it no longer declares what it did");
  return skill;
}
