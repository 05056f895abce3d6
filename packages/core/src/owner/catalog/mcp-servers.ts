import { resolve } from "node:path";
import type { Config } from "@skapi/host/home/config-schema";
import type { Home } from "@skapi/host/home/home";
import { openLog } from "@skapi/host/home/log";
import { MIB, SECOND } from "@skapi/protocol/units";
import { atMost } from "../../shared/alarm.ts";
import type { Sources } from "./sources.ts";

/** A slower server's tools are served once it is up. */
const START_PATIENCE_MS = 3 * SECOND;
/** A result may hold its output twice, as structure and as escaped text. */
const PAYLOADS_PER_MESSAGE = 4;

/** Serves the tools that `config.yaml` lists under `mcp_servers`. */
export async function serveMcpServers(
  home: Home,
  config: Config,
  sources: Pick<Sources, "provide">,
): Promise<{ close(): Promise<void> }> {
  const { mcp_servers: servers, limits } = config;
  if (servers.size === 0) return { close: async () => {} };

  const { keepServer } = await import("@skapi/runner/mcp/keep-server");
  const log = openLog(home.log);
  const kept = [...servers].map(([name, server]) =>
    keepServer(
      { ...server, cwd: resolve(home.dir, server.cwd ?? "") },
      {
        name,
        maxBytes: PAYLOADS_PER_MESSAGE * limits.payload + MIB,
        logPath: home.log,
        log: (line) => log(`mcp ${name}`, line),
        onLoad: ({ skills, faults }) =>
          sources.provide(`mcp ${name}`, {
            skills,
            faults: faults.map((fault) => ({ ...fault, path: undefined })),
          }),
      },
    ),
  );
  await atMost(START_PATIENCE_MS, Promise.all(kept.map(({ tried }) => tried)));
  return {
    async close() {
      await Promise.all(kept.map((server) => server.close()));
    },
  };
}
