import { messageOf } from "../errors.ts";
import { isJsonObject, parseJson, type Json, type JsonObject } from "../json.ts";
import { inexactNumber, isExact } from "../json-text.ts";
import type { Result } from "../result.ts";
import { SECOND } from "../units.ts";
import { declaring } from "./filter.ts";
import { buildGraph, type Node } from "./graph.ts";
import { withinTime } from "./time-limit.ts";
import { inPlace, vetDocument, vetReferences } from "./vet.ts";

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const BOOLEANS = new Map([
  ["true", true],
  ["false", false],
]);
const EXPECTED = new Map([
  ["integer", "a whole number"],
  ["number", "a number"],
  ["boolean", "true or false"],
  ["object", 'a JSON object such as {"key": "value"}'],
  ["array", "a JSON list, or the field once for each item"],
]);

/** These subschemas, and all that may apply to the same value. */
function reach(start: Node[]): Node[] {
  const nodes = new Set(start);
  for (const node of nodes) {
    for (const member of inPlace(node)) if (member !== node.one.get("not")) nodes.add(member);
  }
  return [...nodes];
}

function typeOf(value: Json): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

function typesOf(nodes: Node[]): Set<Json> {
  return new Set(
    nodes.flatMap(({ assertions: { type, enum: values, const: only } }) => {
      if (type !== undefined) return type;
      return (only === undefined ? ((values ?? []) as Json[]) : [only]).map(typeOf);
    }),
  );
}

function readJson(key: string, text: string): Json | undefined {
  const value = parseJson(text);
  const inexact = value === undefined ? undefined : inexactNumber(text);
  if (inexact === undefined) return value;
  throw new Error(`${key} has the number ${inexact}, which cannot be sent exactly`);
}

/** Text wins where the schema allows it, so that `zip=01234` stays as it was typed. */
function readValue(key: string, text: string, types: Set<Json>): Json {
  if (types.size === 0 || types.has("string")) return text;
  const bare = text.trim();
  const value = DECIMAL.test(bare)
    ? Number(bare)
    : (BOOLEANS.get(bare.toLowerCase()) ?? readJson(key, bare));
  if (typeof value === "number" && !isExact(bare)) {
    throw new Error(`${key} is too large or too small a number to send exactly`);
  }
  if (value !== undefined) {
    if (types.has(typeOf(value)) || (types.has("integer") && Number.isInteger(value))) return value;
  }
  const expected = [...EXPECTED].filter(([type]) => types.has(type)).map(([, words]) => words);
  throw new Error(`${key} must be ${expected.join(" or ") || "null"}`);
}

function readField(key: string, texts: string[], nodes: Node[]): Json {
  const types = typesOf(nodes);
  const [text = ""] = texts;
  if (texts.length === 1) {
    if (!types.has("array") || types.has("string")) return readValue(key, text, types);
    const whole = readJson(key, text.trim());
    if (whole !== undefined && types.has(typeOf(whole))) return whole;
    // More likely a list that lost its quotes in the shell than one item in brackets.
    if (/^\[.*\]$/s.test(text.trim())) {
      throw new Error(`${key} is not valid JSON; write '${key}=["a","b"]', or ${key}=a ${key}=b`);
    }
  } else if (!types.has("array")) {
    throw new Error(`${key} is given ${texts.length} times, but is not a list`);
  }
  return texts.map((item, index) => {
    const members = nodes.flatMap(
      ({ list, one }) => list.get("prefixItems")?.[index] ?? one.get("items") ?? [],
    );
    return readValue(`each item of ${key}`, item, typesOf(reach(members)));
  });
}

/** The subschemas of each key. It has a time limit, as a peer's patterns are run on the keys. */
function declarations(schema: JsonObject, keys: string[]): Node[][] {
  vetDocument(schema);
  const graph = buildGraph(schema);
  vetReferences(graph);
  const top = reach([graph.root]);
  const found = withinTime(2 * SECOND, () => keys.map((key) => reach(declaring(top, key))));
  if (found === undefined) throw new Error("the schema has a pattern that takes too long");
  return found;
}

/**
 * Lays `key=value` texts over an input, each read as the type that the schema gives its key, and
 * as text where it gives none. A list takes JSON, or its key once for each item.
 */
export function applyFields(
  schema: JsonObject | undefined,
  input: JsonObject,
  fields: [string, string][],
): Result<JsonObject> {
  if (!isJsonObject(input)) return { ok: false, error: "the input must be a JSON object" };
  const groups = Map.groupBy(fields, ([key]) => key);
  try {
    const nodes = schema && groups.size > 0 ? declarations(schema, [...groups.keys()]) : [];
    const values = [...groups].map(([key, group], index) => {
      const texts = group.map(([, text]) => text);
      return [key, readField(key, texts, nodes[index] ?? [])] as const;
    });
    return { ok: true, value: { ...input, ...Object.fromEntries(values) } };
  } catch (error) {
    return { ok: false, error: messageOf(error) };
  }
}
