import { mkdirSync, symlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SEALED_MODE } from "@skapi/jail/jail";
import { makeOnce, storedUntilExit } from "@skapi/jail/store";
import type { Frame } from "../call.ts";
import { isReserved } from "../files/authority.ts";
import { SKILL_FILE } from "@skapi/skill/loader/find";
import { isShared } from "@skapi/skill/permissions";
import { readFromSnapshot } from "@skapi/skill/loader/folder";

/** What a script sees of its skill. Another served skill's folder may lie inside this one's. */
export function filesForScripts(frame: Frame): string[] {
  const { files, folder, path } = frame.skill;
  if (folder === undefined) return [];
  return [...files.keys()].filter((name) => {
    const file = join(folder, name);
    return !SKILL_FILE.test(name) && file !== path && !isReserved(frame, file);
  });
}

/** What a shell sees of it. */
export function sharedFiles(frame: Frame): string[] {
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
export async function copyOf(frame: Frame, names: readonly string[]): Promise<string> {
  const contents = [frame.skill.digest, [...frame.skill.executables], names, sharedFiles(frame)];
  // A backup of the home would fail on a sealed file, and restore the folder without it.
  const copy = storedUntilExit(frame.call.binding.jailStore, "skill", contents);
  await makeOnce(copy, async (draft) => {
    for (const name of names) await copyFile(frame, name, join(draft, name));
  });
  return copy;
}
