import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { formatSize } from "@skapi/protocol/units";

/** The `code` of a system or SQLite error. */
export function errnoOf(error: unknown): string | undefined {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return typeof code === "string" ? code : undefined;
}

/** UTF-8, less its byte order mark. `source` names the bytes in the error. */
export function decodeText(bytes: Uint8Array, source: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new SkapiError("BAD_FILE", `${source} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function readTextFile(path: string, maxBytes: number): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new SkapiError("BAD_FILE", `${path} is a folder, not a file.`);
    if (stats.size > maxBytes) {
      throw new SkapiError("TOO_LARGE", `${path} is over the limit of ${formatSize(maxBytes)}.`);
    }
    return decodeText(readFileSync(path), path);
  } catch (error) {
    if (error instanceof SkapiError) throw error;
    const cause = errnoOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    throw new SkapiError("BAD_FILE", `Cannot read ${path}: ${cause}.`);
  }
}

/** For the owner's eyes only, and whole or not at all. */
export function writePrivateFile(path: string, content: string | Uint8Array): void {
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, content, { mode: 0o600, flush: true });
  renameSync(temporary, path);
}
