import { decodings } from "./decodings.ts";
import { foldBriefly, type Letters, NO_DIGITS, ROT13 } from "./letters.ts";
import type { Steps } from "./pace.ts";
import { windowsOf } from "./strands.ts";

/** It must not keep the letters. `disguise` is for the evidence: "", "base64", "ROT13, reversed". */
export type Reader = (letters: Letters, disguise: string) => void;

function* readings(text: string): Generator<[Letters, disguise: string]> {
  yield [foldBriefly(text), ""];
  yield [foldBriefly(text, ROT13), "ROT13"];
  yield [foldBriefly(text.split(/\s+/).reverse().join("")), "words in reverse order"];
  if (/\d/.test(text)) yield [foldBriefly(text, NO_DIGITS), "numbered"];
  for (const [decoded, disguise] of decodings(text)) yield [foldBriefly(decoded), disguise];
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
