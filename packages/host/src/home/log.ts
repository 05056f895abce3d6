import { appendFileSync, renameSync, statSync } from "node:fs";
import { MIB } from "@skapi/protocol/units";

/** Takes one line of what `source` printed. */
export type Log = (source: string, line: string) => void;

/** The log and one earlier generation each stay under this, plus a line. */
export const MAX_LOG_BYTES = MIB;
const MAX_LINE_LENGTH = 2000;

/** XMTP's native library prints this at each start. It is harmless, and cannot be switched off. */
const NATIVE_NOISE = /sqlcipherCodecAttach|sqlcipher_mlock/;

/** `echo` gets each line too, for a terminal. */
export function openLog(path: string, echo?: (line: string) => void): Log {
  return (source, line) => {
    if (line.trim() === "" || NATIVE_NOISE.test(line)) return;
    // A handler can print a caller's text, and the log is read in a terminal.
    const text = `${source}: ${line.slice(0, MAX_LINE_LENGTH).replaceAll(/\p{Cc}/gu, " ")}`;
    echo?.(text);
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (size >= MAX_LOG_BYTES) renameSync(path, `${path}.1`);
      appendFileSync(path, `${new Date().toISOString()} ${text}\n`, { mode: 0o600 });
    } catch {
      // A full disk must not end the supervisor, which reports it by other means.
    }
  };
}

export function echoToStderr(line: string): void {
  process.stderr.write(`${line}\n`);
}
