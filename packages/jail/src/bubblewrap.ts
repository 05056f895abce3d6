import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, statSync, writeFileSync } from "node:fs";
import { constants, getPriority, homedir, setPriority } from "node:os";
import type { Duplex } from "node:stream";
import { json } from "node:stream/consumers";
import { setImmediate, setTimeout } from "node:timers/promises";
import { type Cell, gate, type Inmate, type Jail, type JailLimits, TMP, UNLISTED } from "./jail.ts";
import { keptFolders } from "./kept-folders.ts";
import { openPipe } from "./linux-pipes.ts";
import { type Fitting, hiddenMounts, type MadeFile, sealing } from "./linux-seal.ts";
import { type LinuxSystem, OWNERS_IN_SYSTEM, readLinuxSystem } from "./linux-system.ts";
import { deletedButOpenBytes, hasExited, linuxUsage } from "./linux-usage.ts";
import { viewOptions } from "./linux-view.ts";
import { killIfOrphaned } from "./reaper.ts";
import { type Processor, systemCallFilter } from "./seccomp.ts";

const [OPTIONS_FD, FILTER_FD, INFO_FD, FIRST_FILE_FD] = [4, 5, 6, 7];
/** A file, so that a program can also open it as /dev/stdin. */
const INPUT = "/dev/input";
/** It ends with the program. Interpreters load code from there, so a script must not share a shell's. */
const HOME = "/run/home";
const NICENESS = 10;
const USER_ID = "1000";

const ISOLATION = [
  ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"],
  ["--uid", USER_ID, "--gid", USER_ID, "--hostname", "jail", "--new-session", "--die-with-parent"],
  ["--seccomp", `${FILTER_FD}`, "--info-fd", `${INFO_FD}`],
].flat();

function homeIn({ project }: Cell): string {
  return project?.home ?? HOME;
}

/** Some programs refuse to run as a user who has no name, and many reach a server by this one. */
function namesIn(cell: Cell): MadeFile[] {
  return [
    { at: "/etc/passwd", content: `skill:x:${USER_ID}:${USER_ID}::${homeIn(cell)}:/bin/sh\n` },
    { at: "/etc/group", content: `skill:x:${USER_ID}:\n` },
    { at: "/etc/hosts", content: "127.0.0.1 localhost jail\n::1 localhost\n" },
  ];
}

function shownPaths(cell: Cell, system: LinuxSystem): string[] {
  return [...system.folders, ...cell.installations];
}

/** The folders whose files are held in memory. */
function memoryFolders(cell: Cell): string[] {
  return ["/dev/shm", ...(cell.tmp ? [] : [TMP]), homeIn(cell)];
}

function fittingsFor(cell: Cell, system: LinuxSystem, machine: Processor): Fitting[] {
  const { sealed, readable, workspace } = cell;
  const places = {
    readable: ["/etc", "/proc", ...shownPaths(cell, system), ...readable.map(({ at }) => at)],
    writable: ["/dev", HOME, TMP, workspace.at],
  };
  return [hiddenMounts(machine), ...(sealed ? [sealing(machine, sealed, places)] : [])];
}

function optionsFor(
  cell: Cell,
  limits: JailLimits,
  system: LinuxSystem,
  fittings: Fitting[],
  files: MadeFile[],
): string[] {
  const readable = [...cell.readable, ...fittings.flatMap(({ mounts }) => mounts)];
  const { cache, nested = [], symlinks = [] } = cell.project ?? {};
  const concealed = [...cell.concealed, ...OWNERS_IN_SYSTEM, homedir()];
  const view = viewOptions(shownPaths(cell, system), concealed);
  const nestedViews = nested.map(({ source, at, without = [] }) =>
    viewOptions(
      [source],
      [...cell.concealed, ...without],
      (path) => at + path.slice(source.length),
    ),
  );
  return [
    ISOLATION,
    fittings.flatMap(({ capabilities }) => capabilities.flatMap((name) => ["--cap-add", name])),
    // The first process is bubblewrap's own, and its table of mounts is not hidden.
    ["--proc", "/proc", "--tmpfs", "/proc/1", "--dev", "/dev"],
    ...memoryFolders(cell).map((folder) => ["--size", `${limits.memoryBytes}`, "--tmpfs", folder]),
    cell.tmp ? ["--bind", cell.tmp.source, TMP] : [],
    cache ? ["--bind", cache.source, cache.at] : [],
    view.options,
    ...system.links.map(({ at, target }) => ["--symlink", target, at]),
    ...files.map(({ at, mode = "0644" }, n) => [
      "--perms",
      mode,
      "--file",
      `${FIRST_FILE_FD + n}`,
      at,
    ]),
    ["--perms", "0111", "--dir", UNLISTED],
    ...readable.map(({ source, at }) => ["--ro-bind", source, at]),
    ["--bind", cell.workspace.source, cell.workspace.at, "--chdir", cell.workspace.at],
    ...nestedViews.map(({ options }) => options),
    ...symlinks.map(({ at, target }) => ["--symlink", target, at]),
    ...[view, ...nestedViews].map(({ last }) => last),
    ...["/proc/1", "/proc", "/dev", "/"].map((path) => ["--remount-ro", path]),
    ...Object.entries({ ...cell.env, HOME: homeIn(cell), TMPDIR: cell.sealed ? HOME : TMP }).map(
      (pair) => ["--setenv", ...pair],
    ),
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

/** Some systems let bubblewrap make namespaces, and deny it all capabilities in them. */
export function bubblewrap(program: string, machine: Processor, hasCapabilities: boolean): Jail {
  const system = readLinuxSystem();

  function start(cell: Cell, limits: JailLimits): Inmate {
    const fittings = hasCapabilities ? fittingsFor(cell, system, machine) : [];
    const input = { at: INPUT, content: cell.stdin ?? "" };
    const files = [...namesIn(cell), input, ...fittings.flatMap((fitting) => fitting.files)];
    const options = optionsFor(cell, limits, system, fittings, files);
    // Options travel as one text, in which this character would start another.
    if ([...options, ...cell.argv].some((word) => word.includes("\0"))) {
      throw new Error("A command cannot hold a NUL character.");
    }
    // The watchdog ends the program at the limit. This only bounds what it can do between looks.
    const steps = [
      `ulimit -u ${2 * limits.processes} 2>&-; exec <${INPUT}`,
      ...fittings.flatMap((fitting) => fitting.steps),
    ];
    const words = [...fittings.flatMap(({ launcher }) => launcher), ...cell.argv];
    const argv = gate(words, limits, steps, cell.project !== undefined);
    const channels = Array<"pipe">(FIRST_FILE_FD + files.length - 3).fill("pipe");
    const [out, err] = [openPipe(), openPipe()];
    let child: ChildProcess;
    try {
      child = spawn(program, ["--args", `${OPTIONS_FD}`, "--", ...argv], {
        env: {},
        detached: true,
        stdio: ["ignore", out.writeEnd, err.writeEnd, ...channels],
      });
    } catch (error) {
      for (const { reader } of [out, err]) reader.resume();
      throw error;
    } finally {
      for (const { writeEnd } of [out, err]) closeSync(writeEnd);
    }
    // It waits for its options, so it has no children yet that would miss this.
    if (child.pid !== undefined) {
      putLast(child.pid);
      killIfOrphaned(-child.pid, child);
    }
    const channel = (fd: number): Duplex => (child.stdio.at(fd) as Duplex).on("error", () => {});
    channel(FILTER_FD)
      .end(systemCallFilter(machine, cell.sealed !== undefined))
      .resume();
    for (const [n, { content }] of files.entries())
      channel(FIRST_FILE_FD + n)
        .end(content)
        .resume();
    channel(OPTIONS_FD)
      .end(`${options.join("\0")}\0`)
      .resume();
    const first = json(channel(INFO_FD)).then(
      (info) => (info as { "child-pid": number })["child-pid"],
      () => undefined,
    );
    // It leaves the group a moment before it is set to die with its parent.
    void first.then((pid) => pid && killIfOrphaned(pid, child));
    return {
      child,
      stdout: out.reader,
      stderr: err.reader,
      usage: async (roughUpTo) =>
        linuxUsage(Number(await first), memoryFolders(cell), limits.processes, roughUpTo),
      unlistedBytes: async () =>
        deletedButOpenBytes(
          Number(await first),
          keptFolders(cell).map((folder) => statSync(folder).dev),
        ),
      end: async () => killAll(await first),
    };
  }

  return {
    name: "bubblewrap",
    whyUnsealed: undefined,
    canWait: true,
    pathOf: (mount) => mount.at,
    start,
  };
}
