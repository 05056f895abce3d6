// The receiving side of a transfer. It asks for what it lacks, so after a crash it asks for less.

import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { constants, zstdDecompress } from "node:zlib";
import {
  type Content,
  type Listed,
  MAX_WANTED_BLOCKS,
  type Want,
} from "@skapi/protocol/wire/files";
import { FIRST_STRIDE_BYTES, nextStride } from "@skapi/protocol/wire/stride";
import type { Blobs } from "./blobs.ts";
import {
  type Block,
  blockCount,
  blocksOf,
  bytesIn,
  firstBlocks,
  PIECE_BYTES,
  PIECE_RAW_BYTES,
} from "./blocks.ts";
import {
  BadFiles,
  type Difference,
  entriesOf,
  type Manifest,
  totalsOf,
  withDifference,
} from "./manifest.ts";
import { pace } from "@skapi/host/pace";

const decompress = promisify(zstdDecompress);
/** Wants under way to one peer. A small call waits behind their answers, so they are few. */
export const WINDOW = 2;
/** A frame says how much memory it needs to be read, and may not ask for more than 8 MiB. */
const WINDOW_LOG = { [constants.ZSTD_d_windowLogMax]: 23 };

export interface PieceSource {
  /** The first `blocks` of those wanted, compressed. It keeps asking until they come. */
  pull(want: Want): Promise<{ blocks: number; data: Buffer }>;
  onProgress?: (done: number, total: number) => void;
  /** A file of one block has come, and matches its digest. `file` is the list's own entry. */
  onFile?: ((file: Content, bytes: Buffer) => void) | undefined;
}

/** A file of several blocks is spooled, each block under a name of its own, until all are here. */
function spooled(file: Content, index: number): Content {
  return { digest: `${file.digest}.${file.size}.${index}`, size: 0 };
}

function isSpooled(blobs: Blobs, { file, index, size }: Block): boolean {
  return blockCount(file) > 1 && blobs.has({ ...spooled(file, index), size });
}

/** False if these are not its bytes, but another call has stored it meanwhile. */
async function store(blobs: Blobs, file: Content, chunks: Iterable<Uint8Array>): Promise<boolean> {
  const stored = await blobs.add(chunks);
  if (stored.digest === file.digest) return true;
  if (!blobs.has(file)) throw new BadFiles("a file that does not match its digest");
  return false;
}

async function join(blobs: Blobs, file: Content): Promise<void> {
  const parts = Array.from({ length: blockCount(file) }, (_, index) => spooled(file, index).digest);
  function* chunks(): Generator<Buffer> {
    // Another call of the same peer may have joined them first.
    for (const part of parts) if (!blobs.has(file)) yield readFileSync(blobs.pathOf(part));
  }
  try {
    await store(blobs, file, chunks());
  } finally {
    for (const part of parts) blobs.remove(part);
  }
}

async function unpack(
  blobs: Blobs,
  blocks: Block[],
  data: Buffer,
  onFile: PieceSource["onFile"],
): Promise<void> {
  const bytes = bytesIn(blocks);
  const options = { maxOutputLength: bytes, chunkSize: bytes + 64, params: WINDOW_LOG };
  const raw = await decompress(data, options).catch(() => undefined);
  if (raw?.length !== bytes) throw new BadFiles("files that are not of the size that it listed");
  let at = 0;
  for (const { file, index, size } of blocks) {
    const chunk = raw.subarray(at, (at += size));
    if (blobs.has(file)) continue;
    if (blockCount(file) > 1) await blobs.add([chunk], spooled(file, index).digest);
    else if (await store(blobs, file, [chunk])) onFile?.(file, chunk);
  }
}

async function lacking(blobs: Blobs, files: Content[]): Promise<Set<Content>> {
  const byName = new Map<string, Content>();
  for (const file of files) {
    if (!blobs.has(file)) byName.set(`${file.digest} ${file.size}`, file);
    await pace();
  }
  return new Set(byName.values());
}

async function fetchContents(
  blobs: Blobs,
  source: PieceSource,
  { list, of }: Pick<Want, "list" | "of">,
  files: Content[],
  isSecondTry = false,
): Promise<void> {
  const lacked = await lacking(blobs, files);
  if (lacked.size === 0) return;
  const needed = blocksOf(files).filter(({ file }) => lacked.has(file));
  const queue = needed.filter((block) => !isSpooled(blobs, block));
  const isResumed = queue.length < needed.length;
  const total = bytesIn(needed);
  let done = total - bytesIn(queue);
  let rawBytes = 2 * FIRST_STRIDE_BYTES;
  let failure: { error: unknown } | undefined;

  let unpacking: Promise<unknown> = Promise.resolve();
  const fail = (error: unknown): unknown => (failure ??= { error });

  async function work(): Promise<void> {
    while (queue.length > 0 && failure === undefined) {
      const wanted = firstBlocks(queue.slice(0, MAX_WANTED_BLOCKS), rawBytes);
      queue.splice(0, wanted.length);
      const blocks = wanted.map(({ number }) => number);
      // Counted as it is asked for, so that the last want tells the sender that all is done.
      done += bytesIn(wanted);
      const began = performance.now();
      const piece = await source.pull({ list, of, blocks, done, total });
      done -= bytesIn(wanted.slice(piece.blocks));
      queue.unshift(...wanted.splice(piece.blocks));
      // As much as should just fit in a piece, going by this one.
      const ratio = Math.max(1, bytesIn(wanted) / piece.data.length);
      const stride = nextStride(piece.data.length, performance.now() - began, PIECE_BYTES);
      rawBytes = Math.min(PIECE_RAW_BYTES, ratio * stride);
      // The next piece is asked for while this one is stored, but no sooner.
      const earlier = unpacking;
      unpacking = earlier.then(() => unpack(blobs, wanted, piece.data, source.onFile)).catch(fail);
      await earlier;
      if (of === "files") source.onProgress?.(done, total);
    }
  }
  await Promise.all(Array.from({ length: WINDOW }, () => work().catch(fail)));
  await unpacking;
  if (failure !== undefined) throw failure.error;

  for (const file of lacked) {
    try {
      if (!blobs.has(file)) await join(blobs, file);
    } catch (error) {
      // A power cut may have damaged the blocks that were here already.
      if (isSecondTry || !isResumed || !(error instanceof BadFiles)) throw error;
    }
  }
  if (isResumed && !isSecondTry) await fetchContents(blobs, source, { list, of }, files, true);
}

async function fetchText(blobs: Blobs, source: PieceSource, list: Content): Promise<Difference> {
  const kept = blobs.has(list) ? await blobs.readList(list.digest) : undefined;
  if (kept !== undefined) return kept;
  await fetchContents(blobs, source, { list: list.digest, of: "list" }, [list]);
  return (await blobs.readList(list.digest)) ?? new Map();
}

/** The list itself: from the store, from its difference to one in the store, or else whole. */
export async function fetchList(
  blobs: Blobs,
  source: PieceSource,
  { list, difference, files, bytes }: Listed,
  known: ReadonlyMap<string, Manifest> = new Map(),
): Promise<Difference> {
  let found: Difference | undefined = blobs.has(list) ? known.get(list.digest) : undefined;
  if (!blobs.has(list) && difference !== undefined) {
    const from = known.get(difference.from) ?? (await blobs.readList(difference.from));
    if (from !== undefined) {
      const steps = await fetchText(blobs, source, difference.list);
      found = withDifference(withDifference(new Map(), from), steps);
      if ((await blobs.addList(found)).digest !== list.digest)
        throw new BadFiles("a difference that does not give its list");
    }
  }
  found ??= await fetchText(blobs, source, list);
  const totals = totalsOf(found);
  if (totals.files !== files || totals.bytes !== bytes)
    throw new BadFiles("a list that does not add up to what it announced");
  return found;
}

/** Afterwards every file of the list is in the store. */
export function fetchFiles(
  blobs: Blobs,
  source: PieceSource,
  { list }: Listed,
  files: Difference,
): Promise<void> {
  return fetchContents(blobs, source, { list: list.digest, of: "files" }, entriesOf(files));
}
