// Files travel in blocks. Those of a list's files are numbered through, in the list's order.

import { KIB, MIB } from "@skapi/protocol/units";
import type { Content } from "@skapi/protocol/wire/files";

export const BLOCK_BYTES = 128 * KIB;
/** The most that one piece holds before compression, and about the most after it. */
export const PIECE_RAW_BYTES = 4 * MIB;
export const PIECE_BYTES = 560 * KIB;

export interface Block {
  number: number;
  file: Content;
  /** Within its file. */
  index: number;
  size: number;
}

export function blockCount({ size }: Content): number {
  return Math.ceil(size / BLOCK_BYTES);
}

export function blocksOf(files: readonly Content[]): Block[] {
  const blocks: Block[] = [];
  for (const file of files) {
    for (let index = 0; index < blockCount(file); index++) {
      const size = Math.min(BLOCK_BYTES, file.size - index * BLOCK_BYTES);
      blocks.push({ number: blocks.length, file, index, size });
    }
  }
  return blocks;
}

export function bytesIn(blocks: readonly Block[]): number {
  return blocks.reduce((sum, { size }) => sum + size, 0);
}

/** As many of the first blocks as fit, and at least one. */
export function firstBlocks(blocks: readonly Block[], bytes: number): Block[] {
  let sum = 0;
  const over = blocks.findIndex(({ size }) => (sum += size) > bytes);
  return blocks.slice(0, over === -1 ? blocks.length : Math.max(1, over));
}
