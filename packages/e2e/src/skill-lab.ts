import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Config } from "@skapi/host/home/config-schema";
import type { Effect } from "@skapi/protocol/authority";
import type { JsonObject } from "@skapi/protocol/json";
import { loadSkills } from "@skapi/skills/load";
import { runSkill } from "@skapi/skills/run";
import type { Binding, RunResult, Skill } from "@skapi/skills/skill";

/** A call's result, and all that it reported on the way. */
export type Observed = RunResult & {
  trace: Effect[];
  logs: string[];
  progress: number[];
  tokens: { input: number; output: number };
};

export async function loadOne(path: string, { unsandboxed = false } = {}): Promise<Skill> {
  const { skills, faults } = await loadSkills(path, { config: Config.parse({}), unsandboxed });
  if (skills[0] === undefined) throw new Error(faults[0]?.problem);
  return skills[0];
}

/** Runs a skill in this process, as the core would. */
export async function observe(
  skill: Skill,
  input: JsonObject = {},
  given: Partial<Binding> = {},
): Promise<Observed> {
  const seen: Omit<Observed, keyof RunResult> = {
    trace: [],
    logs: [],
    progress: [],
    tokens: { input: 0, output: 0 },
  };
  const binding: Binding = {
    skill,
    config: given.config ?? Config.parse({}),
    taskDir: undefined,
    origins: {},
    served: new Map(),
    reserved: [],
    signal: new AbortController().signal,
    onEffect: (effect) => seen.trace.push(effect),
    onLog: (line) => seen.logs.push(line),
    onProgress: (fraction) => seen.progress.push(fraction),
    onTokens(used) {
      seen.tokens.input += used.input;
      seen.tokens.output += used.output;
    },
    ...given,
  };
  return { ...(await runSkill(binding, input)), ...seen };
}

export interface SiteRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface Site {
  origin: string;
  port: number;
  requests: SiteRequest[];
  stop(): void;
}

/** A web server on loopback. It redirects to a request's `to` parameter, or echoes the request. */
export async function startSite(): Promise<Site> {
  const requests: SiteRequest[] = [];
  function respond(request: SiteRequest, response: ServerResponse): void {
    requests.push(request);
    const location = new URLSearchParams(request.url.split("?")[1]).get("to");
    if (location === null) response.end(JSON.stringify(request));
    else response.writeHead(302, { location }).end();
  }
  const server = createServer((incoming, response) => {
    const { method = "", url = "", headers } = incoming;
    void text(incoming).then((body) => respond({ method, url, headers, body }, response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    origin: `http://127.0.0.1:${port}`,
    port,
    requests,
    stop: () => server.close().closeAllConnections(),
  };
}
