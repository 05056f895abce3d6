// gRPC calls to a node: the SDK's, and those that the SDK does not offer.

import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
} from "node:http2";
import { unescape } from "node:querystring";
import { getCACertificates } from "node:tls";
import { KIB, MIB, SECOND } from "@skapi/protocol/units";
import pLimit from "p-limit";
import type { Listener, NodeAccess } from "../connection.ts";
import { fieldBytes, type NodeMessage, protoMessage, readNodeMessage } from "./proto.ts";

export const MLS_PATH = "/xmtp.mls.api.v1.MlsApi/";
/** A flag for compression, then the length of the message that follows. */
export const FRAME_PREFIX_BYTES = 5;
/** The SDK takes no more either. */
const MAX_REPLY_BYTES = 25 * MIB;
const WINDOW_BYTES = 4 * MIB;
/** A large request goes in steps, and the node confirms each. */
const STEP_BYTES = 32 * KIB;
const UNCONFIRMED_STEPS = 64;
const SLOW_REPLY_MS = SECOND;
const [OLDEST_FIRST, NEWEST_FIRST] = [1, 2];

/** How a node ended a call, in its own words. */
export class NodeRefusal extends Error {
  readonly status: string;

  constructor(status: string, message: string) {
    super(message);
    this.status = status;
  }
}

/** A refusal can come while the request is still written, which then fails too. */
function failureIn(ending: IncomingHttpHeaders, broken: Error | undefined): Error | undefined {
  const { "grpc-status": status, "grpc-message": said = `status ${String(status)}` } = ending;
  if (status === undefined) return broken ?? new Error("the connection was lost");
  return status === "0" ? broken : new NodeRefusal(String(status), unescape(String(said)));
}

type Watcher = Pick<Listener, "onProgress" | "onArriving">;

interface CallListener {
  onOpen?: () => void;
  onReply: (reply: Buffer) => void;
  onEnd: (failure: Error | undefined) => void;
}

export function grpcFrame(message: Uint8Array): Buffer {
  const frame = Buffer.concat([Buffer.alloc(FRAME_PREFIX_BYTES), message]);
  frame.writeUInt32BE(message.length, 1);
  return frame;
}

/** One connection to a node, which tells how its large requests and replies get on. */
export class NodeCalls {
  readonly #session: ClientHttp2Session;
  readonly #pass: string | undefined;
  readonly #listener: Watcher | undefined;
  readonly #unconfirmed = pLimit(UNCONFIRMED_STEPS);

  constructor({ url, pass }: Pick<NodeAccess, "url" | "pass">, listener?: Watcher) {
    // As the SDK does.
    const ca = url.startsWith("https:")
      ? [...getCACertificates("bundled"), ...getCACertificates("system")]
      : undefined;
    const options = {
      ca,
      settings: { initialWindowSize: WINDOW_BYTES },
      maxSessionMemory: 128,
      maxOutstandingSettings: 2 * UNCONFIRMED_STEPS,
    };
    const session = (this.#session = connect(url, options).on("error", () => {}));
    session.once("connect", () => session.destroyed || session.setLocalWindowSize(WINDOW_BYTES));
    // A stream that stayed open would hide that no further call can be made.
    session.once("goaway", () => this.close());
    this.#pass = pass;
    this.#listener = listener;
  }

  /**
   * Buffers on the way take megabytes at once, so only the node can say what has arrived. Any
   * HTTP/2 server acknowledges an empty SETTINGS frame in its turn, and some punish pings.
   */
  async #write(stream: ClientHttp2Stream, frame: Buffer): Promise<void> {
    let at = 0;
    for (; frame.length - at > STEP_BYTES && !stream.destroyed; at += STEP_BYTES) {
      const step = frame.subarray(at, at + STEP_BYTES);
      const written = Promise.withResolvers<unknown>();
      void this.#unconfirmed(async () => {
        stream.write(step, written.resolve);
        await written.promise;
        if (this.#session.destroyed) return;
        await new Promise((confirmed) => this.#session.settings({}, confirmed));
        this.#listener?.onProgress();
      });
      await written.promise;
    }
    stream.end(frame.subarray(at));
  }

  /** Throws if the connection has ended. */
  begin(headers: OutgoingHttpHeaders, request: Uint8Array, to: CallListener): ClientHttp2Stream {
    const stream = this.#session.request({
      ...headers,
      ":method": "POST",
      "content-type": "application/grpc",
      te: "trailers",
      "x-app-version": this.#pass,
    });
    let ending: IncomingHttpHeaders = {};
    let failure: Error | undefined;
    stream.once("response", (head) => ("grpc-status" in head ? (ending = head) : to.onOpen?.()));
    stream.once("trailers", (trailers) => (ending = trailers));
    stream.on("error", (error: Error) => (failure = error));
    stream.once("close", () => to.onEnd(failureIn(ending, failure)));

    let unread: Buffer[] = [];
    let [length, needed, beganAt] = [0, FRAME_PREFIX_BYTES, 0];
    const take = (chunk: Buffer): void => {
      if (length === 0) beganAt = performance.now();
      else this.#listener?.onProgress();
      if (performance.now() - beganAt > SLOW_REPLY_MS) this.#listener?.onArriving();
      unread.push(chunk);
      for (length += chunk.length; length >= needed;) {
        const all = unread.length === 1 && unread[0] ? unread[0] : Buffer.concat(unread);
        unread = [all];
        needed = FRAME_PREFIX_BYTES + all.readUInt32BE(1);
        if (needed > MAX_REPLY_BYTES) throw new Error("the node's reply is too large");
        if (length < needed) return;
        to.onReply(all.subarray(FRAME_PREFIX_BYTES, needed));
        unread = length > needed ? [all.subarray(needed)] : [];
        [length, needed, beganAt] = [length - needed, FRAME_PREFIX_BYTES, performance.now()];
      }
    };
    stream.on("data", (chunk: Buffer) => {
      try {
        take(chunk);
      } catch (error) {
        stream.destroy(error as Error);
      }
    });
    void this.#write(stream, grpcFrame(request));
    return stream;
  }

  /** Settles when the call has ended. */
  call(
    name: string,
    request: Uint8Array,
    onReply: (reply: Buffer) => void = () => {},
  ): Promise<void> {
    return new Promise((resolve, reject) => {
      const onEnd = (failure?: Error): void => (failure ? reject(failure) : resolve());
      this.begin({ ":path": MLS_PATH + name }, request, { onReply, onEnd });
    });
  }

  async #query(conversation: Uint8Array, ...paging: number[]): Promise<NodeMessage[]> {
    let messages: NodeMessage[] = [];
    const query = protoMessage(conversation, protoMessage(...paging));
    await this.call("QueryGroupMessages", query, (page) => {
      messages = fieldBytes(page, 1).map(readNodeMessage);
    });
    return messages;
  }

  /** Newest first. */
  newestIn(conversation: Uint8Array, limit: number): Promise<NodeMessage[]> {
    return this.#query(conversation, NEWEST_FIRST, limit);
  }

  /** The bytes of a message that came without them. */
  async dataOf({ conversation, id }: NodeMessage): Promise<Buffer> {
    // Its first bytes may wait behind others.
    using _timer = setInterval(() => this.#listener?.onArriving(), SLOW_REPLY_MS);
    const [found] = await this.#query(conversation, OLDEST_FIRST, 1, id - 1);
    if (found?.id !== id) throw new Error("the node no longer has a message that it listed");
    return found.data;
  }

  close(): void {
    this.#session.destroy();
  }
}
