import { decodings } from "./decodings.ts";
import { fold, type Letters, NO_DIGITS, ROT13 } from "./letters.ts";
import type { Steps } from "./pace.ts";
import { windowsOf } from "./strands.ts";

/** `disguise` is for the evidence: "", "base64", "ROT13, reversed". */
export type Reader = (letters: Letters, disguise: string) => void;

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
