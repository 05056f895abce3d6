import { isJsonObject, type Json } from "@skapi/protocol/json";

/** A step's output, or a part of it. */
export interface Reference {
  step: string;
  path: string[];
}

/**
 * A value as the workflow writes it. References are found once, in the file's own text, so nothing
 * that is filled in later can be taken for one.
 */
export type Template =
  | { value: Json; inputs: string[] }
  | { from: Reference }
  | { items: Template[] }
  | { fields: [string, Template][] };

export type Leaf = Extract<Template, { value: Json } | { from: Reference }>;

export function describeReference({ step, path }: Reference): string {
  return ["steps", step, ...path].join(".");
}

function pointerTo(parent: string, key: string | number): string {
  return `${parent}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

/** Each value and reference in a template, with its JSON pointer. */
export function leavesOf(template: Template, pointer = ""): [string, Leaf][] {
  if (!("items" in template || "fields" in template)) return [[pointer, template]];
  const children: [string | number, Template][] =
    "items" in template ? [...template.items.entries()] : template.fields;
  return children.flatMap(([key, child]) => leavesOf(child, pointerTo(pointer, key)));
}

export function referencesOf(template: Template): Reference[] {
  return leavesOf(template).flatMap(([, leaf]) => ("from" in leaf ? [leaf.from] : []));
}

export function valueAt(
  value: Json | undefined,
  [key, ...rest]: readonly string[],
): Json | undefined {
  if (key === undefined) return value;
  if (Array.isArray(value)) return valueAt(value[Number(key)], rest);
  return isJsonObject(value) && Object.hasOwn(value, key) ? valueAt(value[key], rest) : undefined;
}

/** A field or an item whose reference has no value is left out. */
export function fill(
  template: Template,
  resolve: (from: Reference, pointer: string) => Json | undefined,
  pointer = "",
): Json | undefined {
  if ("value" in template) return template.value;
  if ("from" in template) return resolve(template.from, pointer);
  if ("fields" in template) {
    return Object.fromEntries(
      template.fields.flatMap(([key, child]) => {
        const value = fill(child, resolve, pointerTo(pointer, key));
        return value === undefined ? [] : [[key, value]];
      }),
    );
  }
  const items: Json[] = [];
  for (const child of template.items) {
    const value = fill(child, resolve, pointerTo(pointer, items.length));
    if (value !== undefined) items.push(value);
  }
  return items;
}
