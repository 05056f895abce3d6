// One peer's skills as an A2A agent, on the server that guards each of skapi's loopback ports.

import { AGENT_CARD_PATH, AgentCard } from "@a2a-js/sdk";
import { A2A_ERROR_CODE, ContentTypeNotSupportedError, toJsonRpcError } from "@a2a-js/sdk/errors";
import { errnoOf } from "@skapi/host/files";
import { clientGone, guardedServer } from "@skapi/host/loopback/server";
import { errorInfo, messageOf, SkapiError } from "@skapi/protocol/errors";
import type { Json } from "@skapi/protocol/json";
import { HOUR, MIB } from "@skapi/protocol/units";
import { agentCardAt } from "./agent-card.ts";
import { answerRpc, rpcFailure } from "./json-rpc.ts";
import { GatewayHandler } from "./request-handler.ts";
import { type GatewayParts, peerCard } from "./task-calls.ts";
import { TaskRecords } from "./task-records.ts";
import { Tasks } from "./tasks.ts";

/** Larger files can be named by their URLs. */
const MAX_REQUEST_BYTES = 64 * MIB;
const CARD_PATH = `/${AGENT_CARD_PATH}`;

export interface GatewayOptions extends Omit<GatewayParts, "records"> {
  /** Starts the daemon if it may. Only a client's request does so. */
  wake(): Promise<unknown>;
  home: string;
  port: number | undefined;
  token: string | undefined;
  log(line: string): void;
}

export interface Gateway {
  url: string;
  token: string;
  close(): Promise<void>;
}

export async function serveA2a(options: GatewayOptions): Promise<Gateway> {
  const { home, peer, files, port } = options;
  const tasks = new Tasks({ ...options, records: new TaskRecords(home, peer, files?.dir) });
  const server = guardedServer({
    bodyLimit: MAX_REQUEST_BYTES,
    token: options.token,
    // A client reads the card to learn that it needs a token. A wrong one is refused even here.
    admits: ({ routeOptions, headers }) =>
      routeOptions.url === CARD_PATH && headers.authorization === undefined,
  });
  const { app } = server;
  const cardAt = async (host: string): Promise<AgentCard> =>
    agentCardAt(`http://${host}`, await peerCard(options));

  app.addHook("onSend", async (_, reply) => {
    if (reply.statusCode === 401) reply.header("www-authenticate", "Bearer");
  });
  app.get(CARD_PATH, async ({ host, headers }, reply) => {
    const card = headers.authorization ? await cardAt(host) : agentCardAt(`http://${host}`);
    reply.header("cache-control", "private, no-cache");
    return AgentCard.toJSON(card);
  });
  app.post("/", {
    errorHandler(error, { headers }, reply) {
      const { code, message } = errorInfo(error);
      if (code !== "USAGE") throw error;
      const failure = (headers["content-type"] ?? "json").includes("json")
        ? { code: A2A_ERROR_CODE.PARSE_ERROR, message }
        : toJsonRpcError(new ContentTypeNotSupportedError(message));
      void reply.send(rpcFailure(null, failure));
    },
    async handler({ host, body, headers }, reply) {
      const gone = clientGone(reply);
      await options.wake().catch((error: unknown) => options.log(messageOf(error)));
      return answerRpc(
        new GatewayHandler(tasks, () => cardAt(host), gone),
        agentCardAt(`http://${host}`),
        { body: body as Json, version: headers["a2a-version"]?.toString(), gone },
        reply.hijack().raw,
      );
    },
  });

  const { url, token } = await server.listen(port).catch((error: unknown) => {
    if (!["EADDRINUSE", "EACCES"].includes(errnoOf(error) ?? "")) throw error;
    throw new SkapiError("USAGE", `Port ${port} is not free. Give another with --port, or none.`);
  });
  // Listing deletes the tasks, and the files, of jobs that are past their retention.
  const sweep = (): void =>
    void tasks.list().catch((error: unknown) => options.log(messageOf(error)));
  const timer = setInterval(sweep, HOUR);
  sweep();
  return {
    url,
    token,
    async close() {
      clearInterval(timer);
      tasks.close();
      await app.close();
    },
  };
}
