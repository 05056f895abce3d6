// gRPC calls to a node, for what the SDK does not offer.

import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from "node:http2";
import { unescape } from "node:querystring";
import { getCACertificates } from "node:tls";
import { MIB } from "@skapi/protocol/units";
import protobuf from "protobufjs/minimal.js";
import type { NodeAccess } from "../connection.ts";

/** A flag for compression, then the length of the message that follows. */
const PREFIX_BYTES = 5;
/** The SDK takes no more either. */
const MAX_REPLY_BYTES = 25 * MIB;
const [VARINT, BYTES] = [0, 2];

type Field = number | Uint8Array;

/** A protobuf message, whose fields are numbered from 1. */
export function protoMessage(...fields: Field[]): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const [index, value] of fields.entries()) {
    if (typeof value === "number") writer.uint32(((index + 1) << 3) | VARINT).uint64(value);
    else writer.uint32(((index + 1) << 3) | BYTES).bytes(value);
  }
  return writer.finish();
}

/** Each value of one field. A number is exact up to 2^53. */
function protoField(message: Uint8Array, number: number, type: number): Field[] {
  const values: Field[] = [];
  for (const reader = protobuf.Reader.create(message); reader.pos < reader.len;) {
    const tag = reader.uint32();
    if (tag !== ((number << 3) | type)) reader.skipType(tag & 7);
    else values.push(type === BYTES ? reader.bytes() : Number(reader.uint64()));
  }
  return values;
}

/** A conversation's message as the node holds it. */
export interface NodeMessage {
  id: number;
  /** By the node's clock. */
  time: number;
  data: Buffer;
  /** By which its sender can know it again. */
  senderTag: Buffer;
}

export function readNodeMessage(versioned: Uint8Array): NodeMessage {
  const [message = Buffer.alloc(0)] = protoField(versioned, 1, BYTES) as Uint8Array[];
  const number = (field: number): number => Number(protoField(message, field, VARINT)[0] ?? 0);
  const bytes = (field: number): Buffer =>
    Buffer.from((protoField(message, field, BYTES)[0] as Uint8Array | undefined) ?? []);
  return { id: number(1), time: number(2) / 1e6, data: bytes(4), senderTag: bytes(5) };
}

const NEWEST_FIRST = 2;

/** One connection, beside the SDK's. */
export class NodeCalls {
  readonly #session: ClientHttp2Session;
  readonly #pass: string | undefined;

  constructor({ url, pass }: Pick<NodeAccess, "url" | "pass">) {
    // As the SDK does.
    const ca = url.startsWith("https:")
      ? [...getCACertificates("bundled"), ...getCACertificates("system")]
      : undefined;
    this.#session = connect(url, { ca }).on("error", () => {});
    // A stream that stayed open would hide that no further call can be made.
    this.#session.once("goaway", () => this.close());
    this.#pass = pass;
  }

  /** Settles when the call has ended. Its error has the node's own words. */
  call(name: string, request: Uint8Array, onReply?: (reply: Buffer) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const stream = this.#session.request({
        ":method": "POST",
        ":path": `/xmtp.mls.api.v1.MlsApi/${name}`,
        "content-type": "application/grpc",
        te: "trailers",
        "x-app-version": this.#pass,
      });
      const onStatus = (headers: IncomingHttpHeaders): void => {
        const { "grpc-status": status, "grpc-message": said = `status ${String(status)}` } =
          headers;
        if (status === "0") stream.once("end", resolve);
        else if (status !== undefined) reject(new Error(unescape(String(said))));
      };
      let unread = Buffer.alloc(0);
      const onData = (chunk: Buffer): void => {
        unread = Buffer.concat([unread, chunk]);
        while (unread.length >= PREFIX_BYTES) {
          const end = PREFIX_BYTES + unread.readUInt32BE(1);
          if (end > MAX_REPLY_BYTES) throw new Error("the node's reply is too large");
          if (unread.length < end) return;
          onReply?.(unread.subarray(PREFIX_BYTES, end));
          unread = unread.subarray(end);
        }
      };
      stream.on("response", onStatus).on("trailers", onStatus).on("error", reject);
      stream.on("data", (chunk: Buffer) => {
        try {
          onData(chunk);
        } catch (error) {
          stream.destroy(error as Error);
        }
      });
      stream.once("close", () => reject(new Error("the connection was lost")));
      const prefix = Buffer.alloc(PREFIX_BYTES);
      prefix.writeUInt32BE(request.length, 1);
      stream.end(Buffer.concat([prefix, request]));
    });
  }

  /** Newest first. */
  async newestIn(conversation: Uint8Array, limit: number): Promise<NodeMessage[]> {
    let messages: NodeMessage[] = [];
    const query = protoMessage(conversation, protoMessage(NEWEST_FIRST, limit));
    await this.call("QueryGroupMessages", query, (page) => {
      messages = (protoField(page, 1, BYTES) as Uint8Array[]).map(readNodeMessage);
    });
    return messages;
  }

  close(): void {
    this.#session.destroy();
  }
}
