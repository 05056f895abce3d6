// A strand is a list of strings that a reader might join into one text.

import { isJsonObject, type Json } from "@skapi/protocol/json";
import type { Steps } from "@skapi/host/pace";

/** The strings of a JSON value. */
export interface Layout {
  /** Its strings and its free keys, in the order of its text. */
  texts: string[];
  /** Each strand, as places in `texts`. */
  strands: number[][];
}

const WINDOW = 65_536;
export const MAX_WINDOW = 2 * WINDOW;
/** Enough for any run that counts to lie whole in one window, even in spaced hex. */
const OVERLAP = 4096;
const BLANKS_AROUND = /(?=([^\p{L}\p{N}]+))(?<=([^\p{L}\p{N}]*))/uy;
/** So many blanks are padding. They are counted in characters, some of which take two units. */
const MIN_PADDING = 64;
const PADDING = new RegExp(`^.{${MIN_PADDING}}`, "su");
const VALUES_A_STEP = 4096;

/** What a schema makes public: the keys that it names, and the strings that it offers. */
export interface Declared {
  keys: ReadonlySet<string>;
  choices: ReadonlySet<Json>;
}

export function declaredIn(schema: Json): Declared {
  const declared = { keys: new Set<string>(), choices: new Set<Json>() };
  function visit(node: Json): void {
    if (typeof node !== "object" || node === null) return;
    if (isJsonObject(node)) {
      const keys = isJsonObject(node.properties) ? Object.keys(node.properties) : [];
      for (const key of keys) declared.keys.add(key);
      for (const choice of [node.enum ?? node.const ?? []].flat()) declared.choices.add(choice);
    }
    for (const child of Object.values(node)) visit(child);
  }
  visit(schema);
  return declared;
}

/** Its strands are the values, the values column by column, the free keys, and keys with values. */
export function* layoutOf(value: Json, declaredKeys: ReadonlySet<string>): Steps<Layout> {
  const texts: string[] = [];
  const values: number[] = [];
  const keys: number[] = [];
  const both: number[] = [];
  const columns = new Map<string, number[]>();
  const open: {
    holder: Json[] | Record<string, Json>;
    names: string[] | undefined;
    next: number;
    column: string;
  }[] = [{ holder: [value], names: undefined, next: 0, column: "" }];
  for (let count = 1, top = open.at(-1); top !== undefined; count++, top = open.at(-1)) {
    if (count % VALUES_A_STEP === 0) yield;
    const index = top.next++;
    if (index >= (top.names ?? (top.holder as Json[])).length) {
      open.pop();
      continue;
    }
    const key = top.names?.[index];
    const child = (top.holder as Record<string, Json>)[key ?? index];
    // In a list of short lists, a column is a position.
    const isCell = open.length > 2 && !open.at(-2)?.names && (top.holder as Json[]).length <= 8;
    const column = key ?? (isCell ? `${top.column}/${index}` : top.column);
    if (key !== undefined && !declaredKeys.has(key)) {
      keys.push(texts.length);
      both.push(texts.length);
      texts.push(key);
    }
    if (typeof child === "string") {
      const place = texts.push(child) - 1;
      values.push(place);
      both.push(place);
      if (columns.get(column)?.push(place) === undefined) columns.set(column, [place]);
    } else if (typeof child === "object" && child !== null) {
      const names = Array.isArray(child) ? undefined : Object.keys(child);
      open.push({ holder: child, names, next: 0, column });
    }
  }

  const strands = [values];
  if (columns.size > 1 && columns.size < values.length) {
    const byColumn: number[] = [];
    for (const column of columns.values()) {
      if (column.length === 1) continue;
      for (const place of column) if (byColumn.push(place) % VALUES_A_STEP === 0) yield;
    }
    strands.push(byColumn);
  }
  return { texts, strands: keys.length > 0 ? [...strands, keys, both] : strands };
}

/** Any padding covers one of the spots looked at. To search from every place takes far longer. */
function withoutPadding(text: string): string {
  let [kept, from] = ["", 0];
  for (let at = MIN_PADDING - 1; at < text.length; at += MIN_PADDING) {
    // Not between the halves of a character.
    const spot = (BLANKS_AROUND.lastIndex = at - Number(text.codePointAt(at - 1)! > 0xffff));
    const [, after, before] = BLANKS_AROUND.exec(text) ?? [];
    if (after === undefined) continue;
    const start = spot - before!.length;
    at = spot + after.length;
    if (at - start < MIN_PADDING || !PADDING.test(text.slice(start, at))) continue;
    kept += `${text.slice(from, start)} `;
    from = at;
  }
  return kept + text.slice(from);
}

/** Cuts a text that arrives in parts into overlapping windows of bounded size. */
export class Windows {
  #pending = "";

  /** The windows that this part completes. An empty one is only a place to pause. */
  *add(text: string): Generator<string> {
    for (let at = 0; at < text.length; at += WINDOW) {
      this.#pending += text.slice(at, at + WINDOW);
      if (this.#pending.length <= WINDOW) continue;
      // Or blanks alone could push the words of one passage into different windows.
      this.#pending = withoutPadding(this.#pending);
      const window = this.#pending.length > WINDOW / 2 ? this.#pending : "";
      if (window !== "") this.#pending = window.slice(-OVERLAP);
      yield window;
    }
  }

  get last(): string {
    return this.#pending;
  }
}

/** The windows of each strand, with a line break after each of its strings. */
export function* windowsOf({ texts, strands }: Layout): Generator<string> {
  for (const strand of strands) {
    const windows = new Windows();
    let lines: string[] = [];
    let length = 0;
    for (const place of strand) {
      const text = texts[place]!;
      if (text !== "") lines.push(text);
      if ((length += text.length + 1) < OVERLAP) continue;
      yield* windows.add(lines.join("\n"));
      yield* windows.add("\n");
      lines = [];
      length = 0;
    }
    yield* windows.add(lines.join("\n"));
    yield windows.last;
  }
}
