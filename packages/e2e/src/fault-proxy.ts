import { once } from "node:events";
import * as http2 from "node:http2";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { type Duplex, duplexPair } from "node:stream";
import { status } from "@grpc/grpc-js";

const WINDOW_BYTES = 16 * 1024 * 1024;
const SESSION_OPTIONS = { settings: { initialWindowSize: WINDOW_BYTES }, maxSessionMemory: 1024 };
/** A flag, then the length of the gRPC message that follows. */
const PREFIX_BYTES = 5;

const isWrite = (call: string): boolean => /^(Send|Publish|Upload|BatchPublish)/.test(call);
const ignore = (): void => {};

function cutoverRefusal(call: string): string | undefined {
  const upgrade = "Please upgrade your client to XMTP D14N.";
  if (isWrite(call)) return `publishing to XMTP V3 is no longer available. ${upgrade}`;
  return call.startsWith("Subscribe")
    ? `XMTP V3 streaming is no longer available. ${upgrade}`
    : undefined;
}

interface Connection {
  socket: Socket;
  isSwallowed: boolean;
}

/**
 * Stands between XMTP clients and a node on loopback, and breaks the link to order. Give `url` to
 * an agent as its network. A fault lasts until `heal`.
 */
export class FaultProxy implements AsyncDisposable {
  url = "";
  /** Added in each direction. */
  delayMs = 0;
  /** The name of each gRPC call so far, such as `SendGroupMessages`, refused ones too. */
  readonly calls: string[] = [];
  /** How many writes were refused, and how many streamed messages were left out. */
  readonly dropped = { writes: 0, messages: 0 };

  readonly #node: string;
  readonly #listener = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  readonly #connections = new Set<Connection>();
  readonly #subscriptions = new Set<{ call: string; isMute: boolean }>();
  #isBlackHole = false;
  #closedTo: RegExp | undefined;
  #refusal: (call: string) => status | undefined = () => undefined;
  #omits: () => boolean = () => false;

  private constructor(nodeUrl: string) {
    this.#node = nodeUrl;
  }

  /** Before a public relay, at `ws://`, it passes bytes on unread, so only the link can be broken. */
  static async start(nodeUrl: string): Promise<FaultProxy> {
    const proxy = new FaultProxy(nodeUrl);
    await once(proxy.#listener.listen(0, "127.0.0.1"), "listening");
    const { port } = proxy.#listener.address() as AddressInfo;
    proxy.url = `${new URL(nodeUrl).protocol}//127.0.0.1:${port}`;
    return proxy;
  }

  /** Cuts every open connection with a TCP reset. */
  reset(): void {
    for (const { socket } of this.#connections) socket.resetAndDestroy();
  }

  /** Cuts every connection, and stops listening. */
  refuse(): void {
    if (this.#listener.listening) this.#listener.close();
    this.reset();
  }

  /** Connections stay open and carry nothing. Those it caught stay dead after `heal`, until `reset`. */
  blackHole(): void {
    this.#isBlackHole = true;
    for (const connection of this.#connections) connection.isSwallowed = true;
  }

  /** Refuses every write, or those that `only` matches by name. */
  failWrites(code: status = status.UNAVAILABLE, only = /./): void {
    this.#refusal = (call) => (only.test(call) ? code : undefined);
  }

  /** Answers writes and subscriptions, or those that `only` matches, as a node that has closed does. */
  cutOver(only = /./): void {
    this.#closedTo = only;
  }

  /** A token bucket for all clients together, as the hosted networks keep for each IP address. */
  limitWrites(perSecond: number, burst = 1): void {
    let tokens = burst;
    let filledAt = performance.now();
    this.#refusal = () => {
      const now = performance.now();
      tokens = Math.min(burst, tokens + ((now - filledAt) * perSecond) / 1000);
      filledAt = now;
      if (tokens < 1) return status.RESOURCE_EXHAUSTED;
      tokens -= 1;
      return undefined;
    };
  }

  /** The subscriptions that are open now stay open, and never deliver again. */
  mute(): void {
    for (const subscription of this.#subscriptions) subscription.isMute = true;
  }

  /** Leaves a message out of a subscription whenever `omits` says so. Queries still find it. */
  omit(omits: () => boolean): void {
    this.#omits = omits;
  }

  async heal(): Promise<void> {
    this.#isBlackHole = false;
    this.#closedTo = undefined;
    this.#refusal = () => undefined;
    this.#omits = () => false;
    if (this.#listener.listening) return;
    await once(this.#listener.listen(Number(new URL(this.url).port), "127.0.0.1"), "listening");
  }

  get writes(): number {
    return this.calls.filter(isWrite).length;
  }

  get reads(): number {
    return this.calls.length - this.writes;
  }

  /** Open subscriptions to messages; those to welcomes are not counted. */
  get liveStreams(): number {
    return [...this.#subscriptions].filter(({ call }) => call === "SubscribeGroupMessages").length;
  }

  close(): void {
    this.refuse();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.close();
  }

  /** Each client connection has its own to the node, and the two end together. */
  #accept(socket: Socket): void {
    const connection = { socket, isSwallowed: this.#isBlackHole };
    this.#connections.add(connection);
    const [outer, inner] = duplexPair();
    // A queue, so that no bytes overtake others when the delay is lowered.
    const delayed: (() => void)[] = [];
    const carry = (write: () => void): void => {
      if (connection.isSwallowed) return;
      if (this.delayMs === 0 && delayed.length === 0) return write();
      delayed.push(write);
      setTimeout(() => delayed.shift()?.(), this.delayMs);
    };
    socket.on("data", (chunk) => carry(() => outer.write(chunk)));
    outer.on("data", (chunk: Buffer) => carry(() => socket.write(chunk)));

    const ends = this.#node.startsWith("ws:") ? this.#passBytes(inner) : this.#passCalls(inner);
    for (const part of [socket, outer, inner, ...ends]) part.on("error", ignore);
    ends[0].once("close", () => carry(() => socket.destroySoon()));
    socket.once("close", () => {
      this.#connections.delete(connection);
      for (const end of ends) end.destroy();
    });
  }

  #passBytes(client: Duplex): [node: Socket] {
    const node = connect({ host: "127.0.0.1", port: Number(new URL(this.#node).port) });
    client.pipe(node.setNoDelay()).pipe(client);
    return [node];
  }

  #passCalls(inner: Duplex): [node: http2.Http2Session, client: http2.Http2Session] {
    const client = http2.performServerHandshake(inner, SESSION_OPTIONS);
    const node = http2.connect(this.#node, SESSION_OPTIONS);
    client.setLocalWindowSize(WINDOW_BYTES);
    node.once("connect", () => node.destroyed || node.setLocalWindowSize(WINDOW_BYTES));
    client.on("stream", (stream, headers) => this.#forward(node, stream, headers));
    return [node, client];
  }

  #forward(
    node: http2.ClientHttp2Session,
    stream: http2.ServerHttp2Stream,
    headers: http2.IncomingHttpHeaders,
  ): void {
    const call = headers[":path"]?.split("/").at(-1) ?? "";
    this.calls.push(call);
    stream.on("error", ignore);
    if (node.closed || node.destroyed) return stream.close(http2.constants.NGHTTP2_REFUSED_STREAM);

    const closed = this.#closedTo?.test(call) ? cutoverRefusal(call) : undefined;
    const code = closed ? status.UNAVAILABLE : isWrite(call) ? this.#refusal(call) : undefined;
    if (code !== undefined) {
      this.dropped.writes += 1;
      const refusal = {
        "content-type": "application/grpc",
        "grpc-status": code,
        ...(closed && { "grpc-message": closed }),
      };
      stream
        .resume()
        .once("end", () => stream.closed || stream.respond(refusal, { endStream: true }));
      return;
    }

    const upstream = stream.pipe(node.request(headers).on("error", ignore));
    let trailers: http2.IncomingHttpHeaders = {};
    upstream.once("trailers", (given) => (trailers = given));
    stream.once("wantTrailers", () => stream.sendTrailers(trailers));
    stream.once("close", () => upstream.close(http2.constants.NGHTTP2_CANCEL));
    upstream.once("response", (response) => {
      if (stream.closed || stream.destroyed) return;
      if ("grpc-status" in response) return stream.respond(response, { endStream: true });
      stream.respond(response, { waitForTrailers: true });
      if (call.startsWith("Subscribe")) this.#relaySubscription(call, upstream, stream);
      else upstream.pipe(stream);
    });
  }

  #relaySubscription(call: string, from: http2.Http2Stream, to: http2.Http2Stream): void {
    const subscription = { call, isMute: false };
    this.#subscriptions.add(subscription);
    to.once("close", () => this.#subscriptions.delete(subscription));
    let held = Buffer.alloc(0);
    from.once("end", () => to.end());
    from.on("data", (chunk: Buffer) => {
      held = Buffer.concat([held, chunk]);
      while (held.length >= PREFIX_BYTES) {
        const end = PREFIX_BYTES + held.readUInt32BE(1);
        if (held.length < end) return;
        if (subscription.isMute || this.#omits()) this.dropped.messages += 1;
        else to.write(held.subarray(0, end));
        held = held.subarray(end);
      }
    });
  }
}
