import { messageOf } from "@skapi/protocol/errors";
import { backoff } from "./backoff.ts";
import { type Child, spawnChild } from "./child.ts";
import { forgetEndpoint, type Service, writeOutage } from "../loopback/endpoint.ts";
import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import type { ServiceOrder } from "./service-main.ts";

export interface ProcessKeeper {
  /** Resolves when the service is ready. Rejects only if its first start failed. */
  ready(): Promise<void>;
  restart(): void;
  stop(): Promise<void>;
}

export interface KeeperOptions {
  env: NodeJS.ProcessEnv;
  log: Log;
  /** What must be up before each start. The child loads its modules meanwhile. */
  after: () => Promise<unknown>;
  /** For the first start alone. */
  firstArgs?: string[] | undefined;
}

/** Keeps one service running, from its first good start until `stop`. */
export function keep(home: Home, service: Service, options: KeeperOptions): ProcessKeeper {
  const { env, log, after, firstArgs } = options;
  const stopped = new AbortController();
  const pause = backoff(stopped.signal);
  let child: Child;

  async function start(args: string[] = []): Promise<void> {
    child = spawnChild(service, { cwd: home.dir, env, log, args, watched: true });
    await Promise.race([after(), child.ended]);
    await child.start({ home: home.dir } satisfies ServiceOrder);
    writeOutage(home, service, undefined);
    void child.ended.then((cause) => {
      forgetEndpoint(home, service);
      if (!stopped.signal.aborted) ready = recover(cause);
    });
  }

  async function recover(cause: unknown): Promise<void> {
    while (!stopped.signal.aborted) {
      log(service, `restarting: ${messageOf(cause)}`);
      writeOutage(home, service, messageOf(cause));
      if (!(await pause())) return;
      try {
        await start();
        return log(service, "is back");
      } catch (error) {
        cause = error;
      }
    }
  }

  let ready = start(firstArgs);
  return {
    ready: () => ready,
    restart: () => void child.stop(),
    async stop() {
      stopped.abort();
      await child.stop();
      writeOutage(home, service, undefined);
    },
  };
}
