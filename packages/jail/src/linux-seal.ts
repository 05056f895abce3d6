// How a script reads its skill while no program that it starts can. The skill's files have no read
// permission, the script has the capability to read past that, and the kernel drops a capability
// whenever a process becomes another program. hooks/start.sh keeps it for the skill's other scripts.

import { launcherPath } from "@deepseek-ai/node-addon-system/landlock-run";
import { shippedPath } from "@skapi/host/shipped";
import { libraryCalling, type SystemCall } from "./call-library.ts";
import type { Mount, Sealed } from "./jail.ts";
import type { Processor } from "./seccomp.ts";

/** A file that is made for one jail. */
export interface MadeFile {
  at: string;
  content: string | Buffer;
  mode?: string;
}

/** What a feature adds to a jail. */
export interface Fitting {
  capabilities: string[];
  files: MadeFile[];
  mounts: Mount[];
  /** Shell commands for the gate. */
  steps: string[];
  /** Goes before the program's own words. */
  launcher: string[];
}

const PRCTL = { x64: 157, arm64: 167 };
const [SET_PDEATHSIG, SET_SECUREBITS, CAP_AMBIENT] = [1, 28, 47];
const [RAISE, CLEAR_ALL, CAP_DAC_READ_SEARCH, NO_SETUID_FIXUP] = [2, 4, 2, 4];
const [CLONE_NEWNS, SIGTERM] = [0x20000, 15];

const START_FIRST = ["/bin/bash", "-p", "/jail/hooks/start.sh", "first"];
const FORGET: SystemCall = { ...PRCTL, first: CAP_AMBIENT, more: [CLEAR_ALL] };
const ENTER: SystemCall[] = [
  { x64: 272, arm64: 97, first: CLONE_NEWNS }, // unshare
  { x64: 161, arm64: 51, first: "/proc/self/fd/9" }, // chroot
  // Without it, `access` would tell a script that it cannot read its files.
  { ...PRCTL, first: SET_SECUREBITS, more: [NO_SETUID_FIXUP] },
  FORGET,
];
const FOR_SCRIPTS: Record<string, SystemCall> = {
  // The next program keeps the capability.
  lend: { ...PRCTL, first: CAP_AMBIENT, more: [RAISE, CAP_DAC_READ_SEARCH] },
  // Preloaded into that program, so that the one after it does not.
  forget: FORGET,
  // The same, for a process that has loaded `forget` already.
  recall: FORGET,
  follow: { ...PRCTL, first: SET_PDEATHSIG, more: [SIGTERM] },
};

function library(name: string, calls: SystemCall[], machine: Processor): MadeFile {
  return { at: `/jail/${name}.so`, content: libraryCalling(calls, machine) };
}

/** It is no builtin, so bash reports a failure once it has run. */
function load(name: string): string {
  return `enable -f /jail/${name}.so none 2>&-`;
}

/**
 * The table of mounts gives each one's path on the owner's disk. It lists only those of a process's
 * own namespace that lie under its root. So the gate moves to a new namespace, and keeps its old root.
 */
export function hiddenMounts(machine: Processor): Fitting {
  return {
    capabilities: ["CAP_SYS_ADMIN", "CAP_SYS_CHROOT", "CAP_SETPCAP"],
    files: [library("enter", ENTER, machine)],
    mounts: [],
    steps: [
      `exec 9</; ${load("enter")}; exec 9<&-`,
      "read -r </proc/self/mountinfo && { echo bash cannot load a library >&2; exit 1; }",
      'cd "$PWD" || exit; unset OLDPWD',
    ],
    launcher: [],
  };
}

/**
 * The capability also lists any folder, and would so give away the unlisted name to a script that
 * expands a caller's pattern. Landlock keeps it to the places that are named here.
 */
export function sealing(
  machine: Processor,
  { folder, interpreters }: Sealed,
  places: { readable: string[]; writable: string[] },
): Fitting {
  const scripts = [folder.at, ...[...interpreters].flat(), ""].join("\0");
  return {
    capabilities: ["CAP_DAC_READ_SEARCH"],
    files: [
      ...Object.entries(FOR_SCRIPTS).map(([name, call]) => library(name, [call], machine)),
      { at: "/jail/scripts", content: scripts, mode: "0200" },
    ],
    mounts: [
      folder,
      { source: shippedPath("packages/jail/hooks"), at: "/jail/hooks" },
      { source: launcherPath(), at: "/jail/landlock-run" },
    ],
    // On a kernel before 6.10 the launcher warns of rights that play no part here.
    steps: [load("lend"), "exec 8>&2 2>/dev/null"],
    launcher: [
      "/jail/landlock-run",
      ...[...places.readable, "/jail", folder.at].flatMap((path) => ["--ro", path]),
      ...places.writable.flatMap((path) => ["--rw", path]),
      "--",
      ...START_FIRST,
    ],
  };
}
