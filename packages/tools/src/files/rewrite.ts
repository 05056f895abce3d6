// A model sees, and writes, plain line feeds. These give each line the ending that it had.

import { diffArrays } from "diff";
import { firstDifference } from "./lookalikes.ts";
import { nearPassages, partingOf, respelled } from "./near-text.ts";
import { endedAsSheet, hasOddQuotes } from "./sheet.ts";
import { lineBreaksOf } from "./text.ts";

/** Past this, lines are paired by their places. The work grows with its square. */
const MAX_EDITS = 1000;

/** The last line of a text has the ending "". */
interface Line {
  text: string;
  ending: string;
}

export interface Replacement {
  from: string;
  to: string;
  everywhere: boolean;
}

function split(text: string, breaks = lineBreaksOf(text)): Line[] {
  const parts = text.split(breaks);
  return Array.from({ length: (parts.length + 1) / 2 }, (_, at) => ({
    text: parts[2 * at] ?? "",
    ending: parts[2 * at + 1] ?? "",
  }));
}

/** An ending of "\n" is one that the model has left to us. */
function written(text: string): Line[] {
  return split(text, /(?<!\r)(\r*\n)/);
}

function joined(lines: Line[]): string {
  return lines.map(({ text, ending }) => text + ending).join("");
}

/** For each new line, the old one whose ending it takes: itself, or the one that it replaces or follows. */
function sourcesOf(old: Line[], now: Line[]): number[] {
  const texts = (lines: Line[]): string[] => lines.map(({ text }) => text);
  const parts = diffArrays(texts(old), texts(now), { maxEditLength: MAX_EDITS });
  if (parts === undefined) return now.map((_, at) => Math.min(at, old.length - 1));
  const sources: number[] = [];
  // The old lines from `replaced` up to `next` are those that the new ones stand in for.
  let [replaced, next] = [0, 0];
  for (const { added, removed, count } of parts) {
    for (let at = 0; at < count; at++) {
      if (removed) next++;
      else if (!added) sources.push(next++);
      else sources.push(at === count - 1 ? next - 1 : Math.min(replaced + at, next - 1));
    }
    if (!removed) replaced = next;
  }
  return sources;
}

/** `usual` is for a line that has no old one before it. The last line keeps the old last one's ending. */
function withEndings(old: Line[], now: Line[], usual: string): Line[] {
  const isUniform = old.every(({ ending }) => ending === usual || ending === "");
  const sources = isUniform ? [] : sourcesOf(old, now);
  return now.map(({ text, ending }, at) => {
    const source = sources[at] ?? -1;
    if (ending === "") return { text, ending: old.at(-1)?.ending ?? "" };
    if (ending !== "\n") return { text, ending };
    return { text, ending: old[source]?.ending || old[source - 1]?.ending || usual };
  });
}

/** Read does not show whether the last line has an ending, so a copy of what it showed keeps that. */
function withSameEnd(old: Line[], content: string): string {
  const shown = old.map(({ text }) => text).join("\n");
  const [hadEnding, bare] = [shown.endsWith("\n"), content.replace(/\r?\n$/, "")];
  if (hadEnding === (bare !== content) || bare === "") return content;
  const known = new Set(old.map(({ text }) => text).filter(Boolean));
  const half = Math.ceil(shown.trimEnd().length / 2);
  const isCopy =
    bare.split(/\r?\n/).some((line) => known.has(line)) ||
    bare.startsWith(shown.slice(0, half)) ||
    bare.endsWith(shown.trimEnd().slice(-half));
  // To add the ending, and nothing else, is meant.
  if (!isCopy || bare === shown) return content;
  return hadEnding ? `${content}\n` : bare;
}

/** A file's text after Write. */
export function rewritten(text: string, content: string): string {
  const old = split(text);
  const lines = withEndings(old, written(withSameEnd(old, content)), old[0]?.ending || "\n");
  return endedAsSheet(text, joined(lines));
}

/** Where a replacement is made, in the file's own spelling. */
interface Matches {
  starts: number[];
  from: string;
  to: string;
  notes: string[];
}

/** A model types plain quotes, plain spaces and composed accents, whatever it has read. */
function nearMatchesIn(shown: string, { from, to }: Replacement): Matches {
  const near = nearPassages(shown, from);
  const real = near[0]?.real;
  if (real === undefined)
    throw new Error(
      `old_string is not in the file. ${partingOf(shown, from) ?? "Read the file, and copy it."}`,
    );
  const difference = firstDifference(real, from);
  const next = near.every((one) => one.real === real) ? respelled(real, from, to) : undefined;
  // To leave it all as it is cannot be meant: those very characters were to change.
  if (next === undefined || next === real)
    throw new Error(`old_string is not in the file, which has ${difference}. Copy it exactly.`);
  const note = `[The file has ${difference}. What you left unchanged keeps its own characters.]`;
  return { starts: near.map(({ start }) => start), from: real, to: next, notes: [note] };
}

function matchesIn(shown: string, replacement: Replacement): Matches {
  const { from, to, everywhere } = replacement;
  const starts: number[] = [];
  for (let at = shown.indexOf(from); at >= 0; at = shown.indexOf(from, at + from.length))
    starts.push(at);
  const found =
    starts.length > 0 ? { starts, from, to, notes: [] } : nearMatchesIn(shown, replacement);
  if (found.starts.length > 1 && !everywhere)
    throw new Error(
      `old_string is in the file ${found.starts.length} times. Give more of it, or replace_all.`,
    );
  const missed =
    everywhere && starts.length > 0 && nearPassages(shown, from).find(({ real }) => real !== from);
  if (!missed) return found;
  return {
    ...found,
    notes: [`[At least one more is left, which has ${firstDifference(missed.real, from)}.]`],
  };
}

/** A file's text after Edit. All that is outside a match stays as it is. */
export function edited(
  text: string,
  replacement: Replacement,
  maxLength: number,
): { text: string; count: number; notes: string[] } {
  const lines = split(text);
  const typed = replacement.from.replaceAll("\r\n", "\n");
  const { starts, from, to, notes } = matchesIn(lines.map((line) => line.text).join("\n"), {
    ...replacement,
    from: typed,
    // A model that spells out the endings in old_string does so in new_string too.
    to: typed === replacement.from ? replacement.to : replacement.to.replaceAll("\r\n", "\n"),
  });
  if (text.length + starts.length * (to.length - from.length) > maxLength)
    throw new Error("The file would be too large.");

  const [fromLines, toLines] = [from.split("\n"), written(to)];
  const pieces: string[] = [];
  // The line that the next match may start in: where it starts as shown, and in the file.
  let [index, shownAt, fileAt, copied] = [0, 0, 0, 0];
  for (const start of starts) {
    for (let line; (line = lines[index]) && start > shownAt + line.text.length; index++) {
      shownAt += line.text.length + 1;
      fileAt += line.text.length + line.ending.length;
    }
    const old = fromLines.map((part, at) => ({
      text: part,
      ending: lines[index + at]?.ending ?? "",
    }));
    const [own, previous] = [lines[index]?.ending, lines[index - 1]?.ending];
    const usual = (start === shownAt ? previous || own : own || previous) || "\n";
    // The last line's ending is outside the match.
    const withoutEnd = (all: Line[]): string => joined(all.slice(0, -1)) + all.at(-1)?.text;
    const begins = fileAt + start - shownAt;
    pieces.push(text.slice(copied, begins), withoutEnd(withEndings(old, toLines, usual)));
    copied = begins + withoutEnd(old).length;
  }
  const next = pieces.join("") + text.slice(copied);
  // A quote more or less would turn the cells after it inside out.
  const keepsCells = hasOddQuotes(from) === hasOddQuotes(to);
  return { text: keepsCells ? endedAsSheet(text, next) : next, count: starts.length, notes };
}
