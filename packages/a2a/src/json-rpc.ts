// A2A's JSON-RPC binding over HTTP. The SDK has that only for express.

import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { type AgentCard, formatSSEEvent, SSE_HEADERS } from "@a2a-js/sdk";
import { isV1JsonRpcMethod } from "@a2a-js/sdk/compat/v0_3";
import { A2A_ERROR_CODE, toJsonRpcError } from "@a2a-js/sdk/errors";
import {
  type A2ARequestHandler,
  JsonRpcTransportHandler,
  ServerCallContext,
  validateVersion,
} from "@a2a-js/sdk/server";
import { isJsonObject, type Json } from "@skapi/protocol/json";
import { SECOND } from "@skapi/protocol/units";
import { inA2aTerms } from "./rpc-errors.ts";

const SIGN_OF_LIFE_MS = 15 * SECOND;
const JSON_HEADERS = { "content-type": "application/json" };

export interface RpcRequest {
  body: Json | undefined;
  /** The header `A2A-Version`. */
  version: string | undefined;
  gone: AbortSignal;
}

export function rpcFailure(id: Json, error: { code: number; message: string }): object {
  return { jsonrpc: "2.0", id, error };
}

/** The SDK gives these the code for wrong parameters. */
function envelopeFault(body: Json | undefined): { code: number; message: string } | undefined {
  const { jsonrpc, method, id = null } = isJsonObject(body) ? body : {};
  const hasId = id === null || typeof id === "string" || Number.isInteger(id);
  if (jsonrpc !== "2.0" || typeof method !== "string" || !hasId)
    return { code: A2A_ERROR_CODE.INVALID_REQUEST, message: "That is no JSON-RPC 2.0 request." };
  if (isV1JsonRpcMethod(method)) return undefined;
  return { code: A2A_ERROR_CODE.METHOD_NOT_FOUND, message: "A2A 1.0 has no such method." };
}

export async function answerRpc(
  handler: A2ARequestHandler,
  card: AgentCard,
  { body, version, gone }: RpcRequest,
  response: ServerResponse,
): Promise<void> {
  const given = isJsonObject(body) ? body["id"] : undefined;
  const id = typeof given === "string" || typeof given === "number" ? given : null;
  let isStream = false;
  async function send(text: string): Promise<void> {
    if (!response.headersSent) response.writeHead(200, isStream ? SSE_HEADERS : JSON_HEADERS);
    if (!response.write(text)) await once(response, "drain", { signal: gone }).catch(() => {});
  }
  const reply = (value: unknown): Promise<void> =>
    send(isStream ? formatSSEEvent(value) : JSON.stringify(value));
  // A job may outlast a client's patience with a silent connection. JSON may start with spaces.
  const timer = setInterval(() => void send(isStream ? ":\n\n" : " "), SIGN_OF_LIFE_MS);
  try {
    // With no header, the method says which version is meant.
    if (version) validateVersion(version, card, "JSONRPC");
    const fault = envelopeFault(body);
    if (fault !== undefined) return await reply(rpcFailure(id, fault));
    const answer = await new JsonRpcTransportHandler(handler).handle(
      body as Record<string, unknown>,
      new ServerCallContext({ ...(version && { requestedVersion: version }) }),
    );
    if (!(Symbol.asyncIterator in answer)) return await reply(answer);
    isStream = true;
    for await (const event of answer) await reply(event);
  } catch (error) {
    // A stream that fails before it has begun is a plain error.
    isStream &&= response.headersSent;
    await reply(rpcFailure(id, toJsonRpcError(inA2aTerms(error))));
  } finally {
    clearInterval(timer);
    response.end();
  }
}
