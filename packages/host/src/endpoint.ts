import { readFileSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, writePrivateFile } from "./files.ts";
import type { Home } from "./home.ts";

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

/** Undefined once the process has gone, since anything may have its port by then. */
export function readEndpoint(home: Home, service: Service): Endpoint | undefined {
  try {
    const endpoint = JSON.parse(readFileSync(endpointPath(home, service), "utf8")) as Endpoint;
    process.kill(endpoint.pid, 0);
    return endpoint;
  } catch (error) {
    if (["ENOENT", "ESRCH", "EPERM"].includes(errnoOf(error) ?? "")) return undefined;
    throw error;
  }
}
