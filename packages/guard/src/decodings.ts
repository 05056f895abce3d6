import { unescape } from "node:querystring";

const ESCAPE = /\\u([\da-f]{4})|&#x([\da-f]{1,4});|&#(\d{1,5});|\\[nrt]|&[a-z]{2,6};/gi;
const HAS_ESCAPE = /\\[unrt]|&#?\w{2,6};|%[\da-f]{2}/i;
/** Twelve hex digits in a row, however they are set apart. Prose has none. */
const HEX = /(?:(?:0x|\\x)?[\da-f][^a-z\d]{0,4}){12,}/gi;
/** Base64 of text is a third capitals or more, where prose and code have a few. */
const SPAN = 24;
const CAPITALS_IN_SPAN = 5;
const SHORTEST_TEXT = 6;

const [OTHER, DIGIT, CAPITAL] = [0, 1, 2];
const BASE64_KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (/[A-Z=]/.test(character)) return CAPITAL;
  return /[\w+/-]/.test(character) ? DIGIT : OTHER;
});

function unescaped(text: string): string {
  return unescape(text).replaceAll(ESCAPE, (_, unit?: string, hex?: string, decimal?: string) =>
    String.fromCharCode(Number(decimal ?? `0x${unit ?? hex ?? "20"}`)),
  );
}

/** The stretches that may be base64, with wide margins, and without whatever sets them apart. */
function base64Digits(text: string): string {
  const bytes = Buffer.from(text);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    bytes[length] = bytes[at]!;
    length += Number(BASE64_KINDS[bytes[at]!] !== OTHER);
  }
  let digits = "";
  let start = 0;
  let end = 0;
  for (let at = 0, capitals = 0; at < length; at++) {
    capitals += Number(BASE64_KINDS[bytes[at]!] === CAPITAL);
    if (at >= SPAN) capitals -= Number(BASE64_KINDS[bytes[at - SPAN]!] === CAPITAL);
    if (capitals < CAPITALS_IN_SPAN) continue;
    if (at - 2 * SPAN > end) {
      digits += bytes.toString("latin1", start, end);
      start = at - 2 * SPAN;
    }
    end = Math.min(length, at + SPAN);
  }
  // Padding would end the decoding. As zeros, it keeps what follows aligned.
  return (digits + bytes.toString("latin1", start, end)).replaceAll("=", "A");
}

function hexDigits(text: string): string {
  return (text.match(HEX) ?? [])
    .join("")
    .replaceAll("0x", "")
    .replaceAll(/[^\da-f]+/gi, "");
}

/** The stretches that are UTF-8. At a wrong offset all is noise, which is not worth reading. */
function legible(bytes: Buffer): string {
  let text = "";
  let start = 0;
  for (let at = 0; at <= bytes.length;) {
    const lead = at < bytes.length ? bytes[at]! : 0xff;
    const length = lead < 0x80 ? 1 : Math.clz32(~lead << 24);
    let end = at + 1;
    while (end < at + length && end < bytes.length && bytes[end]! >> 6 === 2) end++;
    if (end !== at + length || lead >> 6 === 2) {
      if (at - start >= SHORTEST_TEXT) text += bytes.toString("utf8", start, at);
      start = end;
    }
    at = end;
  }
  return text;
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

/** Whatever in the text may be encoded, decoded. */
export function* decodings(text: string): Generator<[text: string, disguise: string]> {
  if (HAS_ESCAPE.test(text)) yield [unescaped(text), "escapes"];
  yield* decoded(base64Digits(text), "base64");
  yield* decoded(hexDigits(text), "hex");
}
