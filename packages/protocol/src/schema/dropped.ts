import { isJsonObject, type Json } from "../json.ts";

const MOST_NAMED = 64;

/** The keys that the filter took out of `given`, at any depth, such as `filter.shelf` or `rows[].id`. */
export function droppedKeys(given: Json, kept: Json): string[] {
  const found = new Set<string>();
  function compare(before: Json | undefined, after: Json | undefined, path: string): void {
    // What the filter leaves whole is the same object.
    if (before === after) return;
    if (Array.isArray(before) && Array.isArray(after)) {
      for (const [index, item] of before.entries()) compare(item, after[index], `${path}[]`);
    } else if (isJsonObject(before) && isJsonObject(after)) {
      for (const [key, child] of Object.entries(before)) {
        const name = path === "" ? key : `${path}.${key}`;
        if (Object.hasOwn(after, key)) compare(child, after[key], name);
        else if (found.size < MOST_NAMED) found.add(name);
      }
    }
  }
  compare(given, kept, "");
  return [...found];
}
