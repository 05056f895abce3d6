// A connector is a tool of one of the owner's MCP servers, which the owner names as `server/tool`.

import { hash } from "node:crypto";
import { MAX_NAME_LENGTH, NAME_DIGEST_LENGTH } from "./schema/model-names.ts";

export function splitConnector(connector: string): { server: string; tool: string } {
  const [server = "", tool = ""] = connector.split(/\/(.*)/s);
  return { server, tool };
}

/** As Claude Code names it to a model. It depends on no other tool, so a job's names never shift. */
export function connectorName(connector: string): string {
  const { server, tool } = splitConnector(connector);
  const name = `mcp__${server}__${tool}`.replaceAll(/[^\w-]/g, "_");
  if (name.length <= MAX_NAME_LENGTH) return name;
  const digest = hash("sha256", connector).slice(0, NAME_DIGEST_LENGTH);
  return `${name.slice(0, MAX_NAME_LENGTH - NAME_DIGEST_LENGTH - 1)}_${digest}`;
}
