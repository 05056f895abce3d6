// Which scripts a run has: the skill's own, its plugin's, and those of the skills that it brought in.

import { posix } from "node:path";
import type { WantedPermission } from "@skapi/protocol/control/permissions";
import { findScript } from "@skapi/skill/loader/scripts";
import { type Frame, workspaceOf } from "../call.ts";
import { EVALS } from "../files/authority.ts";
import { notBroughtIn, type Shelved, shelfOf, shortPath, spelledOut } from "../files/shelf.ts";
import { filesForScripts } from "./copies.ts";

export function scriptNames(frame: Frame): string[] {
  return filesForScripts(frame).filter(
    (name) => frame.skill.scripts.has(name) && !EVALS.test(name),
  );
}

/** By the path that a model is told. */
export function scriptsInReach(host: Frame): Map<string, Shelved> {
  const all = shelfOf(host, scriptNames).values();
  return new Map(all.map((one) => [shortPath(one.frame, one.name), one]));
}

/** What would let this frame's scripts run, unless they can. */
export function whyNoScripts(frame: Frame): WantedPermission | undefined {
  const { skill, callers, isBroughtIn } = frame;
  const lacking = [skill, ...callers].find(({ permitted }) => !permitted.scripts);
  if (lacking) return { skill: lacking.view.name, what: "scripts" };
  // Its script would work in its host's workspace.
  const host = { ...frame, skill: callers.at(-1) ?? skill, callers: callers.slice(0, -1) };
  return isBroughtIn && workspaceOf(host) !== workspaceOf(frame)
    ? { skill: skill.view.name, what: "workspace" }
    : undefined;
}

export function scriptAt(host: Frame, given: string): Shelved {
  const path = given.trim();
  const full = posix.normalize(spelledOut(host, path.startsWith("../") ? `/skill/${path}` : path));
  const exact = shelfOf(host, scriptNames).get(full);
  if (exact) return exact;
  const scripts = scriptsInReach(host);
  const found = scripts.get(findScript([...scripts.keys()], path) ?? "");
  if (found) return found;
  const names = [...scripts.keys()].join(", ");
  throw notBroughtIn(host, full) ?? new Error(`There is no such script. There are: ${names}`);
}
