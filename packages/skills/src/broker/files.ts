import { constants } from "node:fs";
import { type FileHandle, mkdir, open } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { decodeText } from "@skapi/host/files";
import { formatSize } from "@skapi/protocol/units";
import { SKILL_FILE } from "../loader/find.ts";
import { HANDLER_FILES, isDotted, readFromSnapshot } from "../loader/folder.ts";
import { type Decision, declaredVerdict, type Frame, type Verdict } from "./call.ts";
import { isWithin, realPath } from "./scope.ts";

type Access = "read" | "write";

const TASK = /^\$task(?=\/|$)/;
const MAX_PATH_LENGTH = 4096;
/** The path is already resolved, so a link now is a swap; and a pipe must not hang the call. */
const SAFELY = constants.O_NOFOLLOW | constants.O_NONBLOCK;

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

function fileVerdict(frame: Frame, access: Access, target: string): Verdict {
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
  return declaredVerdict(frame, access, (declared) => {
    // Others may write in `$task`, so a link there does not move the declared folder.
    const root = TASK.test(declared) ? absolutePath(frame, declared) : realPath(resolve(declared));
    return isWithin(root, target);
  });
}

async function authorizedPath(frame: Frame, access: Access, path: string): Promise<string> {
  const { target } = await frame.call.authorize(frame, (): Decision => {
    const real = realPath(absolutePath(frame, path));
    return { operation: access, target: real, ...fileVerdict(frame, access, real) };
  });
  return target;
}

async function plainFileSize(file: FileHandle, path: string): Promise<number> {
  const stats = await file.stat();
  if (!stats.isFile()) throw new Error(`${path} is not a plain file.`);
  return stats.size;
}

function checkSize({ call }: Frame, bytes: number, what: string): void {
  const { payload } = call.binding.config.limits;
  if (bytes > payload) throw new Error(`${what} is over the limit of ${formatSize(payload)}.`);
}

/** Of the skill's own files a model gets only the references, never the handler's source. */
export async function readFile(frame: Frame, path: string, by: "code" | "model"): Promise<string> {
  const { skill, call } = frame;
  const target = await authorizedPath(frame, "read", path);
  const name = ownName(frame, target);
  return call.transfer(async () => {
    if (skill.folder === undefined || name === undefined) {
      await using file = await open(target, constants.O_RDONLY | SAFELY);
      checkSize(frame, await plainFileSize(file, path), path);
      return decodeText(await file.readFile({ signal: call.signal }), path);
    }
    const isListed = by === "model" ? skill.references.includes(name) : skill.files.has(name);
    if (!isListed) throw noSuchFile(path);
    const content = readFromSnapshot(skill.folder, skill, name);
    checkSize(frame, content.length, path);
    return decodeText(content, path);
  });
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

async function replaceContent(target: string, text: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  await using file = await open(target, constants.O_WRONLY | constants.O_CREAT | SAFELY);
  await plainFileSize(file, target);
  await file.truncate();
  await file.writeFile(text);
}

export async function writeFile(frame: Frame, path: string, text: string): Promise<void> {
  const target = await authorizedPath(frame, "write", path);
  checkSize(frame, Buffer.byteLength(text), `The text for ${path}`);
  await frame.call.write(() => replaceContent(target, text));
}
