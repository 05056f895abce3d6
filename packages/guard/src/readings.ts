// A reading is one way to turn text into letters: as it stands, or with one disguise taken off.

import { decodings } from "./decodings.ts";
import { foldEveryWay } from "./foldings.ts";
import { foldBriefly, type Letters } from "./letters.ts";
import type { Steps } from "@skapi/host/pace";

export const NUMBERED = "numbered";
export const WORDS_REVERSED = "words in reverse order";

/** It must not keep the letters. `disguise` is for the evidence: "", "base64", "ROT13". */
export type Reader = (letters: Letters, disguise: string) => void;

/** What a disguise is called when the text under it runs backwards. */
export function backwards(disguise: string): string {
  if (disguise === WORDS_REVERSED) return "each word reversed";
  return disguise === "" ? "reversed" : `${disguise}, reversed`;
}

/** Shows the reader every reading of these windows that the guard knows. */
export function* readAll(windows: Iterable<string>, reader: Reader): Steps<void> {
  for (const window of windows) {
    yield;
    if (window === "") continue;
    const { plain, rot13, noDigits, wordsReversed } = foldEveryWay(window);
    reader(plain, "");
    reader(rot13, "ROT13");
    reader(wordsReversed, WORDS_REVERSED);
    reader(noDigits, NUMBERED);
    for (const [decoded, disguise] of decodings(window)) {
      reader(foldBriefly(decoded), disguise);
      yield;
    }
  }
}
