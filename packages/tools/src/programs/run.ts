// The two ways to run a program. They differ because a shell that can read a script can disguise it.

import { randomUUID } from "node:crypto";
import { join, posix } from "node:path";
import { type Mount, UNLISTED } from "@skapi/jail/jail";
import type { CommandEnding } from "@skapi/jail/run";
import { messageOf } from "@skapi/protocol/errors";
import { commandToAllow } from "@skapi/protocol/control/wanted";
import { shellWord } from "@skapi/protocol/shell";
import { formatSize, KIB } from "@skapi/protocol/units";
import type { Decision, Frame } from "../call.ts";
import type { Permit, Tool } from "../gate.ts";
import { rootPath, type Shelved, shortPath } from "../files/shelf.ts";
import { scriptAt, whyNoScripts } from "./scripts.ts";
import { nameInSkill, pathInPlugin } from "@skapi/skill/plugin";
import { copyForScripts } from "./copies.ts";
import { rootInJail, runInJail, type Site, siteOf } from "./jailed.ts";
import { usualTimeout } from "./limits.ts";
import { sortScriptsTmp } from "./script-copies.ts";
import { runInShell, type ShellEnding } from "./shell-state.ts";
import { withoutEcho, withoutSource } from "./source-lines.ts";
import { isShared } from "@skapi/skill/permissions";
import { leadsToScripts } from "@skapi/skill/loader/scripts";

export interface ScriptRequest {
  script: string;
  args: string[];
  stdin?: string | undefined;
}

export type CommandResult = ShellEnding & {
  warning: string | undefined;
  /** The files that a script wrote in /tmp, and that are not kept. */
  deleted: string[];
};

/** Linux takes no longer argument. */
const MAX_COMMAND_BYTES = 127 * KIB;
const DENIED = /Permission denied|EACCES/;

function decideRun(command: string): Decision {
  if (command.includes("\0")) throw new Error("A command cannot hold a NUL character.");
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new Error(
      `A command is at most ${formatSize(MAX_COMMAND_BYTES)}. Put the rest in a file.`,
    );
  }
  return { operation: "run", target: command, verdict: "allow" };
}

/** A fault of the jail's is the owner's to mend, and its words name real paths. */
async function inJail(
  { frame }: Permit,
  script: ScriptRequest | undefined,
  work: (site: Site) => Promise<ShellEnding>,
): Promise<CommandResult> {
  const { call } = frame;
  const fail = (error: unknown): never => call.fail({ reason: messageOf(error) });
  const site = await siteOf(frame).catch(fail);
  const ending = await work(site).catch(fail);
  const files = ending.written.map((path) => ({
    path,
    file: join(site.workspace.source, path),
    before: undefined,
  }));
  const { asked, deleted } = await sortScriptsTmp(
    frame,
    script ? ending.writtenInTmp : [],
    script?.args ?? [],
  ).catch(fail);
  const checked = await call.binding.guard.checkFiles(
    [...files, ...asked],
    script ? "script" : "shell",
  );
  return { ...ending, deleted, warning: call.unlessStopped(checked) };
}

function checkMayRun(frame: Frame): void {
  const wanted = whyNoScripts(frame);
  if (wanted === undefined) return;
  const allow = commandToAllow(wanted);
  if (frame.isBroughtIn) {
    frame.call.log(
      `Its model wanted a script of ${frame.skill.view.name}. To allow that, run: ${allow}`,
      wanted,
    );
    throw new Error("That skill's scripts cannot be run.");
  }
  throw Object.assign(new Error(`It may not run scripts. Its owner allows that with: ${allow}`), {
    code: "NOT_ALLOWED",
  });
}

function decideScript(host: Frame, { script, args }: ScriptRequest): Decision & Shelved {
  const { call } = host;
  checkMayRun(host);
  const { frame, name } = scriptAt(host, script);
  checkMayRun(frame);
  if (args.some((one) => leadsToScripts(one) || one.includes(call.binding.jailStore))) {
    throw new Error("An argument may not lead out of the workspace. Give paths without ../");
  }
  return { ...decideRun([shortPath(frame, name), ...args].map(shellWord).join(" ")), frame, name };
}

/** Undefined where the jail cannot seal the skill's files, so that a script sees only the shared ones. */
async function sealedFolder(frame: Frame, { jail }: Site): Promise<Mount | undefined> {
  if (jail.whyUnsealed !== undefined) return undefined;
  // A new name each time, since a stack trace gives the last one away.
  return { source: await copyForScripts(frame), at: `${UNLISTED}/${randomUUID()}` };
}

/** With no line of a script's source, and with the folder under the name that a model knows. */
function asShown(frame: Frame, root: string, outcome: CommandEnding): CommandEnding {
  const { skill, call } = frame;
  const sources = new Map(
    skill.privateTexts
      .filter(({ source }) => skill.scripts.has(source) && !isShared(skill, source))
      .map(({ source, text }) => [pathInPlugin(skill, source), text]),
  );
  const shown = (text: string): string =>
    withoutSource(text, root, sources).replaceAll(root, rootPath(frame));
  const denied = outcome.stderr
    .split("\n")
    .find((line) => line.includes(root) && DENIED.test(line));
  const path =
    denied?.slice(denied.lastIndexOf(root) + root.length + 1).split(/[\s:'"]/, 1)[0] ?? "";
  const name = nameInSkill(skill, posix.normalize(path));
  if (skill.files.has(name)) {
    const wanted = { skill: skill.view.name, what: "share", value: name } as const;
    call.log(
      `A program that a script started was kept from a file of the skill's. To give it to programs and callers, run: ${commandToAllow(wanted)}`,
      wanted,
    );
  }
  return {
    ...outcome,
    stdout: shown(outcome.stdout),
    stderr: shown(withoutEcho(outcome.stderr, sources)),
  };
}

function runScript(permit: Permit<ScriptRequest, Decision & Shelved>): Promise<CommandResult> {
  const {
    decision: { frame, name },
    input: { args, stdin },
  } = permit;
  return inJail(permit, permit.input, async (site) => {
    const sealed = await sealedFolder(frame, site);
    if (sealed === undefined && !isShared(frame.skill, name))
      throw new Error(
        `${site.jail.whyUnsealed} So ${name} runs only if it is shared. See: skapi doctor`,
      );
    const root = rootInJail(frame, site, sealed);
    // A sibling's script runs with that skill's own files and packages.
    const outcome = await runInJail({ ...permit, frame }, site, {
      argv: [frame.skill.scripts.get(name)!, `${root}/${pathInPlugin(frame.skill, name)}`, ...args],
      stdin,
      sealed,
    });
    return asShown(frame, root, outcome);
  });
}

/** Runs one of the skill's own scripts, which sees all its files but SKILL.md. */
export const SCRIPT: Tool<ScriptRequest, Decision & Shelved, CommandResult> = {
  decide: decideScript,
  flows: () => ({ script: "stays", args: "program", stdin: "program" }),
  isOrdered: () => true,
  run: runScript,
};

/** Runs whatever a model wrote, which sees of the skill's files only the shared ones. */
export const SHELL: Tool<
  { command: string; timeout: number | undefined },
  Decision,
  CommandResult
> = {
  decide: (_, { command }) => decideRun(command),
  flows: () => ({ command: "program", timeout: "stays" }),
  isOrdered: () => true,
  run: (permit) =>
    inJail(permit, undefined, (site) =>
      runInShell(
        permit,
        site,
        permit.input.timeout ?? usualTimeout(permit.frame.call.binding.config.limits),
      ),
    ),
};
