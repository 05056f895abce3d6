import { connectorName, splitConnector } from "@skapi/protocol/connector-names";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import type { ToolServer } from "@skapi/tools/connectors/servers";

/** Each must be there now, so that a typo or a bad token is the owner's error and not a caller's. */
export async function checkConnectors(
  servers: ReadonlyMap<string, ToolServer>,
  connectors: readonly string[],
): Promise<void> {
  const named = connectors.map((connector) => ({ connector, ...splitConnector(connector) }));
  for (const [name, wanted] of Map.groupBy(named, ({ server }) => server)) {
    const server = servers.get(name);
    if (server === undefined) {
      const known = servers.size > 0 ? ` There are: ${[...servers.keys()].join(", ")}.` : "";
      throw new SkapiError(
        "NOT_FOUND",
        `--tools takes server/tool, and there is no MCP server ${name}.${known} Add one to mcp_servers in config.yaml, and run: skapi stop; skapi serve --detach`,
      );
    }
    const tools = await server.list().catch((error: unknown) => {
      const advice = "Check its entry in config.yaml.";
      throw new SkapiError(
        "BAD_CONFIG",
        `The MCP server ${name} cannot be reached (${messageOf(error)}). ${advice}`,
      );
    });
    const names = tools.map((tool) => tool.name);
    const missing = wanted.find(({ tool }) => !names.includes(tool));
    if (missing === undefined) continue;
    const offered = names.map((tool) => `${name}/${tool}`).join(", ") || "none";
    throw new SkapiError(
      "NOT_FOUND",
      `There is no tool ${missing.connector}. That server has: ${offered}`,
    );
  }
}

export function withConnectors(before: readonly string[], given: readonly string[]): string[] {
  const all = [...new Set([...before, ...given])];
  const alike = Map.groupBy(all, connectorName)
    .values()
    .find((group) => group.length > 1);
  if (alike === undefined) return all;
  throw new SkapiError(
    "CONFLICT",
    `A model would have one name for ${alike.join(" and ")}. Allow only one of them.`,
  );
}
