import type { Corpus } from "./corpus.ts";
import type { Guarded } from "./guarded.ts";
import { paced } from "@skapi/host/pace";
import { readAll, type Reader } from "./readings.ts";
import { Runs } from "./runs.ts";
import { Lookout } from "./needles.ts";
import type { Secret } from "./secrets.ts";

/** A skill that ran in the call, with what must be kept in of it. */
export interface Suspect<Skill extends Guarded = Guarded> {
  skill: Skill;
  corpus: Corpus;
  secrets: readonly Secret[];
}

/** Gathers what some text repeats of the skills that ran. It decides nothing. */
export class TextScan<Skill extends Guarded> {
  readonly found: readonly { suspect: Suspect<Skill>; runs: Runs }[];
  readonly #secrets: Lookout<Secret> | undefined;

  constructor(suspects: readonly Suspect<Skill>[]) {
    this.found = suspects.map((suspect) => ({ suspect, runs: new Runs(suspect.corpus) }));
    const secrets = suspects.flatMap((suspect) => suspect.secrets);
    this.#secrets = secrets.length > 0 ? new Lookout(secrets) : undefined;
  }

  get secrets(): Secret[] {
    return [...(this.#secrets?.found ?? [])];
  }

  async read(windows: Iterable<string>): Promise<void> {
    const reader: Reader = (letters, disguise, tokens) => {
      for (const { runs } of this.found) runs.read(letters, disguise, tokens);
      this.#secrets?.read(letters);
    };
    await paced(readAll(windows, reader));
  }
}
