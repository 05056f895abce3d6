import { SECOND } from "@skapi/protocol/units";

const LEAST_MS = 2 * SECOND;

/** Large answers that have just left. A peer that asks again by then has not lost one, but crossed it. */
export class JustLeft {
  readonly #keys = new Set<string>();

  /** The slower the link was, the longer a question may have been on its way. */
  add(key: string, tookMs: number): void {
    this.#keys.add(key);
    setTimeout(() => this.#keys.delete(key), Math.max(LEAST_MS, tookMs)).unref();
  }

  has(key: string): boolean {
    return this.#keys.has(key);
  }
}
