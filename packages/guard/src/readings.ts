// A reading is one way to turn text into letters: as it stands, or with one disguise taken off.

import { decodings } from "./decodings.ts";
import { foldEveryWay, type Tokenised } from "./foldings.ts";
import type { Letters } from "./letters.ts";
import type { Steps } from "@skapi/host/pace";

export const NUMBERED = "numbered";
export const WORDS_REVERSED = "words in reverse order";

/** It must not keep what it is given. `disguise` is for the evidence: "", "base64", "hex". */
export type Reader = (letters: Letters, disguise: string, tokens?: Tokenised) => void;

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
    const { plain, tokens, noDigits, wordsReversed } = foldEveryWay(window);
    reader(plain, "", tokens);
    reader(wordsReversed(), WORDS_REVERSED);
    if (noDigits.length > 0) reader(noDigits, NUMBERED);
    for (const [decoded, disguise] of decodings(window)) {
      if (decoded === "") continue;
      const folded = foldEveryWay(decoded);
      reader(folded.plain, disguise, folded.tokens);
      yield;
    }
  }
}
