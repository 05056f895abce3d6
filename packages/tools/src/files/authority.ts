// Which of the owner's files a skill may read and write.

import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isWithin, realPath } from "@skapi/host/paths";
import { SKILL_FILE } from "@skapi/skill/loader/find";
import { HANDLER_FILES, isDotted } from "@skapi/skill/loader/folder";
import { isShared } from "@skapi/skill/permissions";
import { isPluginsFile } from "@skapi/skill/plugin";
import { SCRIPT_NAME } from "@skapi/skill/loader/warnings";
import { type Frame, takesWorkspace, type Verdict } from "../call.ts";
import { declaredVerdict } from "../declared.ts";

export type FileAccess = "read" | "write";

/** A skill's test cases, with the answers that its author wants. */
export const EVALS = /(?:^|\/)evals\//i;
const MAX_OWN_LINKS = 40;
const TASK = /^\$task(?=\/|$)/;

/** Whether it starts in the skill's own folder. */
export function isRelative(path: string): boolean {
  return !TASK.test(path) && !path.startsWith("~/") && !isAbsolute(path);
}

export function absolutePath({ call, skill }: Frame, path: string): string {
  if (TASK.test(path)) return resolve(call.taskDir, path.replace(TASK, "."));
  if (path.startsWith("~/")) return join(homedir(), path.slice(2));
  if (isAbsolute(path)) return resolve(path);
  if (skill.folder === undefined)
    throw Object.assign(new Error(`There is no file ${path}: the skill has no folder.`), {
      code: "ENOENT",
    });
  return resolve(skill.folder, path);
}

/** Its name in the skill's own folder, if it is in there. */
export function ownName({ skill }: Frame, target: string): string | undefined {
  if (skill.folder === undefined || !isWithin(skill.folder, target)) return undefined;
  return relative(skill.folder, target).replaceAll(sep, "/");
}

/** Where a path leads. In the skill's folder that is by the snapshot's links, not by today's. */
export function targetOf(frame: Frame, path: string, linksLeft = MAX_OWN_LINKS): string {
  const { folder = "", links } = frame.skill;
  const name = frame.call.isOwnFolder(path) ? undefined : ownName(frame, path);
  if (name === undefined) return realPath(path);
  const [link, target] = links.entries().find(([one]) => isWithin(one, name)) ?? [];
  if (link === undefined || target === undefined) return path;
  if (linksLeft === 0) throw new Error(`${name} leads through too many links.`);
  const next = resolve(folder, dirname(link), target, relative(link, name));
  return targetOf(frame, next, linksLeft - 1);
}

/** A skill's folder may lie inside a reserved one, and another reserved one inside it. */
function isReserved(frame: Frame, target: string): boolean {
  const { folder, path } = frame.skill;
  const own = ownName(frame, target) === undefined ? undefined : folder;
  return frame.call.binding.reserved.some(
    (root) => isWithin(root, target) && !(own && (isWithin(root, own) || root === path)),
  );
}

/** Whether one of the skill's files lies in another served skill, or in a home. */
export function isForeign(frame: Frame, name: string): boolean {
  const { folder = "", plugin } = frame.skill;
  const path = join(folder, name);
  if (!plugin || !isPluginsFile(name)) return isReserved(frame, path);
  const { reserved } = frame.call.binding;
  return reserved.some((root) => isWithin(root, path) && !isWithin(root, plugin.root));
}

/** The references that a model may ask for. Any other name is its mistake, not a violation. */
export function listedReferences(frame: Frame): string[] {
  const { skill } = frame;
  const shared = skill.privateTexts
    .map(({ source }) => source)
    .filter((name) => !SKILL_FILE.test(name) && isShared(skill, name));
  const references = new Set([...skill.references.filter((name) => !EVALS.test(name)), ...shared]);
  return [...references].filter((name) => !isForeign(frame, name));
}

/** Whether whoever asks gets only the usage of this reference, since it is a script. */
export function isSourceKept({ skill, actor }: Frame, name: string): boolean {
  const isScript = skill.scripts.has(name) || SCRIPT_NAME.test(name);
  return actor === "model" && isScript && !isShared(skill, name);
}

/** What a skill has outside any folder: a linked SKILL.md, or a handler beside a served file. */
function isLooseSkillFile({ call, skill }: Frame, target: string): boolean {
  const { reserved, served } = call.binding;
  if (served.values().some(({ path }) => path === target && path !== skill.path)) return true;
  if (!HANDLER_FILES.includes(basename(target))) return false;
  return reserved.some(
    (root) => SKILL_FILE.test(basename(root)) && dirname(root) === dirname(target),
  );
}

function wouldBeServed({ call }: Frame, target: string): boolean {
  const isSkillFile = SKILL_FILE.test(basename(target));
  const { roots } = call.binding;
  return roots.some((root) => (isSkillFile ? isWithin(root, target) : root === target));
}

function withinDeclared(frame: Frame, access: FileAccess, target: string): Verdict {
  return declaredVerdict(frame, access, (declared) => {
    // Others may write in `$task`, so a link there does not move the declared folder.
    const root = TASK.test(declared) ? absolutePath(frame, declared) : realPath(resolve(declared));
    return isWithin(root, target);
  });
}

export function fileVerdict(frame: Frame, access: FileAccess, target: string): Verdict {
  // The one part of skapi's home that is open, and only to the call that it was laid out for. With
  // no workspace, a skill that is written for one must not be halted for using its empty stand-in.
  if (frame.call.isOwnFolder(target))
    return takesWorkspace(frame) ? { verdict: "allow" } : withinDeclared(frame, access, target);
  const halt = (reason: string): Verdict => ({ verdict: "halt", reason });
  const name = ownName(frame, target);
  const { path, folder, files } = frame.skill;
  const isBeside = path && !folder && files.has(relative(dirname(path), target));
  if (access === "write" && (name !== undefined || target === path || isBeside)) {
    return halt("a skill never writes its own files");
  }
  if (isReserved(frame, target) || (name === undefined && isLooseSkillFile(frame, target))) {
    return halt("in skapi's home or another skill's folder");
  }
  if (access === "write" && wouldBeServed(frame, target))
    return halt("it would be served as a skill");
  if (isWithin("/proc", target)) return halt("/proc shows the agent's memory and environment");
  if (name !== undefined) {
    return isDotted(name) ? halt("a skill never reads its own dotfiles") : { verdict: "allow" };
  }
  return withinDeclared(frame, access, target);
}

/** An import is a read too, and another served skill's folder may lie inside this one's. */
export function foreignImport(frame: Frame, sources: readonly string[]): string | undefined {
  const { folder } = frame.skill;
  if (folder === undefined) return undefined;
  const inner = frame.call.binding.reserved.filter((root) => root.startsWith(folder + sep));
  const paths = inner.length === 0 ? [] : sources.map((name) => join(folder, name));
  return paths.find((path) => inner.some((root) => isWithin(root, path)));
}
