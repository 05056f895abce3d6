import type { IncomingMessage } from "node:http";
import { errorFrom, type ErrorInfo, SkapiError } from "@skapi/protocol/errors";
import { parseJson } from "@skapi/protocol/json";
import { formatExactly } from "@skapi/protocol/json-text";
import type { Requester, Routes } from "@skapi/protocol/route";
import type { Home } from "../home/home.ts";
import { hasNoRoom } from "../home/reserve.ts";
import { readEndpoint, readOutage, type Service } from "./endpoint.ts";

// `node:http`, not `fetch`: it loads and answers several times faster, and never takes a proxy.
// Not by `import`, which reads every export and so loads all of `fetch` for its WebSocket.
const { Agent, request } = process.getBuiltinModule("node:http");
const agent = new Agent({ keepAlive: true });

export interface Post {
  name: string;
  body: string;
  signal: AbortSignal | undefined;
  /** Gets each piece of a good answer as it arrives. */
  onText: (text: string) => void;
}

export function daemonDown(home: Home, cause?: unknown): SkapiError {
  const outage = readOutage(home);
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
  const endpoint = readEndpoint(home, service);
  if (endpoint === undefined) throw daemonDown(home);
  const headers = { authorization: `Bearer ${endpoint.token}`, "content-type": "application/json" };

  let refusal = "";
  const { statusCode } = await new Promise<IncomingMessage>((resolve, reject) => {
    request(
      `${endpoint.url}/v1/${name}`,
      { method: "POST", agent, headers, signal },
      (response) => {
        response
          .setEncoding("utf8")
          .on("data", response.statusCode === 200 ? onText : (text: string) => (refusal += text))
          .on("end", () => resolve(response))
          .on("error", reject);
      },
    )
      .on("error", reject)
      .end(body);
  }).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw daemonDown(home, error);
  });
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
