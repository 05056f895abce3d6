// A tool's argument is read after the end of the last of its name, as the strings of a column are.

import { type JsonObject, textsIn } from "@skapi/protocol/json";

const TAIL_CHARACTERS = 500;

export class Tails {
  readonly #tails = new Map<string, string>();

  /** Each argument, with its tail before it. */
  before(way: string, values: JsonObject): Map<string, string> {
    return new Map(
      Object.entries(values).map(([name, value]) => {
        const key = `${way} ${name}`;
        return [key, [this.#tails.get(key) ?? "", ...textsIn(value)].join("\n")];
      }),
    );
  }

  keep(joined: Map<string, string>): void {
    for (const [key, text] of joined) this.#tails.set(key, text.slice(-TAIL_CHARACTERS));
  }
}

/** As far as a passage could cross from a tail into its argument. */
export function startsOf(joined: Map<string, string>): string[] {
  return Array.from(joined.values(), (text) => text.slice(0, 2 * TAIL_CHARACTERS));
}
