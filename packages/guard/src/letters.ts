import unhomoglyph from "unhomoglyph";

/**
 * Text as the guard compares it: only letters and digits, one code each, with case, accents and
 * look-alikes folded away. No code is 0.
 */
export type Letters = Uint16Array;

/** The code of each ASCII character, or 0 to skip it. */
export type Alphabet = Uint8Array;

export const IDEOGRAPH = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;

/** Digits that pass for letters, and letters whose Greek twins differ by case (Υυ, Νν). */
const ALIKE: Record<string, string> = {
  0: "o",
  1: "l",
  i: "l",
  3: "e",
  4: "a",
  5: "s",
  7: "t",
  y: "u",
  v: "n",
};
/** Unicode's table of confusables lacks most of these. */
const SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
const SKIPPED = /[^\p{L}\p{N}]|[\p{Lm}\p{Default_Ignorable_Code_Point}]/gu;
/** The most codes that one UTF-16 unit gives, as a Hangul syllable or a ligature does. */
export const MAX_EXPANSION = 3;
const MAX_REMEMBERED = 65_536;

function alphabet(read: (character: string) => string): Alphabet {
  return Uint8Array.from({ length: 128 }, (_, code) => {
    const character = read(String.fromCharCode(code).toLowerCase());
    return /^[a-z\d]$/.test(character) ? (ALIKE[character] ?? character).charCodeAt(0) : 0;
  });
}

export function rot13(text: string): string {
  return text.replaceAll(/[a-z]/gi, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < "n" ? 13 : -13)),
  );
}

export const PLAIN = alphabet((character) => character);
export const ROT13 = alphabet(rot13);
export const NO_DIGITS = alphabet((character) => character.replace(/\d/, ""));

function latinTwin(letter: string): string {
  const small = SMALL_CAPITALS.indexOf(letter);
  if (small >= 0) return String.fromCharCode(97 + small);
  // By way of the capital, so that a Greek or Russian text reads the same in either case.
  const capital = letter.toUpperCase();
  const lower = capital.toLowerCase();
  if (lower < "\x80") return lower;
  const twins = [capital, lower].map((form) => unhomoglyph(form).replace("rn", "m").toLowerCase());
  return twins.find((twin) => /^[a-z\d]$/.test(twin)) ?? lower;
}

function codesOf(point: number): number[] {
  const bare = String.fromCodePoint(point).normalize("NFKD").replaceAll(SKIPPED, "");
  const folded = Array.from(bare, latinTwin).join("");
  return Array.from(folded, (letter) => {
    const code = letter.codePointAt(0) ?? 0;
    if (code < 128) return PLAIN[code] ?? 0;
    // No letter has a code in the surrogate range, so the rare ones past 16 bits share it.
    return code > 0xffff ? 0xd800 + (code % 0x800) : code;
  })
    .filter((code) => code > 0)
    .slice(0, MAX_EXPANSION);
}

// 0 is a character that has not been seen yet.
const NOTHING = 1;
const SEVERAL = 2;
const single = new Uint16Array(0x10000);
const several = new Map<number, number[]>();

function lookUp(point: number): number[] {
  let codes = several.get(point);
  if (codes === undefined) {
    codes = codesOf(point);
    if (point <= 0xffff) single[point] = codes.length > 1 ? SEVERAL : (codes[0] ?? NOTHING);
    if (several.size === MAX_REMEMBERED) several.clear();
    several.set(point, codes);
  }
  return codes;
}

/** Writes the letters of a character past ASCII, and returns where they end. */
export function foldWide(text: string, index: number, into: Letters, at: number): number {
  const code = single[text.charCodeAt(index)]!;
  if (code === NOTHING) return at;
  let end = at;
  if (code > SEVERAL) into[end++] = code;
  else {
    const point = text.codePointAt(index)!;
    // Half a pair has no letters. It is never cached, since it may next come with its other half.
    if (point < 0xd800 || point > 0xdfff) for (const one of lookUp(point)) into[end++] = one;
  }
  return end;
}

/** Writes the text's letters from `at` on, and returns where they end. */
export function foldInto(text: string, into: Letters, at: number, ascii: Alphabet): number {
  let end = at;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit < 128) {
      const code = ascii[unit]!;
      into[end] = code;
      end += (code + 255) >> 8;
    } else end = foldWide(text, index, into, end);
  }
  return end;
}

export function fold(text: string, ascii: Alphabet = PLAIN): Letters {
  const letters = new Uint16Array(text.length * MAX_EXPANSION);
  return letters.slice(0, foldInto(text, letters, 0, ascii));
}

/** FNV-1a with its bits stirred. For tables and fingerprints; it hides nothing. */
export function hashLetters(letters: Letters, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ letters[at]!, 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
  return (hash ^ (hash >>> 13)) & 0x3fffffff;
}
