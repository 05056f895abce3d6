// What lasts from one shell command to the next, beside files: its current folder, and its links.

import { lstatSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { type CommandEnding, NextJail } from "@skapi/jail/run";
import type { Call, Frame } from "../call.ts";
import type { Permit } from "../gate.ts";
import { runInJail, type Site } from "./jailed.ts";

const REPORT = ".skapi-folder";
const LONGEST_FOLDER = 4096;

const nextJails = new WeakMap<Call, NextJail>();

export interface ShellEnding extends CommandEnding {
  /** Where the next command starts, unless that is the workspace. */
  folder?: string | undefined;
}

/** A nested skill or a subagent does not move the one that waits for it. */
function runOf({ use, callers, subagentDepth = 0 }: Frame): string {
  return use?.slice(0, use.lastIndexOf("/")) ?? `${callers.length} ${subagentDepth}`;
}

/** The command may have put anything in its place. */
function takeReport(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  const text = stats?.isFile() && stats.size <= LONGEST_FOLDER ? readFileSync(file, "utf8") : "";
  rmSync(file, { recursive: true, force: true });
  return /^(\/[^\0]*)\n$/.exec(text)?.[1];
}

/** Of what it gives, `links` has only the new ones. */
export async function runInShell(
  permit: Permit<{ command: string }>,
  site: Site,
  timeMs: number,
): Promise<ShellEnding> {
  const { frame, input } = permit;
  const argv = ["bash", "-c", input.command];
  const { jail, tmp, workspace } = site;
  if (tmp === undefined) return runInJail(permit, site, { argv, timeMs });

  const { state } = frame.call.tmp;
  const [run, top] = [runOf(frame), jail.pathOf(workspace)];
  const hook = { source: shippedPath("packages/jail/hooks/shell.sh"), at: "/jail/shell.sh" };
  const variables = [
    `BASH_ENV=${jail.pathOf(hook)}`,
    `SKAPI_FOLDER=${state.folders[run] ?? top}`,
    `SKAPI_REPORT=${jail.pathOf(tmp)}/${REPORT}`,
  ];
  if (!nextJails.has(frame.call)) nextJails.set(frame.call, new NextJail());
  const ending = await runInJail(permit, site, {
    argv: ["env", ...variables, ...argv],
    mounts: [hook],
    links: state.links,
    timeMs,
    next: nextJails.get(frame.call),
  });
  const folder = takeReport(join(tmp.source, REPORT)) ?? state.folders[run] ?? top;
  if (folder === top) delete state.folders[run];
  else state.folders[run] = folder;
  const known = new Set(state.links.map((link) => `${link.folder}/${link.name}`));
  state.links = ending.links;
  const links = ending.links.filter((link) => !known.has(`${link.folder}/${link.name}`));
  return { ...ending, links, folder: state.folders[run] };
}
