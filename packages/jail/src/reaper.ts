// bubblewrap's `--die-with-parent` has gaps while a jail is being built. If this process is killed
// in one, the jail's first process stays for ever. So one shell, which sees this process end as the
// end of its input, kills the jails that are left.

import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

/** Each line replaces the last. */
const SCRIPT = "while read -r line; do left=$line; done; kill -9 $left";

const targets = new Set<number>();
let input: Socket | undefined;

function startReaper(): Socket | undefined {
  const reaper = spawn("/bin/sh", ["-c", SCRIPT], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = (): void => void (input = undefined);
  reaper.on("error", forget).on("exit", forget).unref();
  // It has none if this process has run out of descriptors.
  return (reaper.stdin as Socket | undefined)?.on("error", () => {}).unref();
}

function tell(): void {
  (input ??= startReaper())?.write(`${[...targets].join(" ")}\n`);
}

/** `target` is a process, or the negative of a group, that lasts as long as `child` does. */
export function killIfOrphaned(target: number, child: ChildProcess): void {
  if (child.exitCode !== null || child.signalCode !== null) return;
  targets.add(target);
  tell();
  child.once("exit", () => {
    targets.delete(target);
    tell();
  });
}
