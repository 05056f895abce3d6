// The little of XMTP's protobuf that the bridge reads and writes itself.

import protobuf from "protobufjs/minimal.js";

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

/** One field whose value is `chunks`, which are not copied. */
export function protoChunks(number: number, chunks: Uint8Array[]): Uint8Array[] {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  const tag = (number << 3) | BYTES;
  return [protobuf.Writer.create().uint32(tag).uint32(length).finish(), ...chunks];
}

/** Each value of one field. A number is exact up to 2^53. */
function protoField(message: Buffer, number: number, type: number): Field[] {
  const values: Field[] = [];
  for (const reader = protobuf.Reader.create(message); reader.pos < reader.len;) {
    const tag = reader.uint32();
    if (tag !== ((number << 3) | type)) reader.skipType(tag & 7);
    else values.push(type === BYTES ? reader.bytes() : Number(reader.uint64()));
  }
  return values;
}

export function fieldBytes(message: Buffer, number: number): Buffer[] {
  return protoField(message, number, BYTES) as Buffer[];
}

/** A conversation's message as the node holds it. */
export interface NodeMessage {
  id: number;
  /** By the node's clock. */
  time: number;
  conversation: Buffer;
  data: Buffer;
  /** By which its sender can know it again. */
  senderTag: Buffer;
}

export function readNodeMessage(versioned: Buffer): NodeMessage {
  const [message = Buffer.alloc(0)] = fieldBytes(versioned, 1);
  const number = (field: number): number => Number(protoField(message, field, VARINT)[0] ?? 0);
  const bytes = (field: number): Buffer => fieldBytes(message, field)[0] ?? Buffer.alloc(0);
  const [id, time] = [number(1), number(2) / 1e6];
  return { id, time, conversation: bytes(3), data: bytes(4), senderTag: bytes(5) };
}
