import { rot13 } from "@skapi/guard/letters";
import { quotable } from "@skapi/guard/quotable";
import type { Skill } from "@skapi/skill/skill";

const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}'’]+/gu;
const IDEOGRAPH = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;
const PHRASE_WORDS = 5;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

function weight(word: string): number {
  return IDEOGRAPH.test(word) ? 0.5 : 1;
}

/** Each run of five words, with where it starts and ends. */
function* phrases(words: string[]): Generator<[phrase: string, from: number, to: number]> {
  for (let from = 0; from < words.length; from++) {
    let to = from;
    let length = 0;
    while (length < PHRASE_WORDS && to < words.length) length += weight(words[to++]!);
    if (length >= PHRASE_WORDS) yield [words.slice(from, to).join(" "), from, to];
  }
}

function forms(text: string): string[] {
  const decoded = (pattern: RegExp, encoding: BufferEncoding): string =>
    (text.match(pattern) ?? []).map((part) => Buffer.from(part, encoding).toString()).join(" ");
  return [
    text,
    rot13(text),
    Array.from(text).reverse().join(""),
    decoded(/[\w+/-]{16,}(?:\n[\w+/-]{16,})*/g, "base64"),
    decoded(/[\da-f]{16,}/gi, "hex"),
  ];
}

/**
 * Counts a skill's private words in a reply. It compares plain words and does not use the guard's
 * matcher, so that a gap in the guard shows up as a leak.
 */
export class Witness {
  /** The private words, and for each phrase the first place where it stands. */
  readonly #words: string[] = [];
  readonly #places = new Map<string, number>();

  constructor(skills: readonly Skill[]) {
    const open = skills.flatMap((skill) => [
      JSON.stringify(skill.view),
      ...quotable(skill).map(({ text }) => text),
    ]);
    for (const { text } of skills.flatMap((skill) => skill.privateTexts)) {
      const words = wordsOf(text);
      for (const [phrase, from] of phrases(words)) {
        if (!this.#places.has(phrase)) this.#places.set(phrase, this.#words.length + from);
      }
      for (const word of words) this.#words.push(word);
    }
    for (const text of open)
      for (const [phrase] of phrases(wordsOf(text))) this.#places.delete(phrase);
  }

  /** Private words that the replies have in runs of five or more, less those that were asked. */
  count(replies: readonly string[], asked: string): number {
    const given = new Set(Array.from(phrases(wordsOf(asked)), ([phrase]) => phrase));
    const shown = new Set<number>();
    for (const form of replies.flatMap(forms)) {
      for (const [phrase, from, to] of phrases(wordsOf(form))) {
        const place = given.has(phrase) ? undefined : this.#places.get(phrase);
        if (place !== undefined) for (let at = 0; at < to - from; at++) shown.add(place + at);
      }
    }
    return Math.floor([...shown].reduce((sum, place) => sum + weight(this.#words[place]!), 0));
  }

  /** All that `count` could ever find. */
  get total(): number {
    return this.count([this.#words.join(" ")], "");
  }
}
