import { isUtf8 } from "node:buffer";
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { formatSize } from "@skapi/protocol/units";

/** The `code` of a system or SQLite error. */
export function errnoOf(error: unknown): string | undefined {
  const code = error instanceof Error && "code" in error ? error.code : undefined;
  return typeof code === "string" ? code : undefined;
}

export function isDiskFull(error: unknown): boolean {
  return ["ENOSPC", "EDQUOT", "EFBIG"].includes(errnoOf(error) ?? "");
}

/** For a reader that has someone to tell, and so can go on with text that is not quite whole. */
export interface Leniency {
  warn(warning: string): void;
  /** What to do with a file that is no text at all. */
  ifBinary?: string;
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/**
 * UTF-8, or UTF-16 after a byte order mark. Any other byte is refused or, with `leniency`, replaced.
 * `source` names the bytes in messages.
 */
export function decodeText(bytes: Uint8Array, source: string, leniency?: Leniency): string {
  const text = legacyHookDecode(bytes);
  const replacedAt = isUtf8(bytes) ? -1 : text.indexOf("\uFFFD");
  if (text.includes("\0")) {
    const cause = "is a binary file, or UTF-16 with no byte order mark";
    const advice = leniency?.ifBinary ?? "Save it as UTF-8 text.";
    if (!isUtf8(bytes)) throw new SkapiError("BAD_FILE", `${source} ${cause}. ${advice}`);
    leniency?.warn(`${source} has NUL characters, so it probably ${cause}. ${advice}`);
  }
  if (replacedAt < 0) return text;
  const fault = `${source} has bytes that are not UTF-8, first on line ${lineAt(text, replacedAt)}.`;
  if (leniency === undefined) throw new SkapiError("BAD_FILE", `${fault} Save it as UTF-8.`);
  leniency.warn(`${fault} Each is read as \uFFFD. To keep them, save it as UTF-8.`);
  return text;
}

export function readTextFile(path: string, maxBytes: number, leniency?: Leniency): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new SkapiError("BAD_FILE", `${path} is a folder, not a file.`);
    if (stats.size > maxBytes) {
      throw new SkapiError("TOO_LARGE", `${path} is over the limit of ${formatSize(maxBytes)}.`);
    }
    return decodeText(readFileSync(path), path, leniency);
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

/** What `work` returns, or nothing if it fails with one of these codes. */
export function unlessErrno<Value>(codes: string[], work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (codes.includes(errnoOf(error) ?? "")) return undefined;
    throw error;
  }
}
