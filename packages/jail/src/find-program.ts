import { accessSync, closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

function isRunnable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every program of that name in the folders, in order. By default they are those of `PATH`. */
export function findPrograms(
  name: string,
  folders: readonly string[] = (process.env["PATH"] ?? "").split(delimiter),
): string[] {
  return folders
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .filter(isRunnable);
}

const ELF_64 = "\x7fELF\x02";
const [SEGMENTS_AT, SEGMENT_COUNT_AT, SEGMENT_BYTES, LOADER_SEGMENT] = [32, 56, 56, 3];

/** Whether the system's loader starts it, and so heeds `LD_PRELOAD`. A static program does not. */
export function isDynamic(program: string): boolean {
  const file = openSync(program, "r");
  const read = (position: number | bigint, length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    readSync(file, bytes, { position });
    return bytes;
  };
  try {
    const header = read(0, 64);
    if (!header.toString("latin1").startsWith(ELF_64)) return false;
    const count = header.readUInt16LE(SEGMENT_COUNT_AT);
    const segments = read(header.readBigUInt64LE(SEGMENTS_AT), count * SEGMENT_BYTES);
    return Array.from({ length: count }, (_, n) =>
      segments.readUInt32LE(n * SEGMENT_BYTES),
    ).includes(LOADER_SEGMENT);
  } finally {
    closeSync(file);
  }
}
