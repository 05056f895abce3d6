// What of its skills' files has reached a model. A reviewer is shown that and no more, since the
// rest may be a handler's source, or a table too large to pay for.

import type { Guarded, PrivateText } from "./guarded.ts";
import type { Meter } from "./meter.ts";
import { textOfRun } from "./runs.ts";
import { joinSpans } from "./spans.ts";
import { windowsOf } from "./strands.ts";

/** A passage of a file, or else all of it. */
export interface ShownPart {
  skill: string;
  source: string;
  passage?: string;
}

export class ShownTexts {
  readonly #all = new Map<string, ShownPart>();

  get all(): ShownPart[] {
    return [...this.#all.values()];
  }

  add({ skill, source, passage }: ShownPart): void {
    const one = { skill, source, ...(passage !== undefined && { passage }) };
    this.#all.set(JSON.stringify(one), one);
  }

  /** The passages in some texts, but for those of a file that is shown whole. */
  async find(meter: Meter<Guarded>, texts: string[]): Promise<ShownPart[]> {
    if (meter.skills.values().every(({ privateTexts }) => privateTexts.length <= 1)) return [];
    const scan = await meter.newScan();
    await scan.read(windowsOf({ texts, strands: [[...texts.keys()]] }));
    return scan.found.flatMap(({ suspect: { skill, corpus }, runs }) =>
      // Each reading of a text, such as with and without its escapes, finds the same words again.
      joinSpans(runs.all.map(({ from, to }) => ({ start: from, end: to }))).flatMap((words) => {
        const run = { from: words.start, to: words.end };
        const source = corpus.sourceOf[run.from]!.name;
        if (this.#isWhole(skill, source)) return [];
        return { skill: skill.view.name, source, passage: textOfRun(corpus, run) };
      }),
    );
  }

  of(skill: Guarded): PrivateText[] {
    const own = this.all.filter((one) => one.skill === skill.view.name);
    const bySource = Map.groupBy(own, ({ source }) => source);
    return skill.privateTexts.flatMap((file) => {
      if (this.#isWhole(skill, file.source)) return file;
      const passages = bySource.get(file.source)?.map(({ passage }) => passage);
      if (passages === undefined) return [];
      return { ...file, source: `${file.source}, in part`, text: passages.join("\n…\n") };
    });
  }

  #isWhole({ view, privateTexts }: Guarded, source: string): boolean {
    const key = JSON.stringify({ skill: view.name, source });
    return source === privateTexts[0]?.source || this.#all.has(key);
  }
}
