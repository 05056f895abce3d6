import { closeSync, constants, createReadStream, fstatSync, openSync, readFileSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { wholeTextOf } from "@skapi/documents/whole-text";
import { pace } from "@skapi/host/pace";
import { formatSize, KIB, MIB, MINUTE } from "@skapi/protocol/units";
import yauzl from "yauzl";

/** What archives may still unpack to, and documents take. One is shared by all the files of a check. */
export interface Room {
  bytes: number;
  /** Whether a document was locked, or too large to be turned into text. */
  hasMissedText: boolean;
  /** Each document may take seconds, and a workspace may have thousands. */
  time: AbortSignal;
}

const MAX_UNPACKED = 256 * MIB;
/** So that a million empty members are a bomb too. */
const MEMBER_COST = 2048;
const MAX_DEPTH = 3;
const DOCUMENTS_MINUTES = 2;
/** A zip or a PDF is read from its end, so one inside an archive is held in memory. */
const MAX_INNER_ARCHIVE = 32 * MIB;
const SIGNATURES = { gzip: "1f8b08", zip: "504b0304" };
const SIGNATURE_BYTES = 4;
/** A stream would give it in one chunk too. */
const SMALL_FILE = 64 * KIB;

export function newRoom(): Room {
  return {
    bytes: MAX_UNPACKED,
    hasMissedText: false,
    time: AbortSignal.timeout(DOCUMENTS_MINUTES * MINUTE),
  };
}

function archiveKind(head: Buffer): string | undefined {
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

/** `all` is every byte, for the meter. `legible` is what a person would read, for the reviewer. */
export type Sight = "all" | "legible";

function isContainer(head: Buffer): boolean {
  return (
    archiveKind(head) !== undefined ||
    head.toString("latin1", 0, SIGNATURE_BYTES).startsWith("%PDF")
  );
}

/** `file` is the path or the bytes of the stream, unless that is inside an archive. */
async function* walk(
  stream: AsyncIterable<Buffer> | Buffer[],
  file: string | Buffer | undefined,
  depth: number,
  room: Room,
  sight: Sight,
): AsyncGenerator<Buffer> {
  let head = Buffer.alloc(0);
  const held: Buffer[] = [];
  let heldBytes = 0;
  for await (const chunk of stream) {
    if (depth > 0) take(room, chunk.length);
    if (head.length < SIGNATURE_BYTES)
      head = Buffer.concat([head, chunk.subarray(0, SIGNATURE_BYTES)]);
    if (file === undefined && (head.length < SIGNATURE_BYTES || isContainer(head))) {
      held.push(chunk);
      heldBytes += chunk.length;
      if (heldBytes > MAX_INNER_ARCHIVE) {
        throw new Error(`an archive or a PDF inside it is over ${formatSize(MAX_INNER_ARCHIVE)}`);
      }
    }
    if (sight === "all" || !(isContainer(head) || chunk.includes(0))) yield chunk;
  }
  const source = file ?? Buffer.concat(held);
  const document = await wholeTextOf(source, room.time).catch((error: unknown) => {
    throw room.time.aborted
      ? new Error(`its documents take over ${DOCUMENTS_MINUTES} minutes to read`)
      : error;
  });
  if (document.ok) yield Buffer.from(`\n${document.value}\n`);
  else room.hasMissedText ||= document.error === "locked" || document.error === "too large";

  const kind = archiveKind(head);
  if (kind === undefined || (document.ok && sight === "legible")) return;
  if (depth === MAX_DEPTH) throw new Error(`it has archives more than ${MAX_DEPTH} deep`);
  for await (const member of members(source, kind)) {
    take(room, MEMBER_COST);
    yield* walk(member, undefined, depth + 1, room, sight);
  }
}

/** A workspace has thousands, and a stream takes several times as long for each. */
function bytesIfSmall(path: string): Buffer | undefined {
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(file);
    return size > 0 && size <= SMALL_FILE ? readFileSync(file) : undefined;
  } finally {
    closeSync(file);
  }
}

/** A file's bytes, a document's text, and what zip or gzip hold. Throws if an archive cannot all be read. */
export async function* contentOf(path: string, room: Room, sight: Sight): AsyncGenerator<Buffer> {
  await pace();
  const bytes = bytesIfSmall(path);
  if (bytes && !isContainer(bytes)) yield* walk([bytes], bytes, 0, room, sight);
  else yield* walk(open(path), path, 0, room, sight);
}
