// What a job's models are told of its connectors. It is fixed when the job begins.

import { setTimeout as sleep } from "node:timers/promises";
import { cut } from "@skapi/agent/conversation";
import { defuseMarkers } from "@skapi/agent/markers";
import type { ToolDefinition } from "@skapi/agent/provider/types";
import { connectorName, splitConnector } from "@skapi/protocol/connector-names";
import { messageOf } from "@skapi/protocol/errors";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import { inputSchemaOf, type ShownInput } from "@skapi/protocol/schema/for-models";
import { SECOND } from "@skapi/protocol/units";
import type { Call } from "../call.ts";
import type { ConnectorDefinition, ToolServer } from "./servers.ts";
import type { McpTool } from "./shapes.ts";

/** As in Claude Code. */
const MAX_DESCRIPTION_LENGTH = 2048;
/** A server that does one thing at a time may be busy, and its last list will do. */
const RELIST_MS = 5 * SECOND;

/** So that the model can say what it lacked, or try again once the server is back. */
const UNREACHED: ConnectorDefinition = {
  description:
    "This tool's server could not be reached when the job began, so its arguments are not known.",
  inputSchema: { type: "object", properties: {}, additionalProperties: true },
};

export function shownInputOf({ inputSchema }: McpTool): ShownInput {
  const { $schema: _, ...schema } = isJsonObject(inputSchema) ? inputSchema : {};
  return inputSchemaOf(schema);
}

function definitionFor(tool: McpTool): ConnectorDefinition {
  const description = cut(tool.description ?? tool.title ?? tool.name, MAX_DESCRIPTION_LENGTH);
  const shown = { description, inputSchema: shownInputOf(tool).schema };
  return JSON.parse(defuseMarkers(JSON.stringify(shown))) as ConnectorDefinition;
}

export function serverNamed({ binding }: Call, name: string): ToolServer {
  const server = binding.toolServers?.get(name);
  if (server === undefined) throw new Error("config.yaml does not have it under mcp_servers");
  return server;
}

async function toolsNow(call: Call, name: string): Promise<readonly McpTool[] | undefined> {
  const { known } = call.binding.toolServers?.get(name) ?? {};
  try {
    const listing = serverNamed(call, name).list();
    return await (known
      ? Promise.race([listing, sleep(RELIST_MS, known, { ref: false })])
      : listing);
  } catch (error) {
    call.log(`The MCP server ${name} cannot be reached: ${messageOf(error)}`);
    return known;
  }
}

/** By `server/tool`. A job that goes on has the `stored` ones, less any that were disallowed. */
export async function defineConnectors(
  call: Call,
  stored: readonly ToolDefinition[] | undefined,
): Promise<Map<string, ConnectorDefinition>> {
  const allowed = call.binding.toolServers ? call.binding.skill.permitted.tools : [];
  const lists = new Map<string, ReturnType<typeof toolsNow>>();
  async function define(connector: string): Promise<ConnectorDefinition | undefined> {
    if (stored) {
      const had = stored.find(({ name }) => name === connectorName(connector));
      return (
        had && { description: had.description ?? "", inputSchema: had.inputSchema as JsonObject }
      );
    }
    const { server, tool } = splitConnector(connector);
    lists.set(server, lists.get(server) ?? toolsNow(call, server));
    const tools = await lists.get(server);
    const found = tools?.find(({ name }) => name === tool);
    if (tools && !found) call.log(`It runs without ${connector}, which that server no longer has.`);
    return found ? definitionFor(found) : tools ? undefined : UNREACHED;
  }
  const defined = await Promise.all(allowed.map(define));
  return new Map(
    allowed.flatMap((connector, at) => (defined[at] ? [[connector, defined[at]]] : [])),
  );
}
