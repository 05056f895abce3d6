// A few small files that travel inside a message, so that their receiver need not ask for them.

import { readFileSync } from "node:fs";
import { constants, zstdCompressSync, zstdDecompressSync } from "node:zlib";
import { unlessThrown } from "@skapi/protocol/result";
import { KIB } from "@skapi/protocol/units";
import { type AskedCommand, COMMAND_LIMITS } from "@skapi/protocol/wire/commands";
import type { Content } from "@skapi/protocol/wire/files";
import type { Blobs } from "./blobs.ts";
import { BadFiles } from "./manifest.ts";

type Enclosure = Pick<AskedCommand, "enclosed" | "sizes">;

/** In base64 and beside the longest command, it is still a small body. */
const MOST_PACKED_BYTES = 42 * KIB;
const MOST_FILES = 256;

/** Nothing if they do not all fit, since one transfer is as quick for all as for some. */
export function enclose(blobs: Blobs, contents: readonly Content[]): Enclosure {
  const sizes = contents.map(({ size }) => size);
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (bytes === 0 || bytes > COMMAND_LIMITS.enclosedBytes || sizes.length > MOST_FILES) return {};
  const raw = Buffer.concat(contents.map(({ digest }) => readFileSync(blobs.pathOf(digest))));
  const packed = zstdCompressSync(raw);
  return packed.length > MOST_PACKED_BYTES ? {} : { enclosed: packed.toString("base64"), sizes };
}

/** Each is stored under its own digest, so a false one stands for no file of a list. */
export async function takeEnclosed(
  blobs: Blobs,
  { enclosed, sizes = [] }: Enclosure,
): Promise<void> {
  if (enclosed === undefined) return;
  const options = {
    maxOutputLength: COMMAND_LIMITS.enclosedBytes,
    params: { [constants.ZSTD_d_windowLogMax]: 23 },
  };
  const raw = unlessThrown(() => zstdDecompressSync(Buffer.from(enclosed, "base64"), options));
  if (raw === undefined) throw new BadFiles("enclosed files that are unreadable");
  let at = 0;
  for (const size of sizes) await blobs.add([raw.subarray(at, (at += size))]);
}
