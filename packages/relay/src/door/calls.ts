import {
  type IncomingHttpHeaders,
  performServerHandshake,
  type ServerHttp2Stream,
} from "node:http2";
import { type Duplex, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { ABRIDGED_HEADER } from "@skapi/protocol/abridged";
import { KIB, MIB } from "@skapi/protocol/units";
import { abridge } from "../abridge.ts";
import { SUBSCRIPTIONS, type XmtpNode } from "../node.ts";
import { GrpcFailure, countFields, GRPC, Denied } from "../wire.ts";
import type { KeyLimits } from "./key-limits.ts";
import { type Accounts, QuotaSpent } from "./accounts.ts";
import { forbidden, intentOf, type Wallet } from "./rules.ts";

// A gRPC library reads a whole request before it asks, so it cannot hold a key to its memory.

/** The SDK sends one message at a time. */
const MAX_REQUEST_BYTES = 4 * MIB;
/** A flag for compression, then the length of the message that follows. */
const PREFIX_BYTES = 5;
const WINDOW_BYTES = 4 * MIB;
const HTTP2_OPTIONS = {
  settings: { initialWindowSize: WINDOW_BYTES, maxConcurrentStreams: 128, maxHeaderListSize: 4096 },
  maxSessionMemory: 128,
};
const ACCEPTED = { ":status": 200, "content-type": "application/grpc" };
/** The memory of an open call, and of each conversation that a subscription watches. */
const STREAM_BYTES = 8 * KIB;
const WATCH_BYTES = 512;

/** A call costs one unit of its key's rate, and these cost one more. */
const BYTES_PER_UNIT = 32 * KIB;
const FIELDS_PER_UNIT = 50;
const MS_PER_UNIT = 0.25;
const FREE_MS = 10;

/** One admitted connection. */
export interface Visitor {
  account: string;
  wallet: Wallet;
  pass: string;
  keyLimits: KeyLimits;
}

export interface Behind {
  node: XmtpNode;
  accounts: Accounts;
  onQuotaSpent: (spent: QuotaSpent) => void;
}

function framed(message: Buffer): Buffer {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

function overloaded(): GrpcFailure {
  return new GrpcFailure(GRPC.UNAVAILABLE, "this key has too much under way");
}

/** One gRPC call, which holds its key's memory until its stream closes. */
class GrpcCall {
  readonly #stream: ServerHttp2Stream;
  readonly #visitor: Visitor;
  readonly #behind: Behind;
  #status = { "grpc-status": 0, "grpc-message": "" };
  #held = 0;
  #shape = (reply: Buffer): Buffer => reply;

  constructor(stream: ServerHttp2Stream, visitor: Visitor, behind: Behind) {
    this.#stream = stream;
    this.#visitor = visitor;
    this.#behind = behind;
    stream.on("error", () => {});
    stream.once("wantTrailers", () => this.#isOpen && stream.sendTrailers(this.#status));
    stream.once("close", () => visitor.keyLimits.free(this.#held));
  }

  get #isOpen(): boolean {
    return !this.#stream.destroyed && !this.#stream.closed;
  }

  #hold(bytes: number): void {
    if (!this.#isOpen || !this.#visitor.keyLimits.hold(bytes)) throw overloaded();
    this.#held += bytes;
  }

  #begin(): void {
    if (!this.#isOpen || this.#stream.headersSent) return;
    this.#stream.respond(ACCEPTED, { waitForTrailers: true });
  }

  #fail(error: unknown): void {
    if (error instanceof QuotaSpent) this.#behind.onQuotaSpent(error);
    const isExpected = error instanceof GrpcFailure;
    if (!isExpected) console.error("relay: a call failed:", error);
    this.#status = {
      "grpc-status": isExpected ? error.code : GRPC.UNAVAILABLE,
      "grpc-message": encodeURI(isExpected ? error.message.toWellFormed() : "the relay failed"),
    };
    if (!this.#isOpen) return;
    if (this.#stream.headersSent) this.#stream.end();
    else this.#stream.respond({ ...ACCEPTED, ...this.#status }, { endStream: true });
    this.#stream.removeAllListeners("data").resume();
  }

  #read(): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      // A list of chunks would cost a hundred bytes for each that is sent alone.
      let body = Buffer.alloc(0);
      let length = 0;
      const take = (chunk: Buffer): void => {
        const needed = length + chunk.length;
        if (needed > MAX_REQUEST_BYTES) throw new Denied("the request is too large");
        if (needed > body.length) {
          const size = Math.max(needed, Math.min(4 * body.length, MAX_REQUEST_BYTES));
          this.#hold(size - body.length);
          body = Buffer.concat([body], size);
        }
        length += chunk.copy(body, length);
      };
      this.#stream.on("data", (chunk: Buffer) => {
        try {
          take(chunk);
        } catch (error) {
          reject(error);
        }
      });
      this.#stream.once("end", () => {
        const isWhole =
          length >= PREFIX_BYTES && body[0] === 0 && body.readUInt32BE(1) === length - PREFIX_BYTES;
        if (isWhole) resolve(body.subarray(PREFIX_BYTES, length));
        else reject(new Denied("malformed request"));
      });
    });
  }

  #subscribe(path: string, request: Buffer, filters: number): void {
    const { keyLimits } = this.#visitor;
    this.#hold(filters * WATCH_BYTES + 2 * request.length);
    let unsent = 0;
    const messages = new Writable({
      write: (message: Buffer, _, done) => {
        if (!this.#isOpen || !keyLimits.hold(message.length, true)) return done(overloaded());
        unsent = message.length;
        const waitMs = keyLimits.spend(message.length / BYTES_PER_UNIT);
        this.#stream.write(framed(this.#shape(message)), () => {
          keyLimits.free(unsent);
          unsent = 0;
          if (waitMs > 0) setTimeout(done, waitMs).unref();
          else done();
        });
      },
    });
    messages.on("error", (error) => this.#fail(error)).once("finish", () => this.#stream.end());
    this.#stream.once("close", () => {
      keyLimits.free(unsent);
      unsent = 0;
      messages.destroy();
    });
    this.#behind.node.subscribe(path, request, { messages, onOpen: () => this.#begin() });
  }

  async #serve(headers: IncomingHttpHeaders): Promise<void> {
    const { account, wallet, pass, keyLimits } = this.#visitor;
    const path = headers[":path"] ?? "";
    if (headers["x-app-version"] !== pass) throw forbidden("this is another program's connection");
    this.#hold(STREAM_BYTES);
    if (ABRIDGED_HEADER in headers) this.#shape = (reply) => abridge(path, reply);
    const request = await this.#read();

    const waitMs = keyLimits.take(1 + request.length / BYTES_PER_UNIT);
    if (waitMs === undefined) throw new QuotaSpent(account, "rate");
    if (waitMs > 0) await sleep(waitMs, undefined, { ref: false });
    if (!this.#isOpen) return;

    const began = performance.now();
    let answering: Buffer | Promise<Buffer>;
    try {
      const fields = countFields(request);
      keyLimits.spend(fields / FIELDS_PER_UNIT);
      const intent = intentOf(path, request, wallet);
      this.#behind.accounts.admit({ inbox: wallet.inbox, account }, intent, request.length);
      if (SUBSCRIPTIONS.has(path)) return this.#subscribe(path, request, fields);
      answering = this.#behind.node.answer(path, request);
    } finally {
      // Whatever else makes a call slow holds up every key meanwhile.
      keyLimits.spend(Math.max(0, performance.now() - began - FREE_MS) / MS_PER_UNIT);
    }

    const reply = this.#shape(await answering);
    keyLimits.spend(reply.length / BYTES_PER_UNIT);
    this.#hold(reply.length);
    this.#begin();
    this.#stream.end(framed(reply));
  }

  serve(headers: IncomingHttpHeaders): void {
    this.#serve(headers).catch((error: unknown) => this.#fail(error));
  }
}

/** Answers the gRPC calls that come through `pipe`, and destroys it when they end. */
export function serveCalls(pipe: Duplex, visitor: Visitor, behind: Behind): void {
  const client = performServerHandshake(pipe, HTTP2_OPTIONS);
  client.on("error", () => {}).once("close", () => pipe.destroy());
  client.setLocalWindowSize(2 * WINDOW_BYTES);
  client.on("stream", (stream, headers) => new GrpcCall(stream, visitor, behind).serve(headers));
}
