import type { IncomingMessage } from "node:http";
import { errorFrom, type ErrorInfo, SkapiError } from "@skapi/protocol/errors";
import { parseJson } from "@skapi/protocol/json";
import { formatExactly } from "@skapi/protocol/json-text";
import type { Requester, Routes } from "@skapi/protocol/route";
import { errnoOf } from "../files.ts";
import type { Home } from "../home/home.ts";
import { isLocked, lockPath } from "../home/lock.ts";
import { hasNoRoom } from "../home/reserve.ts";
import { type Endpoint, readEndpoint, readOutage, type Service } from "./endpoint.ts";
import { isElsewhere } from "./namespaces.ts";
import { watchForSilence } from "./silence.ts";

// `node:http`, not `fetch`: it loads and answers several times faster, and never takes a proxy.
// Not by `import`, which reads every export and so loads all of `fetch` for its WebSocket.
const { Agent, request } = process.getBuiltinModule("node:http");
const agent = new Agent({ keepAlive: true });

/** A burst of requests shares one look at the lock, which costs a tenth of a millisecond. */
const TRUST_MS = 50;
const SILENCE_SECONDS = 20;
/** Work that is under way is worth the minute that a supervisor takes to replace a stuck core. */
const WORK = {
  routes: new Set(["call", "call-batch", "jobs/wait", "jobs/watch", "skills/serve"]),
  silenceSeconds: 75,
};

export interface Post {
  name: string;
  body: string;
  signal: AbortSignal | undefined;
  /** Gets each piece of a good answer as it arrives. */
  onText: (text: string) => void;
}

/** The daemon runs, and yet cannot be asked. Unlike a restart, that is not worth waiting for. */
export class OutOfReach extends SkapiError {
  constructor(home: Home, why: string) {
    super("DAEMON_DOWN", `skapi is running in ${home.dir}, but ${why}`);
  }
}

function silent(home: Home, service: Service, seconds: number): OutOfReach {
  return new OutOfReach(
    home,
    `its ${service} has not answered for ${seconds} s: it is stopped or stuck, and may ` +
      "still act on this command. Restart it with: skapi stop && skapi serve --detach",
  );
}

function failure(home: Home, endpoint: Endpoint, error: unknown): SkapiError {
  if (error instanceof OutOfReach) return error;
  const code = errnoOf(error) ?? "";
  const isBarred =
    ["EPERM", "EACCES", "ENETUNREACH"].includes(code) ||
    (code === "ECONNREFUSED" && isElsewhere("net", endpoint.namespaces));
  if (!isBarred) return daemonDown(home, error);
  return new OutOfReach(
    home,
    "a sandbox or container keeps this command from its port on 127.0.0.1. " +
      "Run the command outside the sandbox, or let the sandbox use the network.",
  );
}

export function daemonDown(home: Home, cause?: unknown): SkapiError {
  const changing = "It is starting or stopping. If that lasts: skapi stop && skapi serve --detach";
  const outage = readOutage(home) ?? (isLocked(lockPath(home, "daemon")) && changing);
  const message = outage
    ? `skapi is not ready in ${home.dir}. ${outage}`
    : `skapi is not running in ${home.dir}. Start it with: skapi serve --detach`;
  // On a full disk the supervisor may be unable to note the cause.
  const full = hasNoRoom(home.dir)
    ? "\nThe disk is full. Restart skapi to reclaim what it can."
    : "";
  return new SkapiError("DAEMON_DOWN", message + full, { cause });
}

/** Rejects with `DAEMON_DOWN` while the process is gone, and finds it again after a restart. */
export async function post(
  home: Home,
  service: Service,
  { name, body, signal, onText }: Post,
): Promise<void> {
  // Each time, for microseconds: a remembered port may be a stranger's after a restart.
  const endpoint = readEndpoint(home, service, TRUST_MS);
  if (endpoint === undefined) throw daemonDown(home);
  const headers = { authorization: `Bearer ${endpoint.token}`, "content-type": "application/json" };

  let refusal = "";
  let watch: Disposable | undefined;
  const { statusCode } = await new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request(
      `${endpoint.url}/v1/${name}`,
      { method: "POST", agent, headers, signal },
      (response) => {
        response
          .setEncoding("utf8")
          .on("data", response.statusCode === 200 ? onText : (text: string) => (refusal += text))
          .on("end", () => resolve(response))
          .on("error", reject);
      },
    );
    const seconds = WORK.routes.has(name) ? WORK.silenceSeconds : SILENCE_SECONDS;
    watch = watchForSilence(endpoint.url, seconds, () => {
      reject(silent(home, service, seconds));
      sent.destroy();
    });
    sent.on("error", reject).end(body);
  })
    .catch((error: unknown) => {
      signal?.throwIfAborted();
      throw failure(home, endpoint, error);
    })
    .finally(() => watch?.[Symbol.dispose]());
  if (statusCode === 200) return;
  const { error } = (parseJson(refusal) ?? {}) as { error?: ErrorInfo };
  throw error?.code === undefined || statusCode === 401 ? daemonDown(home) : errorFrom(error);
}

export async function postJson(
  home: Home,
  service: Service,
  one: Omit<Post, "onText">,
): Promise<unknown> {
  let answer = "";
  await post(home, service, { ...one, onText: (text) => (answer += text) });
  return parseJson(answer);
}

export function loopbackClient<Table extends Routes>(
  home: Home,
  service: Service,
): Requester<Table> {
  return async (name, input, signal) =>
    postJson(home, service, { name, body: formatExactly(input), signal }) as never;
}
