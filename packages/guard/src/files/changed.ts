// Both versions of a file are cut into blocks at places that their content decides, so an edit
// changes only the blocks that it touches, in text and in binary files alike.

import { hash } from "node:crypto";
import { KIB } from "@skapi/protocol/units";

/** A block is also the margin beside a change, so it holds far more than any run that counts. */
const MIN_BLOCK = 2 * KIB;
const MAX_BLOCK = 16 * KIB;
/** One place in 512 may end a block. */
const CUT_SHIFT = 23;
const GEAR = Int32Array.from({ length: 256 }, (_, byte) =>
  hash("sha256", Uint8Array.of(byte), "buffer").readInt32LE(),
);

/** Where the block that starts at `start` ends, or -1 if the bytes end first. */
function endOfBlock(bytes: Buffer, start: number): number {
  const limit = Math.min(bytes.length, start + MAX_BLOCK);
  for (let at = start + MIN_BLOCK - 32, sum = 0; at < limit; at++) {
    sum = ((sum << 1) + GEAR[bytes[at]!]!) | 0;
    if (sum >>> CUT_SHIFT === 0 && at >= start + MIN_BLOCK) return at + 1;
  }
  return limit === start + MAX_BLOCK ? limit : -1;
}

/** Each block with the one before it, and a name for the pair. */
async function* pairsOf(
  content: AsyncIterable<Buffer>,
): AsyncGenerator<{ name: string; previous: Buffer; block: Buffer }[]> {
  let rest: Buffer = Buffer.alloc(0);
  let last = { digest: "", block: rest };
  function pair(block: Buffer) {
    const previous = last;
    last = { digest: hash("sha256", block, "base64").slice(0, 16), block };
    return { name: previous.digest + last.digest, previous: previous.block, block };
  }
  for await (const chunk of content) {
    const bytes = Buffer.concat([rest, chunk]);
    const pairs = [];
    let start = 0;
    for (let end = endOfBlock(bytes, 0); end >= 0; end = endOfBlock(bytes, start)) {
      pairs.push(pair(bytes.subarray(start, end)));
      start = end;
    }
    rest = bytes.subarray(start);
    yield pairs;
  }
  yield [pair(rest)];
}

/** The parts of `content` that `before` lacks, or has in another order, with their margins. */
export async function* changedParts(
  content: AsyncIterable<Buffer>,
  before: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  const known = new Set<string>();
  for await (const pairs of pairsOf(before)) for (const { name } of pairs) known.add(name);
  let wasGiven = false;
  for await (const pairs of pairsOf(content)) {
    for (const { name, previous, block } of pairs) {
      const isNew = !known.has(name);
      if (isNew && !wasGiven) yield previous;
      if (isNew) yield block;
      wasGiven = isNew;
    }
  }
}
