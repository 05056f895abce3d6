import { mkdirSync, symlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Mount, SEALED_MODE } from "@skapi/jail/jail";
import { makeOnce, storedUntilExit } from "@skapi/jail/store";
import type { Frame } from "../call.ts";
import { isForeign } from "../files/authority.ts";
import { folderPath, rootPath, type Shelved, shelfOf } from "../files/shelf.ts";
import { broughtIn } from "../siblings.ts";
import { pathInPlugin } from "@skapi/skill/plugin";
import { SKILL_FILE } from "@skapi/skill/loader/find";
import { isShared } from "@skapi/skill/permissions";
import { readFromSnapshot } from "@skapi/skill/loader/folder";

/** What a script sees of its skill. Another served skill's folder may lie inside this one's. */
export function filesForScripts(frame: Frame): string[] {
  const { files, folder, path } = frame.skill;
  if (folder === undefined) return [];
  return [...files.keys()].filter((name) => {
    const file = join(folder, name);
    return !SKILL_FILE.test(name) && file !== path && !isForeign(frame, name);
  });
}

/** What a shell sees of it. */
function sharedFiles(frame: Frame): string[] {
  const { skill } = frame;
  if (skill.permitted.share.length === 0) return [];
  return filesForScripts(frame).filter((name) => isShared(skill, name) && !skill.links.has(name));
}

async function copyFile(frame: Frame, name: string, copy: string): Promise<void> {
  const { skill } = frame;
  mkdirSync(dirname(copy), { recursive: true });
  const target = skill.links.get(name);
  if (target !== undefined) return symlinkSync(target, copy);
  const content = readFromSnapshot(skill.folder ?? "", skill, name);
  // An archive or a checkout often loses the mode, and one script may start another.
  const isProgram =
    skill.executables.has(name) || Buffer.from(content.subarray(0, 2)).toString() === "#!";
  const rights = isShared(skill, name) ? 0o600 : SEALED_MODE;
  await writeFile(copy, content, { mode: rights | (isProgram ? 0o100 : 0) });
}

/**
 * A folder with these files as they were approved, sealed unless they are shared. The skill's own folder is never shown to a
 * program: it may be edited at any moment, and holds dotfiles.
 */
async function copyOf({ call }: Frame, files: Map<string, Shelved>): Promise<string> {
  const contents = Array.from(files, ([path, { frame, name }]) => {
    const { skill } = frame;
    return [path, skill.files.get(name), skill.executables.has(name), isShared(skill, name)];
  });
  // A backup of the home would fail on a sealed file, and restore the folder without it.
  const copy = storedUntilExit(call.binding.jailStore, "skill", contents);
  await makeOnce(copy, async (draft) => {
    for (const [path, { frame, name }] of files) await copyFile(frame, name, join(draft, path));
  });
  return copy;
}

/** Laid out as in its plugin, since a script finds the others from its own path. */
export function copyForScripts(frame: Frame): Promise<string> {
  const names = filesForScripts(frame);
  return copyOf(
    frame,
    new Map(names.map((name) => [pathInPlugin(frame.skill, name), { frame, name }])),
  );
}

/** The shared files of the skill, of its plugin and of those that it has brought in. */
export async function sharedMounts(frame: Frame): Promise<[own: Mount, ...others: Mount[]]> {
  const paths = shelfOf(frame, sharedFiles);
  const mountAt = async (at: string): Promise<Mount> => {
    const under = paths.entries().filter(([path]) => path.startsWith(`${at}/`));
    const files = new Map(under.map(([path, file]) => [path.slice(at.length + 1), file]));
    return { source: await copyOf(frame, files), at };
  };
  const all = [frame, ...broughtIn(frame)].flatMap((one) => [folderPath(one), rootPath(one)]);
  const others = [...new Set(all)].filter((at) => at !== folderPath(frame));
  return Promise.all([mountAt(folderPath(frame)), ...others.map(mountAt)]);
}
