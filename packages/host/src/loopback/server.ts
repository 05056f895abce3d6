import { isUtf8 } from "node:buffer";
import { hash, randomBytes, timingSafeEqual } from "node:crypto";
import type { Socket } from "node:net";
import { type ErrorCode, errorInfo, SkapiError } from "@skapi/protocol/errors";
import { parseJson } from "@skapi/protocol/json";
import { refuseInexact } from "@skapi/protocol/json-text";
import type { Handlers, Routes } from "@skapi/protocol/route";
import { formatSize } from "@skapi/protocol/units";
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { z } from "zod";
import { errnoOf } from "../files.ts";
import type { Endpoint } from "./endpoint.ts";
import { readLargeInOrder } from "./large-requests.ts";

export interface LoopbackServer {
  /** For routes beside the table. They get the same `Host` and token checks. */
  app: FastifyInstance;
  /** On a free port, unless one is given. */
  listen(port?: number): Promise<Endpoint>;
}

export interface LoopbackOptions {
  bodyLimit: number;
  /** Lets a request in without the token. */
  admits?: (request: FastifyRequest) => boolean;
  /** In place of a new one. */
  token?: string | undefined;
}

const STATUS: Partial<Record<ErrorCode, number>> = {
  USAGE: 400,
  UNAUTHORIZED: 401,
  NOT_FOUND: 404,
  NO_SUCH_PEER: 404,
  CONFLICT: 409,
  TOO_LARGE: 413,
  INTERNAL: 500,
  STORAGE: 500,
};

function noSchemas(): never {
  throw new Error("A route here is checked by its table, and not by a JSON Schema.");
}

/** Validates a route's input, then runs its handler. */
export async function dispatch<Table extends Routes>(
  routes: Table,
  handlers: Handlers<Table>,
  name: string,
  input: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  const route = Object.hasOwn(routes, name) ? routes[name] : undefined;
  if (route === undefined) throw new SkapiError("NOT_FOUND", "There is no such route.");
  const parsed = route.input.safeParse(input ?? {});
  if (!parsed.success) throw new SkapiError("USAGE", z.prettifyError(parsed.error));
  return handlers[name as keyof Table](parsed.data as never, signal);
}

/** By a request's `clientGone`. A client that leaves between two requests only closes this. */
export const connectionsOfRequests: WeakMap<AbortSignal, Socket> = new WeakMap();

/** Aborts if the client leaves before it has its whole answer. */
export function clientGone({ raw }: FastifyReply): AbortSignal {
  const gone = new AbortController();
  connectionsOfRequests.set(gone.signal, raw.req.socket);
  raw.once("close", () => {
    if (!raw.writableEnded) gone.abort();
  });
  return gone.signal;
}

/** Checks each request's `Host` and token, and reads its body as JSON. It has no routes yet. */
export function guardedServer({
  bodyLimit,
  admits,
  token = randomBytes(32).toString("base64url"),
}: LoopbackOptions): LoopbackServer {
  const expected = hash("sha256", `Bearer ${token}`, "buffer");
  const app = Fastify({
    bodyLimit,
    forceCloseConnections: true,
    // No route has a JSON Schema, so Fastify need not load its two compilers for them.
    schemaController: {
      compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas },
    },
  });

  app.addHook("onRequest", async (request) => {
    const port = request.socket.localPort;
    // A web page can point its own name at 127.0.0.1, but cannot choose this header.
    if (![`127.0.0.1:${port}`, `localhost:${port}`].includes(request.headers.host ?? "")) {
      throw new SkapiError("UNAUTHORIZED", "The Host header must name this loopback address.");
    }
    const given = hash("sha256", request.headers.authorization ?? "", "buffer");
    if (!timingSafeEqual(given, expected) && admits?.(request) !== true) {
      throw new SkapiError("UNAUTHORIZED", "The bearer token is missing or wrong.");
    }
  });

  readLargeInOrder(app);
  // Whatever its declared type, so that `curl -d` works as typed.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, async (_: FastifyRequest, bytes: Buffer) => {
    if (!isUtf8(bytes)) throw new SkapiError("USAGE", "The request's body is not UTF-8.");
    const text = bytes.toString();
    const body = text === "" ? {} : parseJson(text);
    if (body === undefined) throw new SkapiError("USAGE", "The request's body is not JSON.");
    refuseInexact(text);
    return body;
  });

  app.setErrorHandler((error, _, reply) => {
    const info = errorInfo(
      errnoOf(error) === "FST_ERR_CTP_BODY_TOO_LARGE"
        ? new SkapiError("TOO_LARGE", `The request is over the limit of ${formatSize(bodyLimit)}.`)
        : error,
    );
    return reply.code(STATUS[info.code] ?? 422).send({ error: info });
  });
  app.setNotFoundHandler(() => {
    throw new SkapiError("NOT_FOUND", "There is no such route. Routes take POST.");
  });

  return {
    app,
    listen: async (port = 0) => ({
      url: await app.listen({ host: "127.0.0.1", port }),
      token,
      pid: process.pid,
    }),
  };
}

export function loopbackServer<Table extends Routes>(
  routes: Table,
  handlers: Handlers<Table>,
  options: LoopbackOptions,
): LoopbackServer {
  const server = guardedServer(options);
  server.app.post<{ Params: { "*": string } }>("/v1/*", (request, reply) => {
    const { body } = request;
    // A call's request stays open until its outcome, and must not keep its input in memory.
    request.body = undefined;
    return dispatch(routes, handlers, request.params["*"], body, clientGone(reply));
  });
  return server;
}
