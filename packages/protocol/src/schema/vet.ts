import { isJsonObject, type JsonObject } from "../json.ts";
import { formatSize, KIB } from "../units.ts";
import type { Graph, Node } from "./graph.ts";

const MAX_SIZE = 256 * KIB;
const MAX_DEPTH = 64;
/** How many subschemas may apply to one value, once every `$ref` is written out. */
const MAX_EXPANSION = 16_384;
/** Up to this many checks on one value, a schema's cost is a small multiple of the data's size. */
const MAX_PLAIN_CHECKS = 64;

/** Throws unless this is a JSON object of bounded size, also if it is cyclic, as YAML can be. */
export function vetDocument(json: unknown): asserts json is JsonObject {
  if (!isJsonObject(json)) throw new Error("a schema must be an object");
  let size = 0;
  function visit(value: unknown, depth: number): void {
    size += typeof value === "string" ? value.length + 2 : 2;
    if (size > MAX_SIZE) throw new Error(`larger than ${formatSize(MAX_SIZE)}`);
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new Error(`${value} is not a JSON number`);
    }
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_DEPTH) throw new Error(`nested more than ${MAX_DEPTH} levels deep`);
    if (!Array.isArray(value)) for (const key of Object.keys(value)) size += key.length + 2;
    for (const child of Object.values(value)) visit(child, depth + 1);
  }
  visit(json, 1);
}

/** The subschemas that apply to the same value as this one. */
export function inPlace(node: Node): Node[] {
  return [
    node.ref,
    ...["not", "if", "then", "else"].map((keyword) => node.one.get(keyword)),
    ...["allOf", "anyOf", "oneOf"].flatMap((keyword) => node.list.get(keyword) ?? []),
    ...(node.named.get("dependentSchemas")?.values() ?? []),
  ].filter((member) => member !== undefined);
}

/** Throws if references loop or multiply without ever moving into the data, as recursion does. */
export function vetReferences({ nodes }: Graph): void {
  const sizes = new Map<Node, number | "open">();
  function expansion(node: Node, depth: number): number {
    const known = sizes.get(node);
    if (known === "open") throw new Error("a $ref leads back to itself");
    if (known !== undefined) return known;
    if (depth > MAX_DEPTH) throw new Error(`more than ${MAX_DEPTH} $refs in a row`);
    sizes.set(node, "open");
    const size = inPlace(node).reduce((sum, member) => sum + expansion(member, depth + 1), 1);
    if (size > MAX_EXPANSION) throw new Error(`$refs multiply past ${MAX_EXPANSION} subschemas`);
    sizes.set(node, size);
    return size;
  }
  for (const node of nodes) expansion(node, 0);
}

/** True when no data can make the schema slow, so that it needs no time limit. */
export function isPlain({ nodes }: Graph): boolean {
  return nodes.every((node) => {
    const { pattern, uniqueItems, dependentRequired, required, enum: values } = node.assertions;
    const listed = [required, values, node.assertions.const].flat();
    return (
      (pattern ?? uniqueItems ?? dependentRequired) === undefined &&
      node.patterns.length === 0 &&
      !node.one.has("contains") &&
      inPlace(node).length === 0 &&
      listed.every((value) => typeof value !== "object") &&
      listed.length + (node.named.get("properties")?.size ?? 0) <= MAX_PLAIN_CHECKS
    );
  });
}
