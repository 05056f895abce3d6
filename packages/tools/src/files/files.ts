import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { decodeText } from "@skapi/host/files";
import { isWithin, realPath } from "@skapi/host/paths";
import { SKILL_FILE } from "@skapi/skill/loader/find";
import { HANDLER_FILES, isDotted, readFromSnapshot } from "@skapi/skill/loader/folder";
import { overwritten } from "./overwrite.ts";
import { type Decision, declaredVerdict, type Frame, type Verdict } from "../call.ts";
import { checkSize, readPlainFile, replaceContent, workspaceOf, writeInWorkspace } from "./disk.ts";

type FileAccess = "read" | "write";

const TASK = /^\$task(?=\/|$)/;
const MAX_PATH_LENGTH = 4096;
const MAX_LISTED_FILES = 100_000;

function noSuchFile(path: string): Error {
  return Object.assign(new Error(`There is no file ${path}.`), { code: "ENOENT" });
}

/** Whether it starts in the skill's own folder. */
export function isRelative(path: string): boolean {
  return !TASK.test(path) && !path.startsWith("~/") && !isAbsolute(path);
}

function absolutePath({ call, skill }: Frame, path: string): string {
  if (path.length > MAX_PATH_LENGTH || path.includes("\0")) throw new Error("That is not a path.");
  if (TASK.test(path)) return resolve(call.taskDir, path.replace(TASK, "."));
  if (path.startsWith("~/")) return join(homedir(), path.slice(2));
  if (isAbsolute(path)) return resolve(path);
  if (skill.folder === undefined) throw noSuchFile(`${path}: the skill has no folder`);
  return resolve(skill.folder, path);
}

/** Its name in the skill's own folder, if it is in there. */
function ownName({ skill }: Frame, target: string): string | undefined {
  if (skill.folder === undefined || !isWithin(skill.folder, target)) return undefined;
  return relative(skill.folder, target).replaceAll(sep, "/");
}

/** A skill's folder may lie inside a reserved one, and another reserved one inside it. */
export function isReserved(frame: Frame, target: string): boolean {
  const { folder, path } = frame.skill;
  const own = ownName(frame, target) === undefined ? undefined : folder;
  return frame.call.binding.reserved.some(
    (root) => isWithin(root, target) && !(own && (isWithin(root, own) || root === path)),
  );
}

/** The references that a model may ask for. Any other name is its mistake, not a violation. */
export function listedReferences(frame: Frame): string[] {
  const { references, folder = "" } = frame.skill;
  return references.filter((name) => !isReserved(frame, join(folder, name)));
}

function isInWorkspace({ call }: Frame, target: string): boolean {
  const { workspace } = call.binding;
  return workspace !== undefined && isWithin(workspace.dir, target);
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

function fileVerdict(frame: Frame, access: FileAccess, target: string): Verdict {
  // The one part of skapi's home that is open, and only to the call that it was laid out for.
  if (isInWorkspace(frame, target))
    return workspaceOf(frame) ? { verdict: "allow" } : withinDeclared(frame, access, target);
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

async function authorizedPath(frame: Frame, access: FileAccess, path: string): Promise<string> {
  const { target } = await frame.call.authorize(frame, (): Decision => {
    const real = realPath(absolutePath(frame, path));
    return { operation: access, target: real, ...fileVerdict(frame, access, real) };
  });
  return target;
}

/** A program may change the workspace's links, so there the path is resolved again, in turn. */
function steadily<Value>(frame: Frame, target: string, use: () => Promise<Value>): Promise<Value> {
  if (!isInWorkspace(frame, target)) return use();
  return frame.call.inOrder(async () => {
    if (realPath(target) !== target) throw new Error("The file has been replaced by a link.");
    return use();
  });
}

/** Of the skill's own files a model gets only the references, never the handler's source. */
export async function readBytes(frame: Frame, path: string): Promise<Uint8Array> {
  const { skill, call, actor } = frame;
  const target = await authorizedPath(frame, "read", path);
  const name = isInWorkspace(frame, target) ? undefined : ownName(frame, target);
  if (skill.folder === undefined || name === undefined)
    return steadily(frame, target, () => call.transfer(() => readPlainFile(frame, target, path)));

  const isListed = actor === "model" ? skill.references.includes(name) : skill.files.has(name);
  if (!isListed) throw noSuchFile(path);
  const { folder } = skill;
  const content = await call.transfer(async () => readFromSnapshot(folder, skill, name));
  checkSize(frame, content.length, path);
  return content;
}

export async function readFile(frame: Frame, path: string): Promise<string> {
  return decodeText(await readBytes(frame, path), path);
}

/** The plain files under a folder, relative to it, less those that the skill could not read. */
export async function listFiles(frame: Frame, path: string): Promise<string[]> {
  const target = await authorizedPath(frame, "read", path);
  const own = isInWorkspace(frame, target) ? undefined : ownName(frame, target);
  if (own !== undefined) {
    const prefix = own === "" ? "" : `${own}/`;
    const names = [...frame.skill.files.keys()].filter((name) => name.startsWith(prefix));
    const open = names.filter((name) => !isReserved(frame, absolutePath(frame, name)));
    return open.map((name) => name.slice(prefix.length)).sort();
  }

  const names: string[] = [];
  async function visit(folder: string): Promise<void> {
    frame.call.signal.throwIfAborted();
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const full = join(folder, entry.name);
      if (!isInWorkspace(frame, full) && fileVerdict(frame, "read", full).verdict === "halt")
        continue;
      if (entry.isDirectory()) await visit(full);
      else if (entry.isFile() && names.push(relative(target, full)) > MAX_LISTED_FILES)
        throw new Error(`${path} has more than ${MAX_LISTED_FILES} files.`);
    }
  }
  await steadily(frame, target, () => visit(target));
  return names.sort();
}

/** An import is a read too, and another served skill's folder may lie inside this one's. */
export async function authorizeImports(frame: Frame, sources: readonly string[]): Promise<void> {
  const { folder } = frame.skill;
  if (folder === undefined) return;
  const inner = frame.call.binding.reserved.filter((root) => root.startsWith(folder + sep));
  const paths = inner.length === 0 ? [] : sources.map((name) => join(folder, name));
  const taken = paths.find((path) => inner.some((root) => isWithin(root, path)));
  if (taken !== undefined) await authorizedPath(frame, "read", taken);
}

export async function writeFile(
  frame: Frame,
  path: string,
  content: string | Uint8Array,
): Promise<void> {
  const { call, actor } = frame;
  const { workspace } = call.binding;
  const target = await authorizedPath(frame, "write", path);
  checkSize(frame, Buffer.byteLength(content), `The text for ${path}`);
  if (workspace === undefined || !isInWorkspace(frame, target))
    return call.write(() => replaceContent(target, Buffer.from(content)));

  // P9. The name is looked at when the file leaves, as is all that a handler writes.
  const isModels = actor === "model" && typeof content === "string";
  const text = isModels ? (await call.clearArguments({ content })).content : undefined;
  await steadily(frame, target, async () => {
    if (text === undefined) return writeInWorkspace(frame, workspace, target, Buffer.from(content));
    const old = existsSync(target) ? await readPlainFile(frame, target, path) : undefined;
    return writeInWorkspace(frame, workspace, target, overwritten(old, path, text, undefined));
  });
}
