import { paced } from "@skapi/host/pace";
import type { Json } from "@skapi/protocol/json";
import { printsOf } from "./runs.ts";
import { type Suspect, TextScan } from "./scan.ts";
import type { Secret } from "./secrets.ts";
import { layoutOf, windowsOf } from "./strands.ts";

/** Gives a text's windows, a few at a time, anew on each use. */
export type TextSource = () => AsyncIterable<Iterable<string>>;

/** What some texts have of one skill. */
export interface Repeated {
  prints: Set<number>;
  secrets: Set<Secret>;
}

const NO_KEYS = new Set<string>();

/** The texts of one author, such as the caller. Each is read only when needed, and once a skill. */
export class Wording {
  readonly #sources: TextSource[] = [];
  readonly #read = new Map<Suspect, Repeated & { sources: number }>();

  add(value: Json): void {
    this.addSource(async function* () {
      yield windowsOf(await paced(layoutOf([value], NO_KEYS)));
    });
  }

  addSource(source: TextSource): void {
    this.#sources.push(source);
  }

  async of(suspect: Suspect): Promise<Repeated> {
    const read = this.#read.get(suspect) ?? { prints: new Set(), secrets: new Set(), sources: 0 };
    this.#read.set(suspect, read);
    for (; read.sources < this.#sources.length; read.sources++) {
      const scan = new TextScan([suspect]);
      for await (const windows of this.#sources[read.sources]!()) await scan.read(windows);
      for (const secret of scan.secrets) read.secrets.add(secret);
      for (const run of scan.found[0]!.runs.all)
        for (const print of printsOf(suspect.corpus, run)) read.prints.add(print);
    }
    return read;
  }
}
