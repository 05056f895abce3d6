// Reads and writes a file whose path has been allowed.

import { constants, lstatSync, readdirSync } from "node:fs";
import { type FileHandle, mkdir, open } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { errnoOf, isDiskFull } from "@skapi/host/files";
import { formatSize } from "@skapi/protocol/units";
import { WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import { foldPath, pathProblem } from "@skapi/workspace/paths";
import type { Frame } from "../call.ts";
import type { Permit } from "../gate.ts";

/** The path is already resolved, so a link now is a swap; and a pipe must not hang the call. */
const SAFELY = constants.O_NOFOLLOW | constants.O_NONBLOCK;

async function plainFileSize(file: FileHandle, shown: string): Promise<number> {
  const stats = await file.stat();
  if (!stats.isFile()) throw new Error(`${shown} is not a plain file.`);
  return stats.size;
}

export function checkSize({ call }: Frame, bytes: number, what: string): void {
  const { payload } = call.binding.config.limits;
  if (bytes > payload) throw new Error(`${what} is over the limit of ${formatSize(payload)}.`);
}

export async function readPlainFile(
  { frame }: Permit,
  target: string,
  shown: string,
): Promise<Buffer> {
  await using file = await open(target, constants.O_RDONLY | SAFELY);
  checkSize(frame, await plainFileSize(file, shown), shown);
  return await file.readFile({ signal: frame.call.signal });
}

export function replaceContent(
  { frame }: Permit,
  target: string,
  content: Uint8Array,
): Promise<void> {
  return frame.call.write(async () => {
    frame.call.noteWrite(target, "tool");
    await mkdir(dirname(target), { recursive: true });
    await using file = await open(target, constants.O_WRONLY | constants.O_CREAT | SAFELY);
    await plainFileSize(file, target);
    await file.truncate();
    await file.writeFile(content);
  });
}

/** A name that is there already, and that some file system would take for a part of this new one. */
function twinOf(dir: string, name: string): string | undefined {
  let folder = dir;
  for (const part of name.split("/")) {
    const present = readdirSync(folder);
    if (!present.includes(part)) return present.find((one) => foldPath(one) === foldPath(part));
    folder = join(folder, part);
  }
  return undefined;
}

/** Refuses at once what would fail the whole call when its changes leave. Errors name no real path. */
export async function writeInWorkspace(
  permit: Permit,
  dir: string,
  target: string,
  content: Uint8Array,
): Promise<void> {
  const { call } = permit.frame;
  const name = relative(dir, target);
  const refuse = (why: string): Error => new Error(`Cannot write ${name || "."}: ${why}.`);
  const problem = pathProblem(name);
  if (problem !== undefined) throw refuse(problem);
  try {
    const before = lstatSync(target, { throwIfNoEntry: false });
    if (before?.isFile() === false) throw refuse("it is not a plain file");
    const twin = before ? undefined : twinOf(dir, name);
    if (twin !== undefined) throw refuse(`it differs from ${twin} only by letter case`);
    const growth = call.workspaceGrowth + content.length - (before?.size ?? 0);
    if (growth > WORKSPACE_LIMITS.bytes) throw refuse("the workspace is full");
    call.workspaceGrowth = growth;
    await replaceContent(permit, target, content);
  } catch (error) {
    const errno = errnoOf(error);
    if (errno === undefined) throw error;
    // The file is now half written, and must not reach the caller as a change.
    if (isDiskFull(error))
      call.fail({ code: "NO_ROOM", reason: "the disk is full", mayPass: true });
    throw refuse(errno === "ENOTDIR" ? "a file stands where its folder would" : errno);
  }
}
