// What a path means. Nothing exists for the file tools but the places named here.

import { existsSync, readdirSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { isWithin, realPath } from "@skapi/host/paths";
import { unlessThrown } from "@skapi/protocol/result";
import { TMP } from "@skapi/jail/jail";
import type { CallersFiles } from "../binding.ts";
import { type Decision, type Frame, mayUse, workspaceOf } from "../call.ts";
import { declaredScope } from "../declared.ts";
import {
  absolutePath,
  type FileAccess,
  fileVerdict,
  isRelative,
  ownName,
  targetOf,
} from "./authority.ts";
import { nearestPath } from "./lookalikes.ts";
import { pathOfFile, SHELVES, spelledOut } from "./shelf.ts";

/** Where the model, and a program in the jail, find each part. */
export const MOUNTS = {
  workspace: "/workspace",
  skill: SHELVES.own,
  base: "/base",
  baseDiff: "/changes.diff",
  tmp: TMP,
} as const;

export interface Place {
  /** `owner` is the rest of the owner's disk, as far as the skill's authority goes. */
  area: keyof typeof MOUNTS | "owner";
  /** Inside a mount, which itself is "". For a skill's file, the whole path. On the owner's disk, the real one. */
  name: string;
  /** As whoever asked is to write it. */
  shown: string;
}

export interface PathInput {
  path: string;
  /** What a relative path starts in: for `Read` and its like the first, and for `readFile` the second. The third is `/skill`, with no way to the disk. */
  start: "workspace" | "skill" | "shelf";
}

export type Placed = Decision & { place: Place };

const MAX_PATH_LENGTH = 4096;

export function nothingAt(
  shown: string,
  advice = " Paths are relative to the workspace; Glob lists it.",
): Error {
  return Object.assign(new Error(`There is no ${shown}.${advice}`), { code: "ENOENT" });
}

export function mountedPlace(given: string): Place | undefined {
  const path = posix.resolve(MOUNTS.workspace, given.replace(/^\$task(?=\/|$)/, "."));
  if (Object.values(SHELVES).some((root) => isWithin(root, path)))
    return { area: "skill", name: path, shown: path };
  const found = Object.entries(MOUNTS).find(([, root]) => isWithin(root, path));
  if (found === undefined) return undefined;
  const [area, root] = found as [keyof typeof MOUNTS, string];
  const name = path.slice(root.length + 1);
  return { area, name, shown: area === "workspace" ? name || "." : path };
}

function onOwnersDisk(frame: Frame, operation: FileAccess, path: string): Placed {
  const target = targetOf(frame, absolutePath(frame, path));
  const { workspace } = frame.call.binding;
  const own = ownName(frame, target);
  const [area, name]: [Place["area"], string] =
    workspace && isWithin(workspace.dir, target)
      ? ["workspace", relative(workspace.dir, target)]
      : own === undefined
        ? ["owner", target]
        : ["skill", pathOfFile(frame, own)];
  return {
    operation,
    target,
    ...fileVerdict(frame, operation, target),
    place: { area, name, shown: path },
  };
}

/** A name that only looks like the model's must be judged itself, so it is found before the verdict. */
function nearOnOwnersDisk(frame: Frame, operation: FileAccess, path: string): Placed {
  const typed = onOwnersDisk(frame, operation, path);
  if (existsSync(typed.target)) return typed;
  const namesIn = (folder: string): string[] => unlessThrown(() => readdirSync(`/${folder}`)) ?? [];
  const real = unlessThrown(() => `/${nearestPath(typed.target.slice(1), namesIn)}`);
  if (real === undefined || real === typed.target) return typed;
  const near = onOwnersDisk(frame, operation, real);
  return near.verdict === "halt" ? typed : { ...near, place: { ...near.place, shown: path } };
}

function onShelf(frame: Frame, path: string): Place | undefined {
  const isWhole = /^[/$]/.test(path);
  const place = mountedPlace(spelledOut(frame, isWhole ? path : `${MOUNTS.skill}/${path}`));
  return place?.area === "skill" ? place : undefined;
}

function placeFor(frame: Frame, { path, start }: PathInput): Place | undefined {
  if (start === "shelf") return onShelf(frame, path);
  if (path.startsWith("~/") || workspaceOf(frame) === undefined) return undefined;
  const place = mountedPlace(spelledOut(frame, path));
  // A link in a plugin's instructions starts in the skill's folder.
  return place ?? (frame.skill.plugin && path.startsWith("../") ? onShelf(frame, path) : undefined);
}

/** Only for a skill that runs programs. What the owner has opened to it in the real /tmp comes first. */
function meansOwnTmp(frame: Frame, path: string): boolean {
  const declared = [...declaredScope(frame, "read"), ...declaredScope(frame, "write")];
  return (
    (mayUse(frame, "shell") || mayUse(frame, "scripts")) &&
    !declared.some(
      (root) => posix.isAbsolute(root) && isWithin(posix.resolve(root), posix.resolve(path)),
    )
  );
}

/** The places that the owner has approved are further ones for a model's `Read` and `Write`. */
export function decidePath(
  frame: Frame,
  operation: FileAccess,
  { path, start }: PathInput,
): Placed {
  if (path.length > MAX_PATH_LENGTH || path.includes("\0")) throw new Error("That is not a path.");
  if (start === "skill") return onOwnersDisk(frame, operation, path);
  const place = placeFor(frame, { path, start });
  if (place === undefined || (place.area === "tmp" && !meansOwnTmp(frame, path))) {
    if (start === "shelf") throw nothingAt(`file ${path}`, "");
    if (isRelative(path) || declaredScope(frame, operation).length === 0) throw nothingAt(path);
    return nearOnOwnersDisk(frame, operation, path);
  }
  if (operation === "write" && place.area !== "workspace" && place.area !== "tmp")
    throw new Error(`${place.shown} cannot be changed. Try again with a relative path.`);
  const target = posix.resolve(MOUNTS[place.area as keyof typeof MOUNTS], place.name);
  return { operation, target, verdict: "allow", place };
}

/** A program may have left links in the workspace, so the answer holds only while none runs. */
export function onDisk(
  files: CallersFiles | undefined,
  { area, name, shown }: Place,
  tmp?: string,
): string {
  if (area === "owner") return name;
  const root = {
    workspace: files?.dir,
    base: files?.base,
    baseDiff: files?.baseDiff,
    skill: undefined,
    tmp,
  }[area];
  const real = root && realPath(join(root, name));
  if (!root || !real || !isWithin(root, real)) throw nothingAt(shown);
  return real;
}
