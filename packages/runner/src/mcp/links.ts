import { resolve } from "node:path";
import type { Config } from "@skapi/host/home/config-schema";
import type { Log } from "@skapi/host/home/log";
import { MIB } from "@skapi/protocol/units";
import { McpLink } from "./link.ts";

/** A result may hold its output twice, as structure and as escaped text. */
const PAYLOADS_PER_MESSAGE = 4;

export type McpLinks = ReadonlyMap<string, McpLink> & AsyncDisposable;

/** The servers that `config.yaml` lists under `mcp_servers`. None is started before it is needed. */
export function linkServers(homeDir: string, config: Config, log: Log): McpLinks {
  const links = new Map<string, McpLink>();
  const maxBytes = PAYLOADS_PER_MESSAGE * config.limits.payload + MIB;
  for (const [name, given] of config.mcp_servers) {
    const server = "url" in given ? given : { ...given, cwd: resolve(homeDir, given.cwd ?? "") };
    links.set(name, new McpLink(server, { maxBytes, log: (line) => log(`mcp ${name}`, line) }));
  }
  return Object.assign(links, {
    async [Symbol.asyncDispose]() {
      await Promise.all(links.values().map((link) => link.close()));
    },
  });
}
