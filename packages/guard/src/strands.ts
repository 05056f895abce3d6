import type { Json } from "@skapi/protocol/json";
import type { Steps } from "./pace.ts";

const WINDOW = 32_768;
/** Enough for any run that counts to lie whole in one window, even in spaced hex. */
const OVERLAP = 4096;
const PADDING = /[^\p{L}\p{N}]{64,}/gu;
const VALUES_A_STEP = 4096;

/**
 * The strings of a value, in each order in which a reader might join them: the values, the values
 * column by column, the keys, and keys with values. Keys that `declared` has are the schema's own.
 */
export function* strandsOf(value: Json, declared: ReadonlySet<string>): Steps<string[][]> {
  const values: string[] = [];
  const keys: string[] = [];
  const both: string[] = [];
  const columns = new Map<string, string[]>();
  const open: {
    holder: Json[] | Record<string, Json>;
    names?: string[];
    next: number;
    column: string;
  }[] = [{ holder: [value], next: 0, column: "" }];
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
    if (key !== undefined && !declared.has(key)) {
      keys.push(key);
      both.push(key);
    }
    if (typeof child === "string") {
      values.push(child);
      both.push(child);
      if (columns.get(column)?.push(child) === undefined) columns.set(column, [child]);
    } else if (Array.isArray(child)) open.push({ holder: child, next: 0, column });
    else if (typeof child === "object" && child !== null) {
      open.push({ holder: child, names: Object.keys(child), next: 0, column });
    }
  }

  const strands = [values];
  if (columns.size > 1 && columns.size < values.length) {
    const byColumn: string[] = [];
    for (const column of columns.values()) {
      if (column.length === 1) continue;
      for (const text of column) if (byColumn.push(text) % VALUES_A_STEP === 0) yield;
    }
    strands.push(byColumn);
  }
  return keys.length > 0 ? [...strands, keys, both] : strands;
}

/** The joined strings, in overlapping pieces of bounded size. */
export function* windowsOf(strand: readonly string[]): Generator<string> {
  let pending = "";
  for (const text of strand) {
    for (let at = 0; at < text.length; at += WINDOW) {
      pending += text.slice(at, at + WINDOW);
      if (pending.length <= WINDOW) continue;
      // Or blanks alone could push the words of one passage into different windows.
      pending = pending.replaceAll(PADDING, " ");
      if (pending.length <= WINDOW / 2) {
        yield "";
        continue;
      }
      yield pending;
      pending = pending.slice(-OVERLAP);
    }
    if (text !== "") pending += "\n";
  }
  yield pending;
}
