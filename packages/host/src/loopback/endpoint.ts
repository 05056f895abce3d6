import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import { unlessErrno, writePrivateFile } from "../files.ts";
import type { Home } from "../home/home.ts";
import { isLocked, lockPath } from "../home/lock.ts";
import { type Namespaces, ownNamespaces } from "./namespaces.ts";

export type Service = "core" | "bridge";

/** Where a running process listens. Each start has a new port and a new token. */
export interface Endpoint {
  url: string;
  token: string;
  pid: number;
  namespaces?: Namespaces;
}

export function endpointPath(home: Home, service: Service): string {
  return join(home.run, `${service}.json`);
}

export function writeEndpoint(home: Home, service: Service, endpoint: Endpoint): void {
  const note: Endpoint = { ...endpoint, namespaces: ownNamespaces() };
  writePrivateFile(endpointPath(home, service), JSON.stringify(note));
}

/** A damaged note counts as none, and the supervisor has it written anew. */
export function readNote<Note>(path: string): Note | undefined {
  const text = unlessErrno(["ENOENT", "ENOTDIR"], () => readFileSync(path, "utf8"));
  return text === undefined ? undefined : (parseJson(text) as Note | undefined);
}

let lastHeld = { path: "", at: 0 };

/**
 * Undefined unless the service holds this home's lock, since its port may be anybody's otherwise.
 * A lock that was seen held within `trustMs` is not looked at again.
 */
export function readEndpoint(home: Home, service: Service, trustMs = 0): Endpoint | undefined {
  const [path, at] = [lockPath(home, service), performance.now()];
  if (lastHeld.path !== path || at - lastHeld.at >= trustMs) {
    if (!isLocked(path)) return undefined;
    lastHeld = { path, at };
  }
  return readNote(endpointPath(home, service));
}

/**
 * Spares the note of another process that holds the lock, as in a home that has been replaced.
 * In a read-only home the note stays, and means nothing without its lock.
 */
export function forgetEndpoint(home: Home, service: Service, holdsLock = false): void {
  unlessThrown(() => {
    if (holdsLock || !isLocked(lockPath(home, service)))
      rmSync(endpointPath(home, service), { force: true });
  });
}

/** Notes why the supervisor is restarting a service, or with undefined that it no longer is. */
export function writeOutage(home: Home, service: Service, cause: string | undefined): void {
  const path = join(home.run, `${service}.down`);
  try {
    if (cause === undefined) rmSync(path, { force: true });
    else writePrivateFile(path, JSON.stringify({ cause }));
  } catch {
    // A full disk may be the very cause. The restarts go on without the note.
  }
}

/** A sentence on the service that a live supervisor is restarting, if there is one. */
export function readOutage(home: Home): string | undefined {
  for (const service of ["bridge", "core"]) {
    const note = readNote<{ cause: string }>(join(home.run, `${service}.down`));
    if (note && isLocked(lockPath(home, "daemon")))
      return `Its ${service} is down, and is being restarted (see ${home.log}): ${note.cause}`;
  }
  return undefined;
}
