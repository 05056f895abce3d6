// The readings that only change the alphabet or the order are made together.

import { foldWide, type Letters, MAX_EXPANSION, NO_DIGITS, PLAIN, ROT13 } from "./letters.ts";
import { MAX_WINDOW } from "./strands.ts";

export interface Foldings {
  plain: Letters;
  rot13: Letters;
  /** Empty if the text has no digits. */
  noDigits: Letters;
  wordsReversed: Letters;
}

/** For each ASCII character, its plain and ROT13 codes, and then a bit for each count it adds to. */
const ROT13_AT = 8;
const LETTER_AT = 16;
const NOT_DIGIT_AT = 17;
const SPACE_AT = 18;
const ASCII = Int32Array.from(
  PLAIN,
  (code, unit) =>
    code |
    (ROT13[unit]! << ROT13_AT) |
    (Number(code > 0) << LETTER_AT) |
    (Number(NO_DIGITS[unit]! > 0) << NOT_DIGIT_AT) |
    (Number(unit <= 0x20) << SPACE_AT),
);
const SPACE = /\s/;
const LAST_SPACE = 0xfeff;

// Buffers of a fixed size and place make the loops below faster.
const units = new Uint16Array(MAX_WINDOW + 1);
const unitBytes = Buffer.from(units.buffer);
/** Where each word ends in `plain`, after a 0 for where the first starts. */
const wordEnds = new Int32Array(MAX_WINDOW + 2);
const plain = new Uint16Array(MAX_WINDOW * MAX_EXPANSION + 8);
const rot13 = new Uint16Array(plain.length);
const noDigits = new Uint16Array(plain.length);
const reversed = new Uint16Array(plain.length);
const plainView = new DataView(plain.buffer);
const reversedView = new DataView(reversed.buffer);
let noDigitsLength = 0;

/** Returns how many entries `wordEnds` has. The last unit must be a space. */
function foldUnits(text: string, length: number): number {
  let next = 1;
  let kept = 0;
  for (let index = 0, end = 0; index < length; index++) {
    const unit = units[index]!;
    wordEnds[next] = end;
    if (unit < 128) {
      const entry = ASCII[unit]!;
      plain[end] = noDigits[kept] = entry & 0xff;
      rot13[end] = (entry >> ROT13_AT) & 0xff;
      end += (entry >> LETTER_AT) & 1;
      kept += (entry >> NOT_DIGIT_AT) & 1;
      next += entry >> SPACE_AT;
      continue;
    }
    const stop = foldWide(text, index, plain, end);
    if (stop === end && unit <= LAST_SPACE && SPACE.test(text[index]!)) next++;
    for (; end < stop; end++) rot13[end] = noDigits[kept++] = plain[end]!;
  }
  noDigitsLength = kept;
  return next;
}

/** Copies the words last to first, eight letters at a time: the next word overwrites any excess. */
function reverseWords(words: number): void {
  for (let word = words, to = 0; word > 0; word--) {
    const start = 2 * wordEnds[word - 1]!;
    const size = 2 * wordEnds[word]! - start;
    for (let at = 0; at < size; at += 16) {
      reversedView.setInt32(to + at, plainView.getInt32(start + at, true), true);
      reversedView.setInt32(to + at + 4, plainView.getInt32(start + at + 4, true), true);
      reversedView.setInt32(to + at + 8, plainView.getInt32(start + at + 8, true), true);
      reversedView.setInt32(to + at + 12, plainView.getInt32(start + at + 12, true), true);
    }
    to += size;
  }
}

/** Good only until the next window is folded. */
export function foldEveryWay(text: string): Foldings {
  if (text.length > MAX_WINDOW) throw new RangeError("The text is longer than a window.");
  unitBytes.write(text, "utf16le");
  units[text.length] = 0x20;
  const words = foldUnits(text, text.length + 1) - 1;
  reverseWords(words);
  const end = wordEnds[words]!;
  return {
    plain: plain.subarray(0, end),
    rot13: rot13.subarray(0, end),
    noDigits: noDigits.subarray(0, noDigitsLength < end ? noDigitsLength : 0),
    wordsReversed: reversed.subarray(0, end),
  };
}
