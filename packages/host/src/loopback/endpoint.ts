import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unlessErrno, writePrivateFile } from "../files.ts";
import type { Home } from "../home/home.ts";

export type Service = "core" | "bridge";

/** Where a running process listens. Each start has a new port and a new token. */
export interface Endpoint {
  url: string;
  token: string;
  pid: number;
}

export function endpointPath(home: Home, service: Service): string {
  return join(home.run, `${service}.json`);
}

export function writeEndpoint(home: Home, service: Service, endpoint: Endpoint): void {
  writePrivateFile(endpointPath(home, service), JSON.stringify(endpoint));
}

function readWhileAlive<Note extends { pid: number }>(path: string): Note | undefined {
  return unlessErrno(["ENOENT", "ENOTDIR", "ESRCH", "EPERM"], () => {
    const note = JSON.parse(readFileSync(path, "utf8")) as Note;
    process.kill(note.pid, 0);
    return note;
  });
}

/** Undefined once the process has gone, since anything may have its port by then. */
export function readEndpoint(home: Home, service: Service): Endpoint | undefined {
  return readWhileAlive<Endpoint>(endpointPath(home, service));
}

export function forgetEndpoint(home: Home, service: Service): void {
  rmSync(endpointPath(home, service), { force: true });
}

/** Notes why the supervisor is restarting a service, or with undefined that it no longer is. */
export function writeOutage(home: Home, service: Service, cause: string | undefined): void {
  const path = join(home.run, `${service}.down`);
  try {
    if (cause === undefined) rmSync(path, { force: true });
    else writePrivateFile(path, JSON.stringify({ pid: process.pid, cause }));
  } catch {
    // A full disk may be the very cause. The restarts go on without the note.
  }
}

/** A sentence on the service that a live supervisor is restarting, if there is one. */
export function readOutage(home: Home): string | undefined {
  for (const service of ["bridge", "core"]) {
    const note = readWhileAlive<{ pid: number; cause: string }>(join(home.run, `${service}.down`));
    if (note)
      return `Its ${service} is down, and is being restarted (see ${home.log}): ${note.cause}`;
  }
  return undefined;
}
