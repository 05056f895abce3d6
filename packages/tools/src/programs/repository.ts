// The git repository that programs find in a workspace which came with a history.

import { lstatSync, mkdirSync, rmSync, type Stats, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Cell, Jail, Mount } from "@skapi/jail/jail";
import { type CommandEnding, runJailed, type RunOptions } from "@skapi/jail/run";
import { STAGED_REF } from "@skapi/workspace/received-history";
import type { CallersHistory } from "../binding.ts";
import { type Frame, historyOf } from "../call.ts";

const LINK = ".git";

/** All its settings are here. The attributes keep the caller's from converting what git compares. */
const BUILD = `set -e
export HOME=/nonexistent GIT_CONFIG_NOSYSTEM=1 GIT_DIR=$PWD
git init -q --bare --template=
git config core.bare false
mkdir info
echo '* -text -ident -filter !eol !working-tree-encoding' >info/attributes
git -c pack.compression=1 fast-import --quiet <"$1"
git symbolic-ref HEAD "refs/heads/$3"
git remote add origin "$GIT_DIR"
git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$4"
git config "branch.$3.remote" origin
git config "branch.$3.merge" "refs/heads/$4"
cd "$2"
git read-tree ${STAGED_REF}
git update-ref -d ${STAGED_REF}
git update-index -q --refresh
rm -rf "$GIT_DIR/logs"`;

const built = new WeakMap<CallersHistory, Promise<Mount | undefined>>();

/** Git reads what a caller has shaped, so it too runs in the jail. */
async function build(
  { call }: Frame,
  history: CallersHistory,
  ...[jail, cell, options]: Parameters<typeof runJailed>
): Promise<Mount | undefined> {
  const repository = { source: join(history.dir, "git"), at: "/history.git" };
  const stream = { source: join(history.dir, "stream"), at: "/history.stream" };
  mkdirSync(repository.source, { recursive: true, mode: 0o700 });
  await history.writeStream(stream.source);
  const words = [jail.pathOf(stream), jail.pathOf(cell.workspace), history.head, history.base];
  const building: Cell = {
    ...cell,
    argv: ["bash", "-c", BUILD, "build", ...words],
    stdin: undefined,
    sealed: undefined,
    tmp: undefined,
    links: undefined,
    workspace: repository,
    readable: [stream, cell.workspace],
  };
  // The time that a model gives its command is not for this.
  const limits = { ...options.limits, timeMs: call.binding.config.limits.command_time };
  const { exitCode, stoppedBy, stderr } = await runJailed(jail, building, {
    signal: options.signal,
    limits,
  });
  rmSync(stream.source);
  if (exitCode === 0 && stoppedBy === undefined) return repository;
  const why = stoppedBy ? `it passed limits.command_${stoppedBy}` : stderr.trim();
  call.log(`The shell has no git repository, since the caller's could not be rebuilt: ${why}`);
  return undefined;
}

/**
 * As `runJailed`. The repository is read-only and outside the workspace, whose link to it lasts for
 * one program. So it is in no checkpoint and no result, and can keep nothing from the leak guard.
 */
export async function runWithRepository(
  frame: Frame,
  jail: Jail,
  cell: Cell,
  options: RunOptions,
): Promise<CommandEnding> {
  const [history, link] = [historyOf(frame), join(cell.workspace.source, LINK)];
  if (history && !built.has(history))
    built.set(history, build(frame, history, jail, cell, options));
  const repository = history && (await built.get(history));
  if (repository === undefined) return runJailed(jail, cell, options);

  const found = (): Stats | undefined => lstatSync(link, { throwIfNoEntry: false });
  // A program may have put a repository of its own there.
  if (found() === undefined) symlinkSync(jail.pathOf(repository), link);
  try {
    const readable = [...cell.readable, repository];
    const ending = await runJailed(jail, { ...cell, readable }, options);
    const links = ending.links.filter(({ folder, name }) => folder === "tmp" || name !== LINK);
    return { ...ending, links };
  } finally {
    if (found()?.isSymbolicLink()) rmSync(link);
  }
}
