import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { corpusOf } from "./corpus.ts";
import type { Guarded } from "./guarded.ts";
import { failure, Judge, recital, type Stop } from "./judge.ts";
import { fold } from "./letters.ts";
import { paced } from "@skapi/host/pace";
import type { GuardRecords } from "./records.ts";
import { refit } from "./refit.ts";
import { describeRun, passageAround } from "./runs.ts";
import { TextScan, type Suspect } from "./scan.ts";
import { secretsOf } from "./secrets.ts";
import { type Declared, type Layout, layoutOf, windowsOf } from "./strands.ts";
import { isDisguised, type Refused, spansOf } from "./withhold.ts";

/** Where a value is going. */
export interface Outlet {
  /** Names the value in evidence. */
  what: string;
  declared: Declared;
  fits: (value: JsonObject) => boolean;
  /** For each of the value's strings in turn, an earlier text that it may continue. */
  follows?: readonly string[];
}

/** Taking a passage out may join two others, or bare one in another reading. */
const MAX_ROUNDS = 4;
/** No file has so much code that a longer text could be mostly that. */
const MAX_DUMP_CHARACTERS = 4_000_000;

function countLetters({ texts }: Layout): number {
  const characters = texts.reduce((sum, text) => sum + text.length, 0);
  return characters > MAX_DUMP_CHARACTERS ? characters : fold(texts.join("")).length;
}

/** Why pieces that could not be taken out fail the call. */
export function stopFor(refused: readonly Refused[], what: string): { ok: false; error: Stop } {
  const disguised = refused.find(({ piece }) => isDisguised(piece));
  const { corpus, piece } = disguised ?? refused[0]!;
  const evidence = `${what} has ${describeRun(corpus, piece)}`;
  return disguised ? recital(evidence) : failure(`${evidence}, which cannot be withheld from it`);
}

/** Scans, decides and withholds, for the skills of one call. */
export class Screen<Skill extends Guarded> {
  readonly skills = new Set<Skill>();
  /** Where the caller's own versions of its files are on disk. */
  readonly callersFiles = new Set<string>();
  readonly judge: Judge<Skill>;
  /** For the owner's log: what was withheld, and which files were left out. */
  readonly withheld = new Set<string>();
  readonly #records: GuardRecords<Skill>;
  readonly #suspects = new Map<Skill, Suspect<Skill>>();
  readonly #passages = new Set<string>();

  constructor(records: GuardRecords<Skill>) {
    this.#records = records;
    this.judge = new Judge(records);
  }

  /** Undefined if the skills have nothing to keep in. */
  async newScan(): Promise<TextScan<Skill> | undefined> {
    for (const skill of this.skills) {
      if (this.#suspects.has(skill)) continue;
      const corpus = await corpusOf(skill);
      this.#suspects.set(skill, { skill, corpus, secrets: secretsOf(skill) });
    }
    const suspects = [...this.#suspects.values()].filter(
      ({ corpus, secrets }) =>
        corpus.owners.size + secrets.length > 0 || corpus.blockOf.some((block) => block > 0),
    );
    return suspects.length > 0 ? new TextScan(suspects) : undefined;
  }

  noteWithheld(refused: readonly (Refused & { skill: Skill })[]): void {
    for (const { skill, corpus, piece } of refused) {
      const passage = passageAround(corpus, piece);
      if (this.#passages.has(passage.text)) continue;
      this.#passages.add(passage.text);
      this.#records.withheld(skill, passage);
      this.withheld.add(describeRun(corpus, piece));
    }
  }

  /** The value with what may not pass withheld. It is the same object if there is none. */
  async clear(value: JsonObject, destination: Outlet): Promise<Result<JsonObject, Stop>> {
    const { what, declared, follows = [] } = destination;
    const taken: (Refused & { skill: Skill })[] = [];
    let current = value;
    for (let round = 0; ; round++) {
      const scan = await this.newScan();
      if (scan === undefined) return { ok: true, value };
      const layout = await paced(layoutOf(current, declared.keys));
      const own = layout.texts.length;
      const letters = (): number => countLetters({ ...layout, texts: layout.texts.slice(0, own) });
      for (const [place, earlier] of round === 0 ? follows.entries() : []) {
        if (earlier !== "") layout.strands.push([layout.texts.push(earlier) - 1, place]);
      }
      await scan.read(windowsOf(layout));
      const verdict = await this.judge.decide(scan, what, letters);
      if (!verdict.ok) return verdict;
      const refused = verdict.value;
      if (refused.length === 0) break;

      const spans = await paced(spansOf(layout, refused));
      for (const place of spans.keys()) {
        // A choice from the schema is public, and is taken out only if the rest was not enough.
        const isChoice = round === 0 && declared.choices.has(layout.texts[place]!);
        if (place >= own || isChoice) spans.delete(place);
      }
      const next =
        spans.size > 0 ? refit(current, declared.keys, spans, destination.fits) : current;
      if (next === undefined || round === MAX_ROUNDS || (round > 0 && next === current)) {
        return stopFor(refused, what);
      }
      if (next !== current) taken.push(...refused.filter(({ piece }) => !isDisguised(piece)));
      current = next;
    }
    this.noteWithheld(taken);
    if (current !== value && this.withheld.size === 0) this.withheld.add(`a part of ${what}`);
    return { ok: true, value: current };
  }
}
