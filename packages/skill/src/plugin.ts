// A plugin's own files are files of each of its skills, named by the way to them from the skill's
// folder, such as `../../agents/critic.md`. So one digest, snapshot and guard cover both.

import { basename, join, posix, relative } from "node:path";

export interface SkillPlugin {
  name: string;
  /** Its folder, as a real path. */
  root: string;
}

export interface InPlugin {
  folder: string | undefined;
  plugin?: SkillPlugin | undefined;
}

export function isPluginsFile(name: string): boolean {
  return name.startsWith("../");
}

/** Where a skill's file lies in its plugin, or without one in its own folder. */
export function pathInPlugin({ folder, plugin }: InPlugin, name: string): string {
  return posix.join(plugin && folder ? relative(plugin.root, folder) : "", name);
}

/** The other way round. */
export function nameInSkill({ folder, plugin }: InPlugin, path: string): string {
  return plugin && folder ? relative(folder, join(plugin.root, path)) : path;
}

/** Instructions name a skill as its author knows it: also by its folder, and after its plugin. */
export function skillNamed<One extends InPlugin & { view: { name: string } }>(
  skills: readonly One[],
  given: string,
): One | undefined {
  const wanted = given.trim().replace(/^\//, "");
  const named = (nameOf: (one: One) => string): One[] =>
    skills.filter((one) =>
      [nameOf(one), one.plugin && `${one.plugin.name}:${nameOf(one)}`].includes(wanted),
    );
  const [byFolder, other] = named(({ folder, view }) => basename(folder ?? view.name));
  return named(({ view }) => view.name)[0] ?? (other ? undefined : byFolder);
}
