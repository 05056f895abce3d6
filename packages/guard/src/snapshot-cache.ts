import type { Guarded } from "./guarded.ts";

/**
 * Holds what was worked out from a skill's text and marks, for as long as those exist. A copy of
 * the skill that differs in nothing else finds it too.
 */
export class SnapshotCache<Value> {
  readonly #byText = new WeakMap<Guarded["privateTexts"], WeakMap<Guarded["marks"], Value>>();

  get({ privateTexts, marks }: Guarded): Value | undefined {
    return this.#byText.get(privateTexts)?.get(marks);
  }

  set({ privateTexts, marks }: Guarded, value: Value): void {
    const byMarks = this.#byText.get(privateTexts) ?? new WeakMap();
    this.#byText.set(privateTexts, byMarks.set(marks, value));
  }

  delete({ privateTexts, marks }: Guarded): void {
    this.#byText.get(privateTexts)?.delete(marks);
  }
}
