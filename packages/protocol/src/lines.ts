import { formatSize } from "./units.ts";

/** How much of each end of an overlong line is kept. */
const END_BYTES = 256;

/**
 * Regroups a stream of bytes as whole lines, each with its "\n". It throws at one past `maxBytes`,
 * unless `abridge` makes another from that line's two ends.
 */
export async function* byteLines(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
  abridge?: (head: Buffer, tail: Buffer) => Buffer,
): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  let bytes = 0;
  let head: Buffer | undefined;
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(0x0a, start);
      const piece = chunk.subarray(start, newline === -1 ? undefined : newline + 1);
      pieces.push(piece);
      start += piece.length;
      bytes += piece.length;
      if (bytes > maxBytes) {
        if (!abridge) throw new Error(`a message is over ${formatSize(maxBytes)}`);
        head ??= Buffer.concat(pieces, Math.min(bytes, END_BYTES));
        pieces = [Buffer.concat(pieces).subarray(-END_BYTES)];
      }
      if (newline === -1) break;
      const line = Buffer.concat(pieces);
      yield head && abridge ? abridge(head, line) : line;
      [pieces, bytes, head] = [[], 0, undefined];
    }
  }
}
