import { type ErrorInfo, SkapiError } from "@skapi/protocol/errors";
import { parseJson } from "@skapi/protocol/json";
import type { Requester, Routes } from "@skapi/protocol/route";
import { type Endpoint, readEndpoint, readOutage, type Service } from "./endpoint.ts";
import type { Home } from "./home.ts";

// `node:http`, not `fetch`: it loads and answers several times faster, and never takes a proxy.
// Not by `import`, which reads every export and so loads all of `fetch` for its WebSocket.
const { Agent, request } = process.getBuiltinModule("node:http");
const agent = new Agent({ keepAlive: true });

function post(
  endpoint: Endpoint,
  name: string,
  body: string,
  signal: AbortSignal | undefined,
): Promise<{ status: number | undefined; text: string }> {
  return new Promise((resolve, reject) => {
    const headers = {
      authorization: `Bearer ${endpoint.token}`,
      "content-type": "application/json",
    };
    const options = { method: "POST", agent, headers, signal };
    request(`${endpoint.url}/v1/${name}`, options, (response) => {
      let text = "";
      response
        .setEncoding("utf8")
        .on("data", (chunk: string) => (text += chunk))
        .on("end", () => resolve({ status: response.statusCode, text }))
        .on("error", reject);
    })
      .on("error", reject)
      .end(body);
  });
}

/** Rejects with `DAEMON_DOWN` while the process is gone, and finds it again after a restart. */
export function loopbackClient<Table extends Routes>(
  home: Home,
  service: Service,
): Requester<Table> {
  function down(cause?: unknown): SkapiError {
    const outage = readOutage(home);
    const message = outage
      ? `skapi is not ready in ${home.dir}. ${outage}`
      : `skapi is not running in ${home.dir}. Start it with: skapi serve --detach`;
    return new SkapiError("DAEMON_DOWN", message, { cause });
  }

  return async (name, input, signal) => {
    // Each time, for microseconds: a remembered port may be a stranger's after a restart.
    const endpoint = readEndpoint(home, service);
    if (endpoint === undefined) throw down();
    const { status, text } = await post(endpoint, name, JSON.stringify(input), signal).catch(
      (error: unknown) => {
        signal?.throwIfAborted();
        throw down(error);
      },
    );
    const answer = parseJson(text) as { error?: ErrorInfo } | undefined;
    if (status === 200) return answer as never;
    if (answer?.error?.code === undefined || status === 401) throw down();
    throw new SkapiError(answer.error.code, answer.error.message);
  };
}
