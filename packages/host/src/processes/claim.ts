import { rmSync } from "node:fs";
import { join } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import { storageError } from "../home/database.ts";
import { forgetEndpoint, readNote, readOutage, writeOutage } from "../loopback/endpoint.ts";
import { type Namespaces, ownNamespaces } from "../loopback/namespaces.ts";
import { writePrivateFile } from "../files.ts";
import { createHome, type Home } from "../home/home.ts";
import { acquireLock, isLocked, type Lock, lockPath } from "../home/lock.ts";
import { pinFile } from "./file-watch.ts";

/** The process that has a home to itself. Only a `daemon` may be stopped with a signal. */
export interface Claimant {
  pid: number;
  kind: "daemon" | "embedded" | "identity";
  namespaces?: Namespaces;
}

function claimantPath(home: Home): string {
  return join(home.run, "daemon.json");
}

export function isClaimed(home: Home): boolean {
  return isLocked(lockPath(home, "daemon"));
}

/** Undefined for a free home, and for an instant after a claim. */
export function readClaimant(home: Home): Claimant | undefined {
  return isClaimed(home) ? readNote(claimantPath(home)) : undefined;
}

export function alreadyRunning(home: Home): SkapiError {
  const { pid, kind = "daemon" } = readClaimant(home) ?? {};
  const which = pid === undefined ? "" : ` (process ${pid})`;
  const outage = readOutage(home);
  const message = {
    daemon: `skapi is already running in ${home.dir}${which}. Stop it with: skapi stop`,
    embedded: `A program that embeds skapi is using ${home.dir}${which}. End that program first.`,
    identity: `An identity command is using ${home.dir}${which}. Wait for it to finish.`,
  }[kind];
  return new SkapiError("ALREADY_RUNNING", outage ? `${message}\n${outage}` : message);
}

/** Creates the home if need be, and takes it for this process. */
export async function claimHome(
  home: Home,
  kind: Claimant["kind"],
): Promise<Lock & { isLost(): boolean }> {
  let lock: Lock | undefined;
  try {
    createHome(home);
    lock = await acquireLock(lockPath(home, "daemon"));
    if (lock === undefined) throw alreadyRunning(home);
    // The last claimant may have been killed, and its process id given to a stranger.
    rmSync(claimantPath(home), { force: true });
    for (const service of ["core", "bridge"] as const) {
      writeOutage(home, service, undefined);
      forgetEndpoint(home, service);
    }
    const claimant: Claimant = { pid: process.pid, kind, namespaces: ownNamespaces() };
    writePrivateFile(claimantPath(home), JSON.stringify(claimant));
  } catch (error) {
    lock?.letGo();
    throw storageError(home.dir, error);
  }
  const isLockLost = pinFile(lockPath(home, "daemon"));
  return {
    isLost: () => isLockLost() || readNote<Claimant>(claimantPath(home))?.pid !== process.pid,
    letGo() {
      // Beside another lock, the note is another daemon's.
      unlessThrown(() => isLockLost() || rmSync(claimantPath(home), { force: true }));
      lock.letGo();
    },
  };
}
