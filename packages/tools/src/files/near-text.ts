// What Edit does when old_string is not in the file as it was typed.

import { diffArrays } from "diff";
import { firstDifference, looksOf } from "./lookalikes.ts";

const MAX_EDITS = 2000;
/** A shorter start could be found anywhere. */
const TELLING_LENGTH = 8;

/** The passages that look like `typed`, as the text spells them, and where each starts. */
export function nearPassages(text: string, typed: string): { start: number; real: string }[] {
  const [looks, wanted] = [looksOf(text), looksOf(typed)];
  const found: { start: number; real: string }[] = [];
  if (wanted === "") return found;
  let [at, looksAt] = [0, 0];
  /** False if that place in `looks` is inside a character. */
  function walk(to: number, skipsInvisible: boolean): boolean {
    while (at < text.length && looksAt <= to) {
      const code = text.codePointAt(at) ?? 0;
      const width = code < 0x80 ? 1 : looksOf(String.fromCodePoint(code)).length;
      if (looksAt === to && (width > 0 || !skipsInvisible)) break;
      looksAt += width;
      at += code > 0xff_ff ? 2 : 1;
    }
    return looksAt === to;
  }
  for (let from = 0; (from = looks.indexOf(wanted, from)) >= 0; from += wanted.length) {
    const startsWhole = walk(from, true);
    const [start, end] = [at, from + wanted.length];
    if (startsWhole && walk(end, false) && !/^\p{M}/u.test(looks.slice(end, end + 2)))
      found.push({ start, real: text.slice(start, at) });
  }
  return found;
}

/** Letters with their accents and whatever is invisible beside them, and words of those. */
function piecesOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}\p{M}\p{DI}]+|\.{3}|./gsu) ?? [];
}

/** `next`, with the file's own characters wherever it only repeats `typed`. */
export function respelled(real: string, typed: string, next: string): string | undefined {
  const [own, old, now] = [piecesOf(real), piecesOf(typed), piecesOf(next)];
  const options = { maxEditLength: MAX_EDITS };
  const toOwn = diffArrays(old.map(looksOf), own.map(looksOf), options);
  const changes = diffArrays(old, now, options);
  if (toOwn === undefined || changes === undefined) return undefined;
  // What the file has for each piece that was typed.
  const spellings: string[] = [];
  let at = 0;
  for (const { added, removed, count } of toOwn) {
    const pieces = removed ? Array.from({ length: count }, () => "") : own.slice(at, (at += count));
    if (added) spellings.push((spellings.pop() ?? "") + pieces.join(""));
    else for (const piece of pieces) spellings.push(piece);
  }
  if (spellings.length !== old.length) return undefined;
  at = 0;
  const parts = changes.map(({ added, removed, count, value }) => {
    const kept = added ? value : spellings.slice(at, (at += count));
    return removed ? "" : kept.join("");
  });
  return parts.join("");
}

/** Where the text parts from the longest start of `typed` that it has, if that tells anything. */
export function partingOf(text: string, typed: string): string | undefined {
  let [low, high] = [0, typed.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (text.includes(typed.slice(0, middle))) low = middle;
    else high = middle - 1;
  }
  if (low < Math.min(TELLING_LENGTH, typed.length / 2)) return undefined;
  const start = text.indexOf(typed.slice(0, low));
  const line = text.slice(0, start + low).split("\n").length;
  const difference = firstDifference(text.slice(start, start + low + 8), typed);
  return `Its start is, but line ${line} then has ${difference}.`;
}
