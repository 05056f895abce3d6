import { unescape } from "node:querystring";
import { MAX_WINDOW } from "./strands.ts";

export const ESCAPES = "escapes";
export const TAGS = "between tags";

const ESCAPE = /\\u([\da-f]{4})|&#x([\da-f]{1,4});|&#(\d{1,5});|\\[nrt]|&[a-z]{2,6};/gi;
const ANY_ESCAPE = /(?:\\[unrt]|&#?\w{2,6};|%[\da-f]{2})[^]{0,100}/gi;
/** Room for fifteen words on each side. */
const MARGIN = 200;
const TAG = /<\/?[a-z][^<>]{0,4000}>/gi;
/** One escape or one tag, where the search starts. */
export const MARKUP = new RegExp(`${ESCAPE.source}|(?:%[\\da-f]{2})+|${TAG.source}`, "iy");
/** Twelve hex digits in a row, with up to four marks between any two. Prose has none. */
const HEX_DIGITS = 12;
const HEX_GAP = 4;
/** Base64 of text is a third capitals or more, where prose and code have a few. */
const SPAN = 24;
const CAPITALS_IN_SPAN = 5;
const SHORTEST_TEXT = 6;

const BASE64 = 1;
const CAPITAL = 2;
const HEX = 4;
const LETTER = 8;
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const bit = (pattern: RegExp, kind: number): number =>
    pattern.test(String.fromCharCode(byte)) ? kind : 0;
  return (
    bit(/[\w+/=-]/, BASE64) | bit(/[A-Z=]/, CAPITAL) | bit(/[\da-f]/i, HEX) | bit(/[g-z]/i, LETTER)
  );
});
const [EQUALS, CAPITAL_Z, SMALL_A, SMALL_G, SMALL_W, SMALL_Z] = [
  0x3d, 0x5a, 0x61, 0x67, 0x77, 0x7a,
];
const ZERO = 0x30;
const BACKSLASH = 0x5c;
const X = 0x78;

export function unescaped(text: string): string {
  return unescape(text).replaceAll(ESCAPE, (_, unit?: string, hex?: string, decimal?: string) =>
    String.fromCharCode(Number(decimal ?? `0x${unit ?? hex ?? "20"}`)),
  );
}

/** A document's words may be cut anywhere by its tags. */
export function withoutTags(text: string): string {
  return text.replaceAll(TAG, "");
}

/** The top bit of each of four ASCII bytes that is from `least` to `most`. */
function within(four: number, least: number, most: number): number {
  const low = four & 0x7f7f7f7f;
  const above = Math.imul(0x80 - least, 0x01010101);
  const beyond = Math.imul(0x7f - most, 0x01010101);
  return (low + above) & ~(low + beyond) & ~four & 0x80808080;
}

function countBytes(topBits: number): number {
  return Math.imul(topBits >>> 7, 0x01010101) >>> 24;
}

/** A quick look, four bytes at a time, that errs only towards yes. */
function mayHaveBase64(view: DataView): boolean {
  const end = view.byteLength - 4;
  // Each of the last letters is one bit, set for a capital.
  for (let at = 0, recent = 0; at <= end; at += 4) {
    const four = view.getInt32(at, true);
    const capitals = countBytes(within(four, EQUALS, CAPITAL_Z));
    let earlier = ((recent << capitals) | ((1 << capitals) - 1)) & (2 ** SPAN - 1);
    recent = earlier << countBytes(within(four, SMALL_A, SMALL_Z));
    if (capitals === 0) continue;
    for (let count = 2; count < CAPITALS_IN_SPAN; count++) earlier &= earlier - 1;
    if (earlier !== 0) return true;
  }
  return false;
}

/** The stretches that may be base64, with wide margins, and without whatever sets them apart. */
function base64Digits(bytes: Buffer, view: DataView): string {
  if (!mayHaveBase64(view)) return "";
  const size = bytes.length;
  let length = 0;
  for (let at = 0; at < size; at++) {
    const byte = bytes[at]!;
    bytes[length] = byte;
    length += KINDS[byte]! & BASE64;
  }
  let digits = "";
  let start = 0;
  let end = 0;
  for (let at = 0, capitals = 0; at < length; at++) {
    capitals += KINDS[bytes[at]!]! & CAPITAL;
    if (at >= SPAN) capitals -= KINDS[bytes[at - SPAN]!]! & CAPITAL;
    if (capitals < CAPITALS_IN_SPAN * CAPITAL) continue;
    if (at - 2 * SPAN > end) {
      digits += bytes.toString("latin1", start, end);
      start = at - 2 * SPAN;
    }
    end = Math.min(length, at + SPAN);
  }
  // Padding would end the decoding. As zeros, it keeps what follows aligned.
  return (digits + bytes.toString("latin1", start, end)).replaceAll("=", "A");
}

/** The letters that no stretch of hex has. An x may be of `0x`. */
const ENDS_HEX = KINDS.map((kind, byte) => Number((kind & LETTER) !== 0 && (byte | 0x20) !== X));

/** Passes over all where each eight bytes have a letter from g to w, as prose does. */
function pastProse(view: DataView, from: number): number {
  const end = view.byteLength - 4;
  let at = from;
  for (let before = 1; at <= end; at += 4) {
    const letters = within(view.getInt32(at, true) | 0x20202020, SMALL_G, SMALL_W);
    if ((before | letters) === 0) break;
    before = letters;
  }
  return Math.max(from, at - 7);
}

/** The start of the next stretch that has twelve hex digits and no other letter, or the end. */
function nextHex(bytes: Buffer, view: DataView, from: number): number {
  const { length } = bytes;
  for (let start = pastProse(view, from); start + HEX_DIGITS <= length;) {
    let at = start + HEX_DIGITS - 1;
    while (at >= start && !ENDS_HEX[bytes[at]!]) at--;
    if (at < start) {
      let count = 0;
      for (at = start; at < length && !ENDS_HEX[bytes[at]!]; at++)
        if (KINDS[bytes[at]!]! & HEX && ++count === HEX_DIGITS) return start;
    }
    start = pastProse(view, at + 1);
  }
  return length;
}

/** The digits of each stretch of hex, without `0x`, `\x` or whatever sets them apart. */
function hexDigits(bytes: Buffer, view: DataView): string {
  let at = nextHex(bytes, view, 0);
  if (at === bytes.length) return "";
  const digits = Buffer.allocUnsafe(bytes.length - at);
  let kept = 0;
  let length = 0;
  for (let gap = 0; at < bytes.length; at++) {
    const byte = bytes[at]!;
    const kind = KINDS[byte]!;
    if ((byte === ZERO || byte === BACKSLASH) && ((bytes[at + 1] ?? 0) | 0x20) === X) at++;
    else if (kind & HEX) {
      digits[length++] = byte;
      gap = 0;
    } else if (kind & LETTER || (byte >> 6 !== 2 && ++gap > HEX_GAP)) {
      if (length - kept >= HEX_DIGITS) kept = length;
      length = kept;
      if (ENDS_HEX[byte]) at = nextHex(bytes, view, at + 1) - 1;
    }
  }
  return digits.toString("latin1", 0, length - kept >= HEX_DIGITS ? length : kept);
}

/** How many more bytes a character has after this first one, or -1 if no character starts so. */
const FOLLOWING = Int8Array.from({ length: 256 }, (_, byte) =>
  byte < 0x80 ? 0 : byte < 0xc0 ? -1 : Math.clz32(~byte << 24) - 1,
);

/**
 * The stretches that are UTF-8. At a wrong offset all is noise, which is not worth reading. No
 * branch could be guessed in that, so each choice is a mask of all ones or none.
 */
function legible(bytes: Buffer): string {
  const size = bytes.length;
  let length = 0;
  let kept = 0;
  for (let at = 0, owed = 0, whole = 0; at < size; at++) {
    const byte = bytes[at]!;
    const following = FOLLOWING[byte]!;
    const isInner = following >> 31;
    const isBreak = isInner ^ (-owed >> 31);
    const isLong = (SHORTEST_TEXT - 1 - (whole - kept)) >> 31;
    kept += (whole - kept) & isBreak & isLong;
    length += (kept - length) & isBreak;
    whole += (kept - whole) & isBreak;
    bytes[length] = byte;
    length += 1 + (isInner & isBreak);
    owed = (following & ~isInner) | ((owed - 1) & isInner & ~isBreak);
    whole += (length - whole) & ((owed - 1) >> 31);
  }
  return bytes.toString("utf8", 0, length - kept >= SHORTEST_TEXT ? length : kept);
}

/** As the digits stand and reversed, from each offset at which an encoding may start among them. */
function* decoded(digits: string, encoding: "base64" | "hex"): Generator<[string, string]> {
  if (digits === "") return;
  const reversed = Buffer.from(digits, "latin1").reverse().toString("latin1");
  for (const lead of encoding === "hex" ? ["", "A"] : ["", "A", "AA", "AAA"]) {
    for (const form of [digits, reversed])
      yield [legible(Buffer.from(lead + form, encoding)), encoding];
  }
}

/** The stretches around what a pattern finds, which starts with one of `marks`. The rest reads the same whether that is decoded or not. */
function around(text: string, pattern: RegExp, ...marks: string[]): string {
  if (!marks.some((mark) => text.includes(mark))) return "";
  const stretches: string[] = [];
  let [start, end] = [0, 0];
  for (const { 0: found, index } of text.matchAll(pattern)) {
    if (index - MARGIN > end) {
      stretches.push(text.slice(start, end));
      start = index - MARGIN;
    }
    end = index + found.length + MARGIN;
  }
  return [...stretches, text.slice(start, end)].join("\n");
}

/** UTF-8 has at most three bytes for each UTF-16 unit. */
const scratch = Buffer.alloc(3 * MAX_WINDOW);

/** Whatever in a window may be encoded, decoded. */
export function* decodings(text: string): Generator<[text: string, disguise: string]> {
  const escaped = around(text, ANY_ESCAPE, "\\", "&", "%");
  if (escaped !== "") yield [unescaped(escaped), ESCAPES];
  const tagged = around(text, TAG, "<");
  if (tagged !== "") yield [unescaped(withoutTags(tagged)), TAGS];
  const bytes = scratch.subarray(0, scratch.write(text));
  const view = new DataView(bytes.buffer, 0, bytes.length);
  // Both at once, since another call may use the buffer meanwhile. The second overwrites it.
  const [hex, base64] = [hexDigits(bytes, view), base64Digits(bytes, view)];
  yield* decoded(hex, "hex");
  yield* decoded(base64, "base64");
}
