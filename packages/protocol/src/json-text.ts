// Reads JSON as text, where a number still has all its digits.
import { SkapiError } from "./errors.ts";
import { type Json, parseJson } from "./json.ts";
import { unlessThrown } from "./result.ts";

export const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const NUMBER = /\d+(?:\.\d+)?(?:e[+-]?\d+)?/iy;

/** Where the string that opens at `opening` closes. */
export function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote !== -1;) {
    let backslashes = 0;
    while (text.charCodeAt(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote;
    quote = text.indexOf('"', quote + 1);
  }
  return text.length;
}

/**
 * Whether a decimal number survives as a JavaScript one. A long id would become another, 1e999 null
 * and 1e-999 zero. A fraction is expected to be rounded.
 */
export function isExact(written: string): boolean {
  const value = Math.abs(Number(written));
  if (value === 0) return !/^[^e]*[1-9]/i.test(written);
  if (value <= Number.MAX_SAFE_INTEGER) return true;
  const digits = /^[+-]?(\d+)(?:\.0*)?$/.exec(written)?.[1];
  return digits === undefined ? Number.isFinite(value) : digits === String(value);
}

/** The first number in a JSON text that parsing would change. */
export function inexactNumber(text: string): string | undefined {
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) {
      at = endOfString(text, at);
    } else if (char >= 0x30 && char <= 0x39) {
      NUMBER.lastIndex = at;
      const [written] = NUMBER.exec(text) as RegExpExecArray;
      if (!isExact(written)) return (text[at - 1] === "-" ? "-" : "") + written.slice(0, 40);
      at += written.length - 1;
    }
  }
  return undefined;
}

export function inexactMessage(written: string): string {
  return `${written} is too large or too small a number to send exactly. Quote it.`;
}

/** Throws `USAGE` if parsing the text would change a number. */
export function refuseInexact(text: string): void {
  const written = inexactNumber(text);
  if (written !== undefined) throw new SkapiError("USAGE", inexactMessage(written));
}

/** For a value that is only written out again: an inexact number then keeps its digits. */
export function parseKeepingDigits(text: string): Json | undefined {
  if (inexactNumber(text) === undefined) return parseJson(text);
  const keep = (_: string, value: unknown, { source = "" } = {}): unknown =>
    typeof value === "number" && !isExact(source) ? JSON.rawJSON(source) : value;
  return unlessThrown(() => JSON.parse(text, keep) as Json);
}

function refuseNonFinite(key: string, value: unknown): unknown {
  if (typeof value !== "number" || Number.isFinite(value)) return value;
  throw new SkapiError("USAGE", `${key} is ${value}, which JSON cannot carry.`);
}

/** As `JSON.stringify`, which would write NaN and Infinity as null. */
export function formatExactly(value: unknown): string {
  const text = JSON.stringify(value);
  return /[:,[]null/.test(text) ? JSON.stringify(value, refuseNonFinite) : text;
}
