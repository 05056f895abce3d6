// The SDK would read each message twice, and its own time limits take a slow link for a dead one.
// So its calls end here, on loopback, and the bridge makes them over its own connection.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  type ClientHttp2Stream,
  createServer,
  type Http2Session,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import type { AddressInfo } from "node:net";
import { ABRIDGED_HEADER } from "@skapi/protocol/abridged";
import { messageOf } from "@skapi/protocol/errors";
import { MIB, MINUTE } from "@skapi/protocol/units";
import type { NodeAccess } from "../connection.ts";
import type { LargeMessages } from "./large-messages.ts";
import {
  FRAME_PREFIX_BYTES,
  grpcFrame,
  MLS_PATH,
  type NodeCalls,
  NodeRefusal,
} from "./node-calls.ts";

const OPTIONS = { settings: { initialWindowSize: 2 * MIB }, maxSessionMemory: 128 };
const ACCEPTED = { ":status": 200, "content-type": "application/grpc" };
const UNAVAILABLE = "14";
/** The SDK gives up on a call whose headers take two minutes. */
const HEADERS_WITHIN = MINUTE;
/** More than the SDK opens. Any program on this machine can reach the port. */
const MAX_CONNECTIONS = 8;
/** Replies of one call that the SDK has yet to be given. */
const MAX_WAITING = 4;

/** One call of the SDK's, whose request has come whole. */
function forward(
  stream: ServerHttp2Stream,
  { ":path": path, "x-libxmtp-version": version }: IncomingHttpHeaders,
  request: Buffer,
  node: NodeCalls,
  large: LargeMessages,
): void {
  const isOpen = (): boolean => !stream.destroyed && !stream.closed && !stream.writableEnded;
  function onOpen(): void {
    if (isOpen() && !stream.headersSent) stream.respond(ACCEPTED, { waitForTrailers: true });
  }
  function end(failure: unknown): void {
    if (!isOpen()) return;
    const status = failure instanceof NodeRefusal ? failure.status : failure ? UNAVAILABLE : "0";
    const said = failure ? encodeURI(messageOf(failure).toWellFormed()) : "";
    const ending = { "grpc-status": status, "grpc-message": said };
    if (!stream.headersSent) return stream.respond({ ...ACCEPTED, ...ending }, { endStream: true });
    stream.once("wantTrailers", () => stream.destroyed || stream.sendTrailers(ending)).end();
  }
  async function pass(reply: Buffer): Promise<void> {
    if (!isOpen()) return;
    if (path === `${MLS_PATH}QueryGroupMessages`) reply = await large.page(node, reply);
    if (path === `${MLS_PATH}SubscribeGroupMessages`) reply = await large.streamed(node, reply);
    if (isOpen() && !stream.write(grpcFrame(reply)))
      await new Promise((drained) => stream.once("drain", drained));
  }

  let passed = Promise.resolve();
  let waiting = 0;
  function onReply(reply: Buffer): void {
    if (++waiting > MAX_WAITING) upstream.pause();
    passed = passed.then(async () => {
      await pass(reply).catch(end);
      if (--waiting === 0) upstream.resume();
    });
  }
  const onEnd = (failure: unknown): void => void passed.then(() => end(failure));
  const asked = { ":path": path, "x-libxmtp-version": version, [ABRIDGED_HEADER]: "1" };
  let upstream: ClientHttp2Stream;
  try {
    if (path === `${MLS_PATH}SendGroupMessages`) large.keepSent(request);
    upstream = node.begin(asked, request, { onOpen, onReply, onEnd });
  } catch (error) {
    return end(error);
  }
  const timer = setTimeout(onOpen, HEADERS_WITHIN).unref();
  stream.once("close", () => (clearTimeout(timer), upstream.destroy()));
}

/** A port for the SDK, whose calls go on to `node`. */
export async function openForwarder(
  node: NodeCalls,
  large: LargeMessages,
): Promise<Omit<NodeAccess, "broken">> {
  const pass = randomBytes(16).toString("hex");
  const sessions = new Set<Http2Session>();
  const server = createServer(OPTIONS).on("session", (session) => {
    sessions.add(session.once("close", () => sessions.delete(session)));
    session.setLocalWindowSize(4 * MIB);
  });
  server.on("stream", (stream: ServerHttp2Stream, headers) => {
    stream.on("error", () => {});
    if (headers["x-app-version"] !== pass) return stream.session?.destroy();
    const chunks: Buffer[] = [];
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.once("end", () => {
      const request = Buffer.concat(chunks.splice(0)).subarray(FRAME_PREFIX_BYTES);
      if (!stream.closed) forward(stream, headers, request, node, large);
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    pass,
    close() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}
