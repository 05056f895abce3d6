import { formatSize } from "./units.ts";

/** Regroups a stream of bytes as whole lines, each with its "\n". Throws at one past `maxBytes`. */
export async function* byteLines(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(0x0a, start);
      const piece = chunk.subarray(start, newline === -1 ? undefined : newline + 1);
      pieces.push(piece);
      start += piece.length;
      bytes += piece.length;
      if (bytes > maxBytes) throw new Error(`a message is over ${formatSize(maxBytes)}`);
      if (newline === -1) break;
      yield Buffer.concat(pieces);
      [pieces, bytes] = [[], 0];
    }
  }
}
