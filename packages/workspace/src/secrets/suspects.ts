// The rules are too slow for every byte of a project. All that they find is near a long word with
// a digit in it, a very long one, a URL's `@` or a word such as "password", so they get only those parts.

const WORD = 1;
const DIGIT = 2;
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  return /\d/.test(character) ? WORD | DIGIT : /[\w+/-]/.test(character) ? WORD : 0;
});
const LONG = 16;
const VERY_LONG = 34;
/** Room for the name that a value is given to, and for a key's header. */
const MARGIN = 96;

type Span = [start: number, end: number];

function addLongWords(bytes: Buffer, spans: Span[]): void {
  // No long word starts between a word's break and the place `LONG` bytes on, so most are skipped.
  for (let at = LONG - 1; at < bytes.length;) {
    let [start, kinds] = [at + 1, 0];
    for (let kind; start > 0 && (kind = KINDS[bytes[start - 1]!]!) !== 0; start--) kinds |= kind;
    if (at + 1 - start < LONG) {
      at = start + LONG - 1;
      continue;
    }
    for (let kind; at < bytes.length && (kind = KINDS[bytes[at]!]!) !== 0; at++) kinds |= kind;
    if (kinds & DIGIT || at - start >= VERY_LONG) spans.push([start, at]);
    at += LONG;
  }
}

function addMarks(bytes: Buffer, mark: string, spans: Span[], follows: RegExp): void {
  for (let at = bytes.indexOf(mark); at >= 0;) {
    const [found = ""] = follows.exec(bytes.toString("latin1", at, at + 320)) ?? [];
    if (found !== "") spans.push([at, at + found.length]);
    at = bytes.indexOf(mark, at + Math.max(mark.length, found.length - MARGIN / 2));
  }
}

/** The parts that may hold a secret, a byte for a character, each on lines of its own. */
export function suspectsIn(bytes: Buffer): string {
  const spans: Span[] = [];
  addLongWords(bytes, spans);
  addMarks(bytes, "://", spans, /^:\/\/[^\s/@]*:[^\s/@]+@/);
  for (const mark of ["ssw", "SSW", "_PASS", "wd=", "SECRET"])
    addMarks(bytes, mark, spans, /^\w+\W{1,24}\S{10,200}/);

  const parts: Span[] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = parts.at(-1);
    if (last && start - MARGIN <= last[1]) last[1] = Math.max(last[1], end + MARGIN);
    else parts.push([Math.max(0, start - MARGIN), end + MARGIN]);
  }
  return parts.map(([start, end]) => bytes.toString("latin1", start, end)).join("\0\n");
}
