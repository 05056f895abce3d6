import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { formatSize, MIB } from "@skapi/protocol/units";
import yauzl from "yauzl";

/** What archives may still unpack to. One is shared by all the files of a check. */
export interface Room {
  bytes: number;
}

const MAX_UNPACKED = 256 * MIB;
/** So that a million empty members are a bomb too. */
const MEMBER_COST = 2048;
const MAX_DEPTH = 3;
/** A zip is read from its end, so one inside another archive is held in memory. */
const MAX_INNER_ARCHIVE = 32 * MIB;
const SIGNATURES = { gzip: "1f8b08", zip: "504b0304" };
const SIGNATURE_BYTES = 4;

export function newRoom(): Room {
  return { bytes: MAX_UNPACKED };
}

export function archiveKind(head: Buffer): string | undefined {
  const start = head.toString("hex", 0, SIGNATURE_BYTES);
  return Object.entries(SIGNATURES).find(([, signature]) => start.startsWith(signature))?.[0];
}

function take(room: Room, bytes: number): void {
  room.bytes -= bytes;
  if (room.bytes < 0) throw new Error(`archives unpack to more than ${formatSize(MAX_UNPACKED)}`);
}

function open(source: string | Buffer): Readable {
  return typeof source === "string" ? createReadStream(source) : Readable.from([source]);
}

async function* members(source: string | Buffer, kind: string): AsyncGenerator<Readable> {
  if (kind === "gzip") return yield pipeline(open(source), createGunzip(), () => {});
  // Names are only read as the archive's own bytes, so an odd one is no error.
  const options = { decodeStrings: false };
  const zip = await (typeof source === "string"
    ? yauzl.openPromise(source, options)
    : yauzl.fromBufferPromise(source, options));
  for await (const entry of zip.eachEntry()) yield await zip.openReadStreamPromise(entry);
}

/** A stream's bytes, then, if it is an archive, those of its members. `path` is where it lies. */
async function* walk(
  stream: Readable,
  path: string | undefined,
  depth: number,
  room: Room,
): AsyncGenerator<Buffer> {
  let head = Buffer.alloc(0);
  const held: Buffer[] = [];
  let heldBytes = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if (depth > 0) take(room, chunk.length);
    if (head.length < SIGNATURE_BYTES)
      head = Buffer.concat([head, chunk.subarray(0, SIGNATURE_BYTES)]);
    if (path === undefined && (head.length < SIGNATURE_BYTES || archiveKind(head))) {
      held.push(chunk);
      heldBytes += chunk.length;
      if (heldBytes > MAX_INNER_ARCHIVE) {
        throw new Error(`an archive inside it is over ${formatSize(MAX_INNER_ARCHIVE)}`);
      }
    }
    yield chunk;
  }
  const kind = archiveKind(head);
  if (kind === undefined) return;
  if (depth === MAX_DEPTH) throw new Error(`it has archives more than ${MAX_DEPTH} deep`);
  for await (const member of members(path ?? Buffer.concat(held), kind)) {
    take(room, MEMBER_COST);
    yield* walk(member, undefined, depth + 1, room);
  }
}

/** A file's bytes, then what it holds if it is zip or gzip. Throws if that cannot all be read. */
export function contentOf(file: string, room: Room): AsyncGenerator<Buffer> {
  return walk(open(file), file, 0, room);
}
