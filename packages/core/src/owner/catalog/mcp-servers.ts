import type { Home } from "@skapi/host/home/home";
import { SECOND } from "@skapi/protocol/units";
import { keepServer } from "@skapi/runner/mcp/keep-server";
import type { McpLinks } from "@skapi/runner/mcp/links";
import { atMost } from "../../shared/alarm.ts";
import type { Sources } from "./sources.ts";

/** A slower server's tools are served once it is up. */
const START_PATIENCE_MS = 3 * SECOND;

/** Serves the tools that `config.yaml` lists under `mcp_servers`. Closing it ends all the servers. */
export async function serveMcpServers(
  home: Home,
  links: McpLinks,
  sources: Pick<Sources, "provide">,
): Promise<{ close(): Promise<void> }> {
  const closing = new AbortController();
  const serving = [...links].filter(([, { server }]) => Object.keys(server.tools).length > 0);
  const tried = serving.map(([name, link]) =>
    keepServer(link, {
      name,
      logPath: home.log,
      signal: closing.signal,
      onLoad: ({ skills, faults }) =>
        sources.provide(`mcp ${name}`, {
          skills,
          faults: faults.map((fault) => ({ ...fault, path: undefined })),
        }),
    }),
  );
  await atMost(START_PATIENCE_MS, Promise.all(tried));
  return {
    async close() {
      closing.abort();
      await links[Symbol.asyncDispose]();
    },
  };
}
