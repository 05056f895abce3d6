// The readings that only change the alphabet or the order are made together.

import { foldWide, IDEOGRAPH, type Letters, MAX_EXPANSION, NO_DIGITS, PLAIN } from "./letters.ts";
import { MAX_WINDOW } from "./strands.ts";

/**
 * A text's tokens: each stretch of letters and digits, and each Chinese or Japanese character. A
 * token is known by the sum of its letters' values, so that shuffling those hides nothing.
 */
export type Tokenised = Int32Array;
/** An entry is the running sum after a token. Under the values, it counts the spaces. */
export const VALUES = -1 << 10;

export interface Folded {
  plain: Letters;
  tokens: Tokenised;
  /** Empty if the text has no digits. */
  noDigits: Letters;
  wordsReversed: () => Letters;
}

function valueOf(code: number): number {
  const stirred = Math.imul(code ^ (code << 7), 0x2c1b3c6d);
  return Math.imul(stirred ^ (stirred >>> 15), 0x297a2d39) & VALUES;
}

/** For each ASCII character, a bit for a space, its code, a bit for each count that it adds to, and its value. */
const CODE_AT = 1;
const LETTER_AT = 8;
const NOT_DIGIT_AT = 9;
const SUMMED = VALUES | 1;
const ASCII = Int32Array.from(
  PLAIN,
  (code, unit) =>
    (code << CODE_AT) |
    (Number(code > 0) << LETTER_AT) |
    (Number(NO_DIGITS[unit]! > 0) << NOT_DIGIT_AT) |
    Number(unit <= 0x20) |
    valueOf(code),
);

/** What a character past ASCII does to the token that it stands in. */
const [JOINS, ENDS, SPACES, STANDS_ALONE] = [1, 2, 3, 4];
const ROLES: [RegExp, number][] = [
  [/[\p{M}\p{Lm}\p{Default_Ignorable_Code_Point}\uDC00-\uDFFF]/u, JOINS],
  [/\s/, SPACES],
  [new RegExp(IDEOGRAPH, "u"), STANDS_ALONE],
];
const roles = new Uint8Array(0x10000);

function roleOf(unit: number): number {
  return (roles[unit] ||=
    ROLES.find(([pattern]) => pattern.test(String.fromCharCode(unit)))?.[1] ?? ENDS);
}

// Buffers of a fixed size and place make the loops below faster.
const units = new Uint16Array(MAX_WINDOW + 2);
const unitBytes = Buffer.from(units.buffer);
/** Where each word ends in `plain`, after a 0 for where the first starts. */
const wordEnds = new Int32Array(MAX_WINDOW + 2);
const sums = new Int32Array(2 * MAX_WINDOW + 2);
const plain = new Uint16Array(MAX_WINDOW * MAX_EXPANSION + 8);
const noDigits = new Uint16Array(plain.length);
const reversed = new Uint16Array(plain.length);
const plainView = new DataView(plain.buffer);
const reversedView = new DataView(reversed.buffer);
/** Where the next entry of each goes, and the running sum. */
const next = { word: 0, token: 0, plain: 0, noDigits: 0, sum: 0 };

/** Returns the place of the first unit past ASCII. With anything else in it, the loop is far slower. */
function foldAscii(from: number): number {
  let { word, token, plain: end, noDigits: kept, sum } = next;
  let index = from;
  for (; ; index++) {
    const unit = units[index]!;
    if (unit >= 128) break;
    const entry = ASCII[unit]!;
    const isLetter = (entry >> LETTER_AT) & 1;
    wordEnds[word] = end;
    sums[token] = sum;
    plain[end] = noDigits[kept] = (entry >> CODE_AT) & 0x7f;
    sum = (sum + (entry & SUMMED)) | 0;
    end = (end + isLetter) | 0;
    token = (token + (isLetter ^ 1)) | 0;
    kept = (kept + ((entry >> NOT_DIGIT_AT) & 1)) | 0;
    word = (word + (entry & 1)) | 0;
  }
  next.word = word;
  next.token = token;
  next.plain = end;
  next.noDigits = kept;
  next.sum = sum;
  return index;
}

function foldOther(text: string, index: number): void {
  let { plain: end, sum } = next;
  wordEnds[next.word] = end;
  sums[next.token] = sum;
  const stop = foldWide(text, index, plain, end);
  const role = roleOf(units[index]!);
  if (role === STANDS_ALONE || (stop === end && role !== JOINS)) next.token++;
  if (stop === end && role === SPACES) next.word++;
  // No space parts two ideographs, and yet each is a word.
  if (role === SPACES || role === STANDS_ALONE) sum = (sum + 1) | 0;
  for (; end < stop; end++) sum = (sum + valueOf((noDigits[next.noDigits++] = plain[end]!))) | 0;
  if (role === STANDS_ALONE) sums[next.token++] = sum;
  next.plain = end;
  next.sum = sum;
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

function wordsReversed(): Letters {
  reverseWords(next.word - 1);
  return reversed.subarray(0, next.plain);
}

/** Good only until the next window is folded. */
export function foldEveryWay(text: string): Folded {
  if (text.length > MAX_WINDOW) throw new RangeError("The text is longer than a window.");
  unitBytes.write(text, "utf16le");
  // A space ends the last word, and then a unit past ASCII ends the loop.
  units[text.length] = 0x20;
  units[text.length + 1] = 0x80;
  next.word = next.token = 1;
  next.plain = next.noDigits = next.sum = 0;
  for (let index = 0; index <= text.length;) {
    if (units[index]! < 128) index = foldAscii(index);
    else foldOther(text, index++);
  }
  return {
    plain: plain.subarray(0, next.plain),
    tokens: sums.subarray(0, next.token),
    noDigits: noDigits.subarray(0, next.noDigits < next.plain ? next.noDigits : 0),
    wordsReversed,
  };
}
