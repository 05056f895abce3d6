import type { Json } from "@skapi/protocol/json";
import { type ChangedFile, newTextOf } from "../files/file-text.ts";
import { newRoom } from "../files/unpack.ts";
import type { Guarded } from "../guarded.ts";
import { fold } from "../letters.ts";
import { paced, type Steps } from "@skapi/host/pace";
import type { Screen } from "../screen.ts";
import { layoutOf } from "../strands.ts";
import { embed } from "./embedder.ts";
import { sentencesOf } from "./sentences.ts";
import { findTranslation, type Match, type MeaningSettings, nearest } from "./translation.ts";

/** A text is cut into sentences a part at a time, so that other calls can run between. */
const PART = 16_384;

/** Distinct sentences, up to one more than `most`. */
class Sentences {
  readonly found = new Set<string>();
  readonly #most: number;
  #pending = "";

  constructor(most: number) {
    this.#most = most;
  }

  get isOver(): boolean {
    return this.found.size > this.#most;
  }

  /** `isLast` says that the text ends with this part of it. */
  *read(text: string, isLast: boolean): Steps<void> {
    for (let at = 0; at < text.length && !this.isOver; at += PART) {
      this.#pending += text.slice(at, at + PART);
      if (this.#pending.length < PART) continue;
      const cut = this.#pending.lastIndexOf("\n") + 1 || this.#pending.length;
      this.#take(cut);
      yield;
    }
    if (isLast) this.#take(this.#pending.length);
    yield;
  }

  *readValue(value: Json): Steps<void> {
    const { texts } = yield* layoutOf(value, new Set());
    for (const text of texts) yield* this.read(text, true);
  }

  #take(length: number): void {
    for (const sentence of sentencesOf(this.#pending.slice(0, length)))
      if (!this.isOver) this.found.add(sentence);
    this.#pending = this.#pending.slice(length);
  }
}

export interface Compared {
  output: Json;
  changes: readonly ChangedFile[];
  /** What the caller wrote, and the public view. */
  said: readonly Json[];
}

/** Compares a reply and its files with the skills by meaning. Throws if it cannot tell. */
export async function compareMeaning<Skill extends Guarded>(
  { skills, judge }: Screen<Skill>,
  { output, changes, said }: Compared,
  settings: MeaningSettings,
): Promise<string | undefined> {
  const leaving = new Sentences(settings.max_sentences);
  await paced(leaving.readValue(output));
  const room = newRoom();
  for (const file of changes) {
    for await (const text of newTextOf(file, room)) await paced(leaving.read(text, false));
    await paced(leaving.read("", true));
  }
  if (leaving.isOver) {
    throw new Error(`it has over ${settings.max_sentences} sentences (guard.max_sentences)`);
  }

  /** Were the caller's own sentences to count, a refusal would confirm a guess. */
  async function withoutEchoes(matches: Match[]): Promise<Match[]> {
    const items = matches.map((match) => ({ match, letters: fold(match.sentence) }));
    const copied = (await judge.said.has(items)).union(await judge.sent.has(items));
    const rest = items.filter((item) => !copied.has(item)).map(({ match }) => match);
    const callers = new Sentences(settings.max_sentences);
    await paced(callers.readValue([...said]));
    const theirs = await embed(settings.embeddings, [...callers.found]);
    const near = await paced(
      nearest(
        rest.map(({ vector }) => vector),
        theirs,
      ),
    );
    // By nearness to the caller's sentence alone, which does not depend on the private one.
    return rest.filter((_, at) => near[at]!.similarity < settings.similarity);
  }
  return findTranslation(skills, [...leaving.found], settings, withoutEchoes);
}
