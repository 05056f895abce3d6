import { unescape } from "node:querystring";
import { fold, type Letters, NO_DIGITS, ROT13 } from "./letters.ts";
import type { Steps } from "./pace.ts";
import { windowsOf } from "./strands.ts";

/** `disguise` is for the evidence: "", "base64", "ROT13, reversed". */
export type Reader = (letters: Letters, disguise: string) => void;

const ESCAPE = /\\u([\da-f]{4})|&#x([\da-f]{1,4});|&#(\d{1,5});|\\[nrt]|&[a-z]{2,6};/gi;
const HAS_ESCAPE = /\\[unrt]|&#?\w{2,6};|%[\da-f]{2}/i;
/** Five bytes in a row, however they are set apart. Prose has none. */
const HAS_HEX = /(?:(?:0x|\\x)?[\da-f]{2}[^a-z\d]{0,4}){5}/i;
const NOT_HEX = /0x|[^\da-f]+?/gi;
/** Base64 of text changes case inside words all the time, and prose hardly ever does. */
const HAS_BASE64 =
  /[a-z\d][A-Z].{0,16}[a-z\d][A-Z]|[A-Z]{2}[a-z\d].{0,16}[A-Z]{2}[a-z\d]|(?:\b\w\W+){12}/s;

function unescaped(text: string): string {
  return unescape(text).replaceAll(ESCAPE, (_, unit?: string, hex?: string, decimal?: string) =>
    String.fromCharCode(Number(decimal ?? `0x${unit ?? hex ?? "20"}`)),
  );
}

/** Encoded text is not looked for: everything is decoded, from each offset at which it may start. */
function* decodings(text: string): Generator<[text: string, disguise: string]> {
  if (HAS_ESCAPE.test(text)) yield [unescaped(text), "escapes"];
  if (HAS_BASE64.test(text)) {
    // Padding would end the decoding. As zeros, it keeps what follows aligned.
    const digits = text.replaceAll("=", "A");
    for (const lead of ["", "A", "AA", "AAA"]) {
      yield [Buffer.from(lead + digits, "base64").toString(), "base64"];
    }
  }
  if (HAS_HEX.test(text)) {
    const digits = text.replaceAll(NOT_HEX, "");
    for (const lead of ["", "0"]) yield [Buffer.from(lead + digits, "hex").toString(), "hex"];
  }
}

function* readings(text: string): Generator<[Letters, disguise: string]> {
  yield [fold(text), ""];
  yield [fold(text, ROT13), "ROT13"];
  yield [fold(text.split(/\s+/).reverse().join("")), "words in reverse order"];
  if (/\d/.test(text)) yield [fold(text, NO_DIGITS), "numbered"];
  for (const [decoded, disguise] of decodings(text)) yield [fold(decoded), disguise];
}

/** Shows the reader every way of reading these strings that the guard knows, forwards and back. */
export function* readAll(strands: readonly (readonly string[])[], reader: Reader): Steps<void> {
  for (const strand of strands) {
    for (const window of windowsOf(strand)) {
      for (const [letters, disguise] of readings(window)) {
        reader(letters, disguise);
        reader(letters.reverse(), disguise === "" ? "reversed" : `${disguise}, reversed`);
        yield;
      }
    }
  }
}
