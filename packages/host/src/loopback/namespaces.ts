import { readlinkSync } from "node:fs";

/** On Linux, where a process's id and its loopback port mean something. A sandbox has its own. */
export interface Namespaces {
  pid?: string | undefined;
  net?: string | undefined;
}

function own(kind: keyof Namespaces): string | undefined {
  try {
    return readlinkSync(`/proc/self/ns/${kind}`);
  } catch {
    return undefined;
  }
}

export function ownNamespaces(): Namespaces {
  return { pid: own("pid"), net: own("net") };
}

export function isElsewhere(kind: keyof Namespaces, theirs: Namespaces | undefined): boolean {
  return theirs?.[kind] !== undefined && theirs[kind] !== own(kind);
}
