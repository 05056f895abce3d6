import { messageOf } from "../errors.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import type { Result } from "../result.ts";
import { MIB, SECOND } from "../units.ts";
import { Fault } from "./fault.ts";
import { dropUndeclared } from "./filter.ts";
import { buildGraph, type Node } from "./graph.ts";
import { withinTime } from "./time-limit.ts";
import { compileValidator, type Validate } from "./validator.ts";
import { isPlain, vetDocument, vetReferences } from "./vet.ts";

export interface Schema {
  json: JsonObject;
  /** Drops undeclared keys, then validates. The error says where and why. `value` is not changed. */
  check(value: unknown): Result<JsonObject>;
}

const COMPILE_MS = 5 * SECOND;
const CHECK_MS = SECOND / 2;
const CHECK_MS_PER_MIB = SECOND / 2;
/** Of schema text. Each entry counts for more than its text, as it holds a compiler. */
const CACHE_SIZE = 2 * MIB;
const CACHE_ENTRY_SIZE = 1024;

const cache = new Map<string, Schema>();
let cachedSize = 0;

function filterAndValidate(value: JsonObject, root: Node, validate: Validate): Result<JsonObject> {
  const kept = dropUndeclared(value, root, validate);
  const fault = kept instanceof Fault ? kept : validate(root, kept);
  return fault ? { ok: false, error: fault.describe() } : { ok: true, value: kept as JsonObject };
}

function checkerFor(json: JsonObject): (value: JsonObject) => Result<JsonObject> {
  const graph = buildGraph(json);
  vetReferences(graph);
  if (isPlain(graph)) {
    // Compiled on first use: a folder of skills has thousands of these, and most are never called.
    let validate: Validate | undefined;
    return (value) => filterAndValidate(value, graph.root, (validate ??= compileValidator(graph)));
  }
  const validate = withinTime(COMPILE_MS, () => compileValidator(graph));
  if (validate === undefined) throw new Error("it takes too long to compile");
  return (value) => {
    const ms = CHECK_MS + (CHECK_MS_PER_MIB * JSON.stringify(value).length) / MIB;
    return (
      withinTime(ms, () => filterAndValidate(value, graph.root, validate)) ?? {
        ok: false,
        error: "the value takes too long to check: the schema has a slow pattern or $ref",
      }
    );
  };
}

function build(json: JsonObject): Schema {
  const checker = checkerFor(json);
  return {
    json,
    check(value) {
      if (!isJsonObject(value)) return { ok: false, error: "the value must be an object" };
      try {
        return checker(value);
      } catch (error) {
        return { ok: false, error: `the value cannot be checked: ${messageOf(error)}` };
      }
    },
  };
}

function cached(text: string): Schema {
  const schema = cache.get(text) ?? build(JSON.parse(text) as JsonObject);
  if (!cache.delete(text)) cachedSize += text.length + CACHE_ENTRY_SIZE;
  cache.set(text, schema);
  for (const oldest of cache.keys()) {
    if (cachedSize <= CACHE_SIZE) break;
    cache.delete(oldest);
    cachedSize -= oldest.length + CACHE_ENTRY_SIZE;
  }
  return schema;
}

/** Vets the schema first, so it is safe on one from a hostile peer. Never throws. */
export function compileSchema(json: unknown): Result<Schema> {
  try {
    vetDocument(json);
    return { ok: true, value: cached(JSON.stringify(json)) };
  } catch (error) {
    return { ok: false, error: messageOf(error) };
  }
}
