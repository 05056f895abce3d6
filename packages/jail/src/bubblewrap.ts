import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, statSync, writeFileSync } from "node:fs";
import { constants, getPriority, homedir, setPriority } from "node:os";
import type { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import { setImmediate, setTimeout } from "node:timers/promises";
import { isWithin } from "@skapi/host/paths";
import { type Cell, gate, type Inmate, type Jail, type JailLimits, UNLISTED } from "./jail.ts";
import { openPipe } from "./linux-pipes.ts";
import { type LinuxSystem, OWNERS_IN_SYSTEM, readLinuxSystem } from "./linux-system.ts";
import { deletedButOpenBytes, hasExited, linuxUsage, MEMORY_FOLDERS } from "./linux-usage.ts";
import { type Processor, systemCallFilter } from "./seccomp.ts";

const [OPTIONS_FD, FILTER_FD, INFO_FD, USERS_FD, INPUT_FD] = [4, 5, 6, 7, 8];
/** A file, so that a program can also open it as /dev/stdin. */
const INPUT = "/dev/input";
const NICENESS = 10;
const USER_ID = "1000";
/** Some programs refuse to run as a user who has no name. */
const USERS = `skill:x:${USER_ID}:${USER_ID}::/tmp:/bin/sh\n`;

const ISOLATION = [
  ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
  ["--uid", USER_ID, "--gid", USER_ID, "--hostname", "jail", "--new-session", "--die-with-parent"],
  ["--seccomp", `${FILTER_FD}`, "--info-fd", `${INFO_FD}`],
].flat();

/** Covers each path that would show, outermost first, since nothing is left to cover inside one. */
function covers(paths: readonly string[], shown: readonly string[]): string[] {
  const showing = paths.filter((path) => shown.some((folder) => path.startsWith(`${folder}/`)));
  return [...new Set(showing)]
    .filter((path) => !showing.some((other) => other !== path && isWithin(other, path)))
    .flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats === undefined) return [];
      return stats.isDirectory()
        ? ["--tmpfs", path, "--remount-ro", path]
        : ["--ro-bind", "/dev/null", path];
    });
}

function optionsFor(cell: Cell, limits: JailLimits, system: LinuxSystem): string[] {
  const installations = cell.installations.filter(
    (path) => !system.folders.some((folder) => isWithin(folder, path)),
  );
  const shown = [...system.folders, ...installations];
  return [
    ISOLATION,
    ["--proc", "/proc", "--dev", "/dev"],
    ...MEMORY_FOLDERS.map((folder) => ["--size", `${limits.memoryBytes}`, "--tmpfs", folder]),
    ...shown.map((path) => ["--ro-bind", path, path]),
    ...system.links.map(({ at, target }) => ["--symlink", target, at]),
    covers([...cell.concealed, ...OWNERS_IN_SYSTEM, homedir()], shown),
    ["--file", `${USERS_FD}`, "/etc/passwd", "--file", `${INPUT_FD}`, INPUT],
    ["--perms", "0111", "--dir", UNLISTED],
    ...cell.readable.map(({ source, at }) => ["--ro-bind", source, at]),
    ["--bind", cell.workspace.source, cell.workspace.at, "--chdir", cell.workspace.at],
    ...["/proc", "/dev", "/"].map((path) => ["--remount-ro", path]),
    ...Object.entries({ ...cell.env, HOME: "/tmp", TMPDIR: "/tmp" }).map((pair) => [
      "--setenv",
      ...pair,
    ]),
  ].flat();
}

/** Whatever the program does, the machine serves the agent first and kills the program first. */
function putLast(pid: number): void {
  try {
    setPriority(pid, Math.min(getPriority() + NICENESS, constants.priority.PRIORITY_LOW));
    writeFileSync(`/proc/${pid}/oom_score_adj`, "1000");
  } catch {
    // It has already failed, and its own message will say why.
  }
}

async function killAll(first: number | undefined): Promise<void> {
  if (first === undefined || hasExited(first)) return;
  try {
    process.kill(first, "SIGKILL");
  } catch {
    return;
  }
  await setImmediate();
  while (!hasExited(first)) await setTimeout(1);
}

export function bubblewrap(program: string, machine: Processor): Jail {
  const system = readLinuxSystem();
  const filter = systemCallFilter(machine);

  function start(cell: Cell, limits: JailLimits): Inmate {
    const options = optionsFor(cell, limits, system);
    // Options travel as one text, in which this character would start another.
    if ([...options, ...cell.argv].some((word) => word.includes("\0"))) {
      throw new Error("A command cannot hold a NUL character.");
    }
    // The watchdog ends the program at the limit. This only bounds what it can do between looks.
    const argv = gate(cell.argv, limits, `ulimit -u ${2 * limits.processes} 2>&-; exec <${INPUT}`);
    const [out, err] = [openPipe(), openPipe()];
    let child: ChildProcess;
    try {
      child = spawn(program, ["--args", `${OPTIONS_FD}`, "--", ...argv], {
        env: {},
        stdio: ["ignore", out.writeEnd, err.writeEnd, ...Array<"pipe">(INPUT_FD - 2).fill("pipe")],
      });
    } catch (error) {
      for (const { reader } of [out, err]) reader.resume();
      throw error;
    } finally {
      for (const { writeEnd } of [out, err]) closeSync(writeEnd);
    }
    // It waits for its options, so it has no children yet that would miss this.
    if (child.pid !== undefined) putLast(child.pid);
    const channel = (fd: number): Duplex => (child.stdio.at(fd) as Duplex).on("error", () => {});
    channel(FILTER_FD).end(filter).resume();
    channel(USERS_FD).end(USERS).resume();
    channel(INPUT_FD).end(cell.stdin).resume();
    channel(OPTIONS_FD)
      .end(`${options.join("\0")}\0`)
      .resume();
    const first = json(channel(INFO_FD)).then(
      (info) => (info as { "child-pid": number })["child-pid"],
      () => undefined,
    );
    return {
      child,
      stdout: out.reader,
      stderr: err.reader,
      usage: async () => linuxUsage(Number(await first), limits.processes),
      unlistedBytes: async () =>
        deletedButOpenBytes(Number(await first), statSync(cell.workspace.source).dev),
      end: async () => killAll(await first),
    };
  }

  return { name: "bubblewrap", pathOf: (mount) => mount.at, start };
}
