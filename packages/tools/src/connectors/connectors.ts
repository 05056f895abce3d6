// The owner's MCP tools, for a skill's model.

import type { ToolResult } from "@skapi/agent/offered-tool";
import { connectorName, splitConnector } from "@skapi/protocol/connector-names";
import { messageOf } from "@skapi/protocol/errors";
import type { Json, JsonObject } from "@skapi/protocol/json";
import { inexactMessage } from "@skapi/protocol/json-text";
import { commandToAllow } from "@skapi/protocol/control/wanted";
import { MINUTE, SECOND } from "@skapi/protocol/units";
import type { Decision, Frame } from "../call.ts";
import type { Permit, Tool } from "../gate.ts";
import { type ModelTool, offerDefined } from "../tool.ts";
import { serverNamed, shownInputOf } from "./definitions.ts";
import { presented } from "./result.ts";
import { ToolServerError } from "./servers.ts";
import type { McpResult } from "./shapes.ts";

interface ConnectorUse {
  connector: string;
  arguments: JsonObject;
}

const SILENCE_MS = 10 * MINUTE;

/** The provider's JSON has been parsed, so a long id is already another. */
function refuseRounded(value: Json): void {
  if (
    typeof value === "number" &&
    Math.abs(value) > Number.MAX_SAFE_INTEGER &&
    Math.abs(value) < 1e21
  )
    throw new Error(inexactMessage(String(value)));
  if (typeof value === "object") Object.values(value ?? {}).forEach(refuseRounded);
}

async function send({ frame: { call }, input }: Permit<ConnectorUse>): Promise<McpResult> {
  const names = splitConnector(input.connector);
  let signal: AbortSignal | undefined;
  try {
    const server = serverNamed(call, names.server);
    const tool = (server.known ?? (await server.list())).find(({ name }) => name === names.tool);
    if (tool === undefined) throw new Error("its server no longer has it");
    const { renamed } = shownInputOf(tool);
    const entries = Object.entries(input.arguments);
    const given = Object.fromEntries(entries.map(([key, one]) => [renamed.get(key) ?? key, one]));
    // A slow server must leave the model its last step.
    const leftMs = call.binding.deadline - Math.max(0, call.lastStepMs) - Date.now();
    signal = AbortSignal.any([
      call.signal,
      AbortSignal.timeout(Math.ceil(Math.max(leftMs, SECOND))),
    ]);
    return await server.call(tool, given, { signal, silenceMs: SILENCE_MS });
  } catch (error) {
    call.signal.throwIfAborted();
    call.log(`${input.connector} failed: ${messageOf(error)}`);
    const fault = signal && (error instanceof ToolServerError ? error.fault : "lost");
    const text = messageOf(error);
    if (fault === "refused") return { content: [{ type: "text", text }], isError: true };
    // Another cause may name the owner's hosts and paths, and a model passes on what it is told.
    const why = fault === "spoilt" ? ` (${text})` : "";
    throw new Error(
      fault === undefined || fault === "unsent"
        ? "This tool cannot be reached now, so nothing was done."
        : `This tool gave no usable answer${why}. It may or may not have taken effect.`,
    );
  }
}

const CONNECTOR: Tool<ConnectorUse, Decision, ToolResult> = {
  decide(_, input) {
    refuseRounded(input.arguments);
    return { operation: "mcp", target: input.connector, verdict: "allow" };
  },
  flows: () => ({ connector: "stays", arguments: "outside" }),
  run: async (permit) => presented(permit, await send(permit)),
};

/** Those that this skill and all that led to it are allowed, by the names that a model calls. */
export function connectorTools(frame: Frame): [string, ModelTool][] {
  const { call, skill, callers } = frame;
  return [...call.connectors]
    .filter(([one]) => [skill, ...callers].every(({ permitted }) => permitted.tools.includes(one)))
    .map(([connector, definition]) => [
      connectorName(connector),
      offerDefined(frame, {
        ...definition,
        tool: CONNECTOR,
        input: (given) => ({ connector, arguments: given }),
      }),
    ]);
}

/** Tells the owner of a connector that a model has called and does not have. */
export function noteWantedConnector({ call, skill, callers }: Frame, name: string): void {
  const [, server, tool] = /^mcp__([\w-]{1,64}?)__([\w.-]{1,128})$/.exec(name) ?? [];
  if (server === undefined) return;
  const connector = `${server}/${tool}`;
  const lacking = [...callers, skill].filter(
    ({ permitted }) => !permitted.tools.includes(connector),
  );
  const wanted = lacking.map(
    ({ view }) => ({ skill: view.name, what: "tools", value: connector }) as const,
  );
  const commands = wanted.map(commandToAllow).join("; ");
  const first = call.binding.config.mcp_servers.has(server)
    ? ""
    : `add ${server} to mcp_servers in config.yaml, and `;
  const fix = commands && ` To allow it, ${first}run: ${commands}`;
  call.log(`Its model wanted the connector ${connector}, which it does not have.${fix}`, ...wanted);
}
