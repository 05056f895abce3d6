import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { messageOf } from "@skapi/protocol/errors";
import { MINUTE } from "@skapi/protocol/units";
import { backoff } from "./backoff.ts";
import { type Child, spawnChild } from "./child.ts";
import {
  endpointPath,
  forgetEndpoint,
  readNote,
  type Service,
  writeOutage,
} from "../loopback/endpoint.ts";
import type { Home } from "../home/home.ts";
import { lockPath } from "../home/lock.ts";
import type { Log } from "../home/log.ts";
import { suspectsOf } from "./database-checks.ts";
import { pinFile } from "./file-watch.ts";
import type { ServiceOrder } from "./service-main.ts";

const TELLER = fileURLToPath(new URL("./core-down-main.ts", import.meta.url));
const CRASHES_TOLD_EVERY = 10 * MINUTE;

export interface ProcessKeeper {
  /** Resolves when the service is ready. Rejects only if its first start failed. */
  ready(): Promise<void>;
  /** Resolves once the present process has gone. */
  restart(why: string): Promise<void>;
  /** What the running process has lost, by deletion or a move: its `core.db`, or its files in `run/`. */
  lost(): "core.db" | "run/" | undefined;
  stop(): Promise<void>;
}

export interface KeeperOptions {
  env: NodeJS.ProcessEnv;
  log: Log;
  /** What a restart waits for, before it loads anything. */
  before: () => Promise<void> | undefined;
  /** What must be up before each start. The child loads its modules meanwhile. */
  after: () => Promise<unknown>;
  /** For the first start alone. */
  firstArgs?: string[] | undefined;
}

/** Keeps one service running, from its first good start until `stop`. */
export function keep(home: Home, service: Service, options: KeeperOptions): ProcessKeeper {
  const { env, log, before, after, firstArgs } = options;
  const stopped = new AbortController();
  const pause = backoff(stopped.signal);
  let child: Child;
  let plannedFor: string | undefined;
  let toldAt = -Infinity;
  let lost: ProcessKeeper["lost"] | undefined;

  async function start(args: string[] = []): Promise<void> {
    plannedFor = undefined;
    child = spawnChild(service, { cwd: home.dir, env, log, args, watched: true });
    await Promise.race([after(), child.ended]);
    await child.start({ home: home.dir } satisfies ServiceOrder);
    writeOutage(home, service, undefined);
    const isDatabaseLost = service === "core" ? pinFile(home.coreDatabase) : undefined;
    // Not whether the lock is held: a process that is dying is reported by its own cause.
    const isLockLost = pinFile(lockPath(home, service));
    lost = () => {
      if (isDatabaseLost?.()) return "core.db";
      return isLockLost() || !readNote(endpointPath(home, service)) ? "run/" : undefined;
    };
    void child.ended.then((cause) => {
      lost = undefined;
      forgetEndpoint(home, service);
      if (!stopped.signal.aborted) ready = recover(plannedFor ?? cause);
    });
  }

  /** The core tells the owner of all else. */
  async function tellOfCrash(): Promise<void> {
    if (service !== "core" || performance.now() - toldAt < CRASHES_TOLD_EVERY) return;
    toldAt = performance.now();
    const run = { env, signal: stopped.signal };
    const { stdout } = await promisify(execFile)(process.execPath, [TELLER, home.dir], run);
    if (stdout.trim() !== "") throw new Error(stdout.trim());
  }

  async function recover(cause: unknown): Promise<void> {
    while (!stopped.signal.aborted) {
      if (plannedFor === undefined)
        tellOfCrash().catch((error: unknown) => log(service, `watch.command: ${messageOf(error)}`));
      log(service, `restarting: ${messageOf(cause)}`);
      writeOutage(home, service, messageOf(cause));
      if (await pause()) await before();
      if (stopped.signal.aborted) return;
      try {
        await start();
        return log(service, "is back");
      } catch (error) {
        cause = plannedFor ?? error;
      }
    }
  }

  // A start that has come upon damage has noted it, and the next one mends it.
  let ready = start(firstArgs).catch((error: unknown) => {
    if (stopped.signal.aborted || suspectsOf(home, service).length === 0) throw error;
    return start(firstArgs);
  });
  return {
    ready: () => ready,
    restart(why) {
      plannedFor = why;
      return child.stop();
    },
    lost: () => (plannedFor === undefined ? lost?.() : undefined),
    async stop() {
      stopped.abort();
      await child.stop();
      writeOutage(home, service, undefined);
    },
  };
}
