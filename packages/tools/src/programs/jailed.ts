import { posix } from "node:path";
import type { Cell, Jail, KeptLink, Mount, Sealed } from "@skapi/jail/jail";
import { assembleKit, equip, type Kit, sealedInterpreter } from "@skapi/jail/kit";
import { openJail } from "@skapi/jail/open";
import type { CommandEnding, NextJail } from "@skapi/jail/run";
import { commandToAllow } from "@skapi/protocol/control/wanted";
import { type Frame, workspaceOf } from "../call.ts";
import type { Permit } from "../gate.ts";
import { packagesOf } from "@skapi/skill/permissions";
import { MOUNTS } from "../files/places.ts";
import { folderPath, rootPath } from "../files/shelf.ts";
import { pathInPlugin } from "@skapi/skill/plugin";
import { sharedMounts } from "./copies.ts";
import { jailLimits, stopForOwner } from "./limits.ts";
import { whenThereIsRoom } from "./queue.ts";
import { runWithRepository } from "./repository.ts";

/** What a script and a shell both get. */
export interface Site {
  jail: Jail;
  workspace: Mount;
  /** The called skill's first. */
  shared: Mount[];
  /** The session's. A nested skill that is kept from the workspace is kept from this too. */
  tmp: Mount | undefined;
}

export interface Invocation {
  argv: string[];
  stdin?: string | undefined;
  mounts?: Mount[];
  links?: readonly KeptLink[];
  /** All the skill's files, for a script. Without it, the skill's folder is the shared files. */
  sealed?: Mount | undefined;
  next?: NextJail | undefined;
  /** Default: all that the owner allows. */
  timeMs?: number;
}

/** There is no other way to run a program, so without a jail the call fails. */
export async function siteOf(frame: Frame): Promise<Site> {
  const jail = await openJail();
  if (!jail.ok) return frame.call.fail({ reason: `No program can run here. ${jail.error}` });
  return {
    jail: jail.value,
    workspace: { source: workspaceOf(frame)?.dir ?? frame.call.scratchDir, at: MOUNTS.workspace },
    tmp:
      workspaceOf(frame) === frame.call.binding.workspace
        ? { source: frame.call.tmp.files, at: MOUNTS.tmp }
        : undefined,
    shared: await sharedMounts(frame),
  };
}

function sharedPath({ jail, shared }: Site, path: string): string {
  return jail.pathOf(shared.find(({ at }) => at === path)!);
}

/** Where a program finds the skill's plugin, or without one its folder. */
export function rootInJail(frame: Frame, site: Site, sealed: Mount | undefined): string {
  return sealed ? site.jail.pathOf(sealed) : sharedPath(site, rootPath(frame));
}

/** Other agents name the skill's folder and its plugin's in these. */
function folderVariables(frame: Frame, site: Site, sealed: Mount | undefined): Cell["env"] {
  const root = rootInJail(frame, site, sealed);
  const folder = sealed
    ? posix.join(root, pathInPlugin(frame.skill, "."))
    : sharedPath(site, folderPath(frame));
  const plugin = frame.skill.plugin && { CLAUDE_PLUGIN_ROOT: root };
  return { SKILL_DIR: folder, CLAUDE_SKILL_DIR: folder, ...plugin };
}

function baseMounts(frame: Frame): Mount[] {
  return (["base", "baseDiff"] as const).flatMap((part) => {
    const source = workspaceOf(frame)?.[part];
    return source === undefined ? [] : { source, at: MOUNTS[part] };
  });
}

function sealedWith({ skill }: Frame, kit: Kit, folder: Mount): Sealed {
  const paths = new Map(
    [...new Set(skill.scripts.values())].map((name) => [name, sealedInterpreter(kit, name)]),
  );
  const interpreters = [...skill.scripts].flatMap(([script, name]) => {
    const path = paths.get(name);
    return path === undefined ? [] : [[pathInPlugin(skill, script), path] as const];
  });
  return { folder, interpreters: new Map(interpreters) };
}

async function cellOf(frame: Frame, site: Site, program: Invocation): Promise<Cell> {
  const { call, skill } = frame;
  const { jailStore, reserved, roots } = call.binding;
  const wanted = packagesOf(skill);
  const kit = await assembleKit(jailStore, wanted);
  const what = skill.permitted.scripts ? "scripts" : "shell";
  const allow = commandToAllow({ skill: skill.view.name, what });
  if (wanted.python.length > 0 && kit.packages === undefined)
    call.fail({ reason: `Its Python packages are not built for this Python. Run: ${allow}` });
  if (wanted.npm.length > 0 && kit.nodePackages === undefined)
    call.fail({ reason: `Its npm packages are not installed. Run: ${allow}` });
  const equipment = await equip(
    site.jail,
    kit,
    site.shared.map((mount) => site.jail.pathOf(mount)),
  );
  return {
    argv: program.argv,
    stdin: program.stdin,
    env: { ...equipment.env, ...folderVariables(frame, site, program.sealed) },
    workspace: site.workspace,
    tmp: site.tmp,
    links: program.links,
    installations: equipment.installations,
    concealed: [...equipment.concealed, ...reserved, ...roots],
    readable: [
      ...equipment.readable,
      ...site.shared,
      ...baseMounts(frame),
      ...(program.mounts ?? []),
    ],
    sealed: program.sealed && sealedWith(frame, kit, program.sealed),
  };
}

export async function runInJail(
  { frame }: Permit,
  site: Site,
  program: Invocation,
): Promise<CommandEnding> {
  const { call } = frame;
  const { limits } = call.binding.config;
  const { next, timeMs = limits.command_time } = program;
  const cell = await cellOf(frame, site, program);
  const options = { limits: jailLimits(limits, timeMs), signal: call.signal, next };
  call.noteWrite(site.workspace.source, "program");
  if (site.tmp) {
    call.noteWrite(site.tmp.source, "program");
    // It can take what earlier turns left there to the caller, so this turn answers for all of that.
    const earlier = call.tmp.earlierNotes;
    if (earlier.length > 0) call.unlessStopped(await call.binding.guard.replay(earlier));
  }
  const outcome = await whenThereIsRoom(frame, () =>
    runWithRepository(frame, site.jail, cell, options),
  );
  const { stoppedBy } = outcome;
  if (stoppedBy === undefined) return outcome;
  const reason = stopForOwner(stoppedBy, limits, timeMs);
  if (outcome.emptied === "tmp") call.tmp.state.links = [];
  if (outcome.emptied === "workspace")
    call.fail({ code: "NO_ROOM", reason: `${reason} Or the disk is full.`, mayPass: true });
  call.log(reason);
  return outcome;
}
