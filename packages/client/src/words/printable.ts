/** Control characters but tab and line feed, and those that reorder or break a line. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\p{Bidi_Control}\u2028\u2029]/gu;

/** Spells out what a terminal or a page would obey, as `\u001b`. JSON stays the same JSON. */
export function printable(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replaceAll(UNPRINTABLE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For a peer's text inside a line of ours, where a line break would let it pose as ours. */
export function oneLine(text: string): string {
  return printable(text.replaceAll(/\s+/g, " ").trim());
}
