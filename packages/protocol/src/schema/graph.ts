import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { modernise } from "./dialects.ts";
import { APPLICATORS, ASSERTIONS, toRegExp, UNSUPPORTED } from "./keywords.ts";
import { resolverFor } from "./references.ts";

const MAX_SUBSCHEMAS = 4096;

/**
 * One subschema, in one dialect and with its `$ref` resolved. The filter and the validator both
 * work from these, so that they cannot read a schema in two ways.
 */
export interface Node {
  id: number;
  /** The boolean schema `false`. */
  never: boolean;
  assertions: JsonObject;
  ref: Node | undefined;
  one: Map<string, Node>;
  list: Map<string, Node[]>;
  named: Map<string, Map<string, Node>>;
  patterns: [RegExp, Node][];
}

export interface Graph {
  root: Node;
  nodes: Node[];
}

function refuse(where: string, problem: string): never {
  throw new Error(where === "" ? problem : `${where.slice(1, 200)}: ${problem}`);
}

function regExpAt(where: string, pattern: string): RegExp {
  try {
    return toRegExp(pattern);
  } catch {
    return refuse(where, "not a JavaScript regular expression");
  }
}

/** Throws an error that says where the schema is wrong. */
export function buildGraph(document: JsonObject): Graph {
  const resolve = resolverFor(document);
  const nodes: Node[] = [];
  const known = new Map<Json, Node>();
  const unread: [Node, JsonObject, string][] = [];

  function nodeFor(schema: Json, where: string): Node {
    const seen = known.get(schema);
    if (seen !== undefined) return seen;
    if (typeof schema !== "boolean" && !isJsonObject(schema)) {
      refuse(where, "expected a schema, such as { type: string }");
    }
    if (nodes.length === MAX_SUBSCHEMAS) refuse("", `more than ${MAX_SUBSCHEMAS} subschemas`);
    const node: Node = {
      id: nodes.length,
      never: schema === false,
      assertions: {},
      ref: undefined,
      one: new Map(),
      list: new Map(),
      named: new Map(),
      patterns: [],
    };
    nodes.push(node);
    known.set(schema, node);
    if (isJsonObject(schema)) unread.push([node, schema, where]);
    return node;
  }

  function readApplicator(node: Node, keyword: string, value: Json, at: string): void {
    const holds = APPLICATORS.get(keyword);
    if (holds === "one") node.one.set(keyword, nodeFor(value, at));
    if (holds === "list") {
      const mayBeEmpty = keyword === "prefixItems";
      if (!Array.isArray(value) || (value.length === 0 && !mayBeEmpty)) {
        refuse(at, "expected a list of schemas");
      }
      const members = value.map((member, index) => nodeFor(member, `${at}/${index}`));
      node.list.set(keyword, members);
    }
    if (holds === "named") {
      if (!isJsonObject(value)) refuse(at, "expected names, each with a schema");
      // ajv skips this name, and so would pass any value under it.
      if (Object.hasOwn(value, "__proto__")) refuse(at, "__proto__ cannot be declared");
      const members = Object.entries(value).map(
        ([name, member]) => [name, nodeFor(member, `${at}/${name}`)] as const,
      );
      node.named.set(keyword, new Map(members));
    }
  }

  function read(node: Node, schema: JsonObject, where: string): void {
    for (const [keyword, value] of Object.entries(modernise(schema))) {
      const at = `${where}/${keyword}`;
      if (UNSUPPORTED.includes(keyword)) refuse(at, "not supported");
      const [holds, expected] = ASSERTIONS.get(keyword) ?? [];
      if (holds === undefined) readApplicator(node, keyword, value, at);
      else if (holds(value)) node.assertions[keyword] = value;
      else refuse(at, `expected ${expected}`);
    }
    if (typeof schema.pattern === "string") regExpAt(`${where}/pattern`, schema.pattern);
    for (const [pattern, member] of node.named.get("patternProperties") ?? []) {
      node.patterns.push([regExpAt(`${where}/patternProperties`, pattern), member]);
    }
    if (schema.$ref === undefined) return;
    const reference = typeof schema.$ref === "string" ? schema.$ref : undefined;
    const target = reference === undefined ? undefined : resolve(schema, reference);
    if (reference === undefined || target === undefined) {
      refuse(`${where}/$ref`, "points at nothing in this schema (other documents are not fetched)");
    }
    node.ref = nodeFor(target, `/${reference}`);
  }

  const root = nodeFor(document, "");
  for (const [node, schema, where] of unread) read(node, schema, where);
  return { root, nodes };
}
