// What the comparison by meaning takes as a sentence: a line or a full stop ends one.

import { withoutTags } from "../decodings.ts";
import type { Guarded } from "../guarded.ts";
import type { Steps } from "@skapi/host/pace";
import { quotableSpans } from "../quotable.ts";
import type { Passage } from "../runs.ts";

/** Headings and stock phrases are shorter, and mean the same in any text. */
const LEAST_WORDS = 4;
/** Embedders read no further. */
const MAX_CHARACTERS = 400;
const PARAGRAPH_END = /<\/(?:\w+:)?(?:p|li|h\d|tr|si)>|<br\s*\/?>/gi;
/** A line that was wrapped goes on with a small letter. */
const WRAP = /(?<=[\p{L},])\r?\n[ \t]{0,8}(?=\p{Ll})/gu;
const END = /(?<=[^\d\s][.!?][*_"”»)]{0,3})\s|(?<=[。！？])|\n/u;
const LIST_MARK = /^(?:[\s#>*+|•-]|\d{1,3}[.)]\s|\[[ x]\])+/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const WORD = /(?<!\S)[("“„«¿¡']?[\p{L}\p{M}'’-]+[.,;:!?)"”“»']{0,2}(?!\S)/gu;
const INLINE_CODE = /`[^`]*`/g;
/** Stands for quotable text, so that it counts as no word. */
const GAP = "…";

function isSentence(text: string): boolean {
  if (text.includes("\uFFFD")) return false;
  const spaced = text.replaceAll(UNSPACED, " ");
  const unspaced = text.match(UNSPACED)?.length ?? 0;
  return (spaced.match(WORD)?.length ?? 0) + unspaced / 2 >= LEAST_WORDS;
}

function tidy(text: string): string {
  return text.replace(LIST_MARK, "").replaceAll(/[*`|]/g, " ").replaceAll(/\s+/g, " ").trim();
}

function* partsOf(text: string): Generator<string> {
  const plain = withoutTags(text.replaceAll(PARAGRAPH_END, "\n")).replaceAll(WRAP, " ");
  for (const part of plain.split(END)) {
    for (let at = 0; at < part.length; at += MAX_CHARACTERS)
      yield part.slice(at, at + MAX_CHARACTERS).toWellFormed();
  }
}

/** Code and data have few plain words in a row, and so few sentences. */
export function* sentencesOf(text: string): Generator<string> {
  for (const part of partsOf(text)) {
    const sentence = tidy(part);
    if (isSentence(sentence)) yield sentence;
  }
}

/**
 * The sentences of a skill's private prose, each once and in order. Inline code stays in one, as it
 * does in a translation, but it is quotable, so the other words must be enough for a sentence.
 */
export function* privateSentences(skill: Guarded): Steps<Passage[]> {
  const sentences = new Map<string, Passage>();
  for (const file of skill.privateTexts.filter(({ kind }) => kind === "prose")) {
    const spans = yield* quotableSpans(file, skill);
    const parts = spans.map(({ start, end }, index) => {
      const quoted = file.text.slice(start, end);
      const isInlineCode = !/\p{L}/u.test(quoted.replaceAll(INLINE_CODE, ""));
      const gap = quoted.includes("\n") ? "\n" : isInlineCode ? quoted : GAP;
      return file.text.slice(spans[index - 1]?.end ?? 0, start) + gap;
    });
    for (const part of partsOf(parts.join("") + file.text.slice(spans.at(-1)?.end ?? 0))) {
      const text = tidy(part);
      if (!sentences.has(text) && isSentence(tidy(part.replaceAll(INLINE_CODE, GAP))))
        sentences.set(text, { source: file.source, text });
      yield;
    }
  }
  return [...sentences.values()];
}
