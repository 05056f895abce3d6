import { execFile } from "node:child_process";
import { existsSync, globSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { messageOf } from "@skapi/protocol/errors";
import { HOUR, SECOND } from "@skapi/protocol/units";
import { CHECKED_AT_START_BYTES } from "../home/damage.ts";
import { suspectPath } from "../home/database.ts";
import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import type { Service } from "../loopback/endpoint.ts";

const PROGRAM = fileURLToPath(new URL("./check-main.ts", import.meta.url));
const FIRST_CHECK_MS = 2 * SECOND;
const CHECK_EVERY_MS = 6 * HOUR;

export function databasesOf(home: Home, service: Service): string[] {
  if (service === "core") return [home.coreDatabase].filter((path) => existsSync(path));
  return globSync("*.db", { cwd: home.bridge }).map((name) => join(home.bridge, name));
}

/** Those in which damage was found, and that no start has mended yet. */
export function suspectsOf(home: Home, service: Service): string[] {
  return databasesOf(home, service).filter((path) => existsSync(suspectPath(path)));
}

export function damageAdvice(path: string): string {
  return `${path} is damaged. A start rebuilds it, or says what else to do. Run: skapi stop && skapi serve --detach`;
}

/** By a process of its own, which no call waits for. It notes what it finds, for the next start. */
export async function isDamaged(path: string, signal: AbortSignal): Promise<boolean> {
  const { stdout } = await promisify(execFile)(process.execPath, [PROGRAM, path], { signal });
  return stdout !== "";
}

/** Checks what was too large to check at the start, and from then on all, until `signal` aborts. */
export async function keepChecking(
  home: Home,
  signal: AbortSignal,
  log: Log,
  onDamage: (service: Service, why: string) => void,
): Promise<void> {
  let [pauseMs, leastBytes] = [FIRST_CHECK_MS, CHECKED_AT_START_BYTES];
  while (await sleep(pauseMs, true, { signal, ref: false }).catch(() => false)) {
    for (const service of ["core", "bridge"] as const) {
      for (const path of databasesOf(home, service)) {
        try {
          if (statSync(path).size > leastBytes && (await isDamaged(path, signal)))
            onDamage(service, `${path} is damaged`);
        } catch (error) {
          if (!signal.aborted) log(service, `cannot check ${path}: ${messageOf(error)}`);
        }
      }
    }
    [pauseMs, leastBytes] = [CHECK_EVERY_MS, 0];
  }
}
