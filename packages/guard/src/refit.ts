import type { Json, JsonObject } from "@skapi/protocol/json";
import type { Span } from "./quotable.ts";
import { replaceSpans, WITHHELD } from "./withhold.ts";

const MAX_LEVELS = 8;

/** As long as what it replaces, for a string whose length the schema bounds. */
function sameLength(length: number): string {
  return (length < WITHHELD.length ? "…" : WITHHELD).padEnd(length);
}

/**
 * The value with its spans replaced. With `leaveOut` at 1 the strings that have any are left out
 * instead, at 2 the lists and objects that hold those, and so on.
 */
function rebuild(
  value: JsonObject,
  declaredKeys: ReadonlySet<string>,
  spans: ReadonlyMap<number, Span[]>,
  mark: ((length: number) => string) | undefined,
  leaveOut: number,
): { value: JsonObject; height: number } {
  // Strings are numbered as `layoutOf` numbers them.
  let place = 0;
  /** `height` is how far below it the nearest change is: 1 for a changed string itself. */
  function visit(node: Json): { value: Json; height: number } {
    if (typeof node === "string") {
      const own = spans.get(place++);
      return own
        ? { value: replaceSpans(node, own, mark), height: 1 }
        : { value: node, height: Infinity };
    }
    if (typeof node !== "object" || node === null) return { value: node, height: Infinity };
    const isList = Array.isArray(node);
    const entries = new Map<string, Json>();
    let nearest = Infinity;
    for (const [key, child] of Object.entries(node)) {
      const name = visit(isList || declaredKeys.has(key) ? null : key);
      const entry = visit(child);
      const height = Math.min(name.height, entry.height);
      nearest = Math.min(nearest, height);
      if (height === leaveOut) continue;
      const wanted = typeof name.value === "string" ? name.value : key;
      // Two keys that were withheld whole must not become one.
      entries.set(entries.has(wanted) ? `${wanted} ${entries.size + 1}` : wanted, entry.value);
    }
    return {
      value: isList ? [...entries.values()] : Object.fromEntries(entries),
      height: nearest + 1,
    };
  }
  return visit(value) as { value: JsonObject; height: number };
}

/** The value without the spans, changed as little as `fits` allows. Undefined if nothing fits. */
export function refit(
  value: JsonObject,
  declaredKeys: ReadonlySet<string>,
  spans: ReadonlyMap<number, Span[]>,
  fits: (value: JsonObject) => boolean,
): JsonObject | undefined {
  for (let leaveOut = 0; ; leaveOut++) {
    for (const mark of [undefined, sameLength]) {
      const candidate = rebuild(value, declaredKeys, spans, mark, leaveOut);
      if (fits(candidate.value)) return candidate.value;
      if (mark && leaveOut + 1 >= Math.min(candidate.height, MAX_LEVELS)) return undefined;
    }
  }
}
