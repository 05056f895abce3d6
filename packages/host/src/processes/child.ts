import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { type ErrorInfo, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import type { Log } from "../home/log.ts";
import { type Program, programPath } from "../shipped.ts";
import { PULSE, STUCK_SECONDS, takePulse } from "./pulse.ts";

/** What a child tells its parent. Beside the pulse, the parent sends only the order to start. */
export type Report = { ready: unknown } | { failed: ErrorInfo };

export interface ChildOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Gets what the child prints. A child that is to outlive its parent has none. */
  log?: Log;
  args?: string[];
  /** It is continued if it is stopped, and killed if it gets stuck. */
  watched?: boolean;
}

export interface Child {
  /** Sends the order. Resolves with the child's answer, or rejects with its own error. */
  start<Answer = void>(order: object): Promise<Answer>;
  /** Resolves with the reason once the process has gone. */
  ended: Promise<SkapiError>;
  /** Asks the child to stop, and kills one that will not. */
  stop(): Promise<void>;
  /** Lets this process end before the child does. The child notices that it has. */
  unref(): void;
}

/** The core drains its calls for up to 10 s. */
const STOP_TIMEOUT_MS = 15 * SECOND;
/** A grandchild may hold the pipes open, so their end is awaited only this long. */
const LAST_WORDS_MS = 500;

const THRIFTY_ENV = {
  // With huge pages, the allocator of XMTP's native library holds some 50 MB more.
  MIMALLOC_ALLOW_THP: "0",
  // The C library would keep what each thread has freed in a pool of that thread's own.
  MALLOC_ARENA_MAX: "1",
};

/** XMTP's native library would hand each message between threads that wait for one database. */
const BRIDGE_ENV = { TOKIO_WORKER_THREADS: "1" };

/**
 * A small young generation frees the copies of a large payload sooner. The user's choice wins.
 * Most other flags of V8 would void the cache of Node's own code, and slow each start.
 */
function nodeFlags(env: NodeJS.ProcessEnv): string[] {
  return /semi.space/.test(env["NODE_OPTIONS"] ?? "") ? [] : ["--max-semi-space-size=4"];
}

/** A child has another working directory. */
function certificatesOf(env: NodeJS.ProcessEnv): Record<string, string> {
  const path = env["NODE_EXTRA_CA_CERTS"];
  return path ? { NODE_EXTRA_CA_CERTS: resolve(path) } : {};
}

/** The child loads its modules at once, and then waits for `start`. */
export function spawnChild(program: Program, options: ChildOptions): Child {
  const { cwd, env, log, args = [], watched } = options;
  const output = log ? "pipe" : "ignore";
  // Its own session keeps Ctrl-C from it, so that the parent chooses the order of stopping.
  const child = spawn(process.execPath, [...nodeFlags(env), programPath(program), ...args], {
    cwd,
    env: {
      ...THRIFTY_ENV,
      ...(program === "bridge" && BRIDGE_ENV),
      ...env,
      ...certificatesOf(env),
    },
    detached: true,
    stdio: ["ignore", output, output, "ipc"],
  });

  let printedError = "";
  for (const input of [child.stdout, child.stderr]) {
    if (input === null) continue;
    createInterface({ input }).on("line", (line) => {
      if (/^(\w*Error\b|FATAL ERROR)/.test(line)) printedError = `: ${line.slice(0, 300)}`;
      log?.(program, line);
    });
  }

  const ready = Promise.withResolvers<unknown>();
  const ended = Promise.withResolvers<SkapiError>();
  let reported: SkapiError | undefined;
  let isReady = false;
  child.on("message", (report: Report | typeof PULSE) => {
    if (report === PULSE) return;
    if ("failed" in report) reported = new SkapiError(report.failed.code, report.failed.message);
    if ("ready" in report) ready.resolve(report.ready);
  });
  void ready.promise.then(() => (isReady = true));
  if (watched) {
    const pulse = takePulse({
      ask: () => child.connected && child.send(PULSE, () => {}),
      resume: () => child.kill("SIGCONT"),
      onStuck() {
        // A start may rightly take long, as when it converts a large database.
        if (!isReady) return;
        reported = new SkapiError("INTERNAL", `The ${program} was stuck for ${STUCK_SECONDS} s`);
        child.kill("SIGKILL");
      },
    });
    child.on("message", pulse.onAnswer).once("exit", pulse.stop);
  }

  const end = (how: string): void =>
    ended.resolve(reported ?? new SkapiError("INTERNAL", `The ${program} ${how}${printedError}`));
  child.on("error", (error) => end(`could not be run (${error.message})`));
  child.once("exit", (code, signal) => {
    const how = signal ? `was ended by ${signal}` : `exited with status ${code}`;
    const timer = setTimeout(end, LAST_WORDS_MS, how);
    child.once("close", () => {
      clearTimeout(timer);
      end(how);
    });
  });

  return {
    ended: ended.promise,
    start<Answer>(order: object): Promise<Answer> {
      // A child that cannot take the order has ended, and `ended` says why.
      if (child.connected) child.send(order, () => {});
      const failure = ended.promise.then((error) => Promise.reject(error));
      return Promise.race([ready.promise as Promise<Answer>, failure]);
    },
    async stop() {
      child.kill("SIGTERM");
      child.kill("SIGCONT");
      using _timer = setTimeout(() => child.kill("SIGKILL"), STOP_TIMEOUT_MS);
      await ended.promise;
    },
    unref() {
      child.channel?.unref();
      child.unref();
    },
  };
}
