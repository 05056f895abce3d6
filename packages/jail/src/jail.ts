import type { ChildProcess } from "node:child_process";
import type { Readable } from "node:stream";
import { KIB } from "@skapi/protocol/units";

/** A file or folder of this machine, and where a program should find it. */
export interface Mount {
  source: string;
  at: string;
}

export const TMP = "/tmp";

export interface KeptLink {
  folder: "workspace" | "tmp";
  name: string;
  target: string;
}

/** The mode of a file that only a script can read. */
export const SEALED_MODE = 0o200;

/** A skill's files. Its scripts can read those of `SEALED_MODE`, and no program that they start can. */
export interface Sealed {
  folder: Mount;
  /** The path of each script's interpreter, by the script's name in the folder. */
  interpreters: ReadonlyMap<string, string>;
}

export interface Symlink {
  at: string;
  target: string;
}

/** Read-only, inside the workspace. `concealed` holds for it too. */
export interface Nested extends Mount {
  /** Real paths that only this mount leaves out. */
  without?: readonly string[];
}

/** What a program needs to run as it would in a user's own project. Only Linux's jail has it. */
export interface ProjectSetting {
  /** The path of its home, which is empty and ends with it. */
  home: string | undefined;
  /** It is kept, and is never the place of a mount. */
  cache: Mount;
  nested: readonly Nested[];
  symlinks: readonly Symlink[];
}

/** All that one program gets, beside the system's own programs and libraries. */
export interface Cell {
  /** With none, the jail stands and waits for its words: see `NextJail`. */
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  stdin?: string | undefined;
  /** Its working folder. What it writes there is kept. */
  workspace: Mount;
  /** At `TMP`, and kept too. Without one, it has an empty one that ends with it. */
  tmp?: Mount | undefined;
  /** Those that an earlier program left in these two. They are there only while this one runs. */
  links?: readonly KeptLink[] | undefined;
  /** Interpreters from outside the system's folders. They keep their paths. */
  installations: readonly string[];
  /** Real paths that stay unseen even if they lie in the system's folders or an installation. */
  concealed: readonly string[];
  readable: readonly Mount[];
  /** Only if the program is one of its scripts, and the jail has no `whyUnsealed`. */
  sealed?: Sealed | undefined;
  /** With one, its errors join its output. */
  project?: ProjectSetting;
}

export interface JailLimits {
  timeMs: number;
  memoryBytes: number;
  /** For all the programs that this process runs. Default: most of the machine's. */
  sharedMemoryBytes?: number;
  /** Threads count too. */
  processes: number;
  outputBytes: number;
  /** For the whole workspace and `tmp` together. */
  diskBytes: number;
}

export interface Consumption {
  memoryBytes: number;
  processes: number;
}

/** A program that has been started, with all its descendants. */
export interface Inmate {
  /** Its descriptor 3 is the one that `gate` writes to. */
  child: ChildProcess;
  stdout: Readable;
  stderr: Readable;
  /** Past `roughUpTo` bytes it takes the time to count only once what processes share. */
  usage(roughUpTo: number): Promise<Consumption>;
  /** The size of the files that it has deleted and keeps open, which no listing shows. */
  unlistedBytes(): Promise<number>;
  /** Kills whatever is left, and resolves once it is gone. */
  end(): Promise<void>;
}

/** One platform's way to confine a program. */
export interface Jail {
  name: string;
  /** Why it cannot keep a skill's files from the programs that a script starts, if it cannot. */
  whyUnsealed: string | undefined;
  /** Whether it takes a cell with no `argv`. */
  canWait?: true;
  /** The path by which a program reaches a mount. Not every platform can move one. */
  pathOf(mount: Mount): string;
  start(cell: Cell, limits: JailLimits): Inmate;
}

/** Nothing can list this folder, so only a program that is told a name in it finds the mount. */
export const UNLISTED = "/unlisted";

/** Whatever started skapi may have left it a file or a socket open, and children inherit those. */
const CLOSE_INHERITED =
  'for fd in /dev/fd/*; do fd=${fd##*/}; ((fd > 3)) && eval "exec $fd>&-"; done';

const BECOME = 'echo >&3 && exec "$@" 3>&-';
const BECOME_LATER = `echo >&3 && mapfile -d '' -t -u 3 words && exec -- "\${words[@]}" 3>&-`;

/**
 * Sets the kernel's own limits, reports that the jail stands, and becomes the program. If the
 * parent has died meanwhile the report fails, so no program runs with nobody watching it.
 */
export function gate(
  argv: readonly string[],
  limits: JailLimits,
  extra: string[],
  joinsOutput = false,
): string[] {
  const kernelLimits = `ulimit -c 0 -f ${Math.ceil(limits.diskBytes / KIB) + 1}`;
  const become = (argv.length > 0 ? BECOME : BECOME_LATER) + (joinsOutput ? " 2>&1" : "");
  const steps = [CLOSE_INHERITED, kernelLimits, ...extra, become];
  return ["/bin/bash", "--norc", "-c", steps.join("\n"), "jail", ...argv];
}
