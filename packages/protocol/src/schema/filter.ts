import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { Fault, NO_FORM } from "./fault.ts";
import type { Node } from "./graph.ts";
import type { Validate } from "./validator.ts";

type Container = JsonObject | Json[];

interface Walk {
  validate: Validate;
  top: JsonObject;
  /** Set while branches are tried, since each would otherwise walk the same subtrees again. */
  tried?: Map<Container, Map<string, Json | Fault>>;
}

/** All the subschemas that hold for one value, and the unions that are still to be decided. */
interface Applied {
  nodes: Node[];
  unions: { branches: Node[]; exclusive: boolean }[];
}

function apply(node: Node | undefined, value: Container, into: Applied, walk: Walk): Applied {
  if (node === undefined || into.nodes.includes(node)) return into;
  into.nodes.push(node);
  apply(node.ref, value, into, walk);
  for (const [keyword, branches] of node.list) {
    if (keyword === "allOf") for (const part of branches) apply(part, value, into, walk);
    else if (keyword !== "prefixItems")
      into.unions.push({ branches, exclusive: keyword === "oneOf" });
  }
  const condition = node.one.get("if");
  if (condition !== undefined) {
    const holds = walk.validate(condition, value) === undefined;
    if (holds) apply(condition, value, into, walk);
    apply(node.one.get(holds ? "then" : "else"), value, into, walk);
  }
  for (const [key, dependent] of node.named.get("dependentSchemas") ?? []) {
    if (Object.hasOwn(value, key)) apply(dependent, value, into, walk);
  }
  return into;
}

/** The subschemas that declare this key. */
export function declaring(nodes: readonly Node[], key: string): Node[] {
  const found: Node[] = [];
  for (const node of nodes) {
    const before = found.length;
    const property = node.named.get("properties")?.get(key);
    if (property) found.push(property);
    for (const [pattern, member] of node.patterns) if (pattern.test(key)) found.push(member);
    const rest = node.one.get("additionalProperties");
    if (found.length === before && rest?.never === false) found.push(rest);
  }
  if (found.length > 0) return found;
  return nodes.flatMap(({ one }) => one.get("unevaluatedProperties") ?? []).filter((n) => !n.never);
}

function limitsKeys({ named, one }: Node): boolean {
  return (
    named.has("properties") ||
    named.has("patternProperties") ||
    one.has("additionalProperties") ||
    one.has("unevaluatedProperties")
  );
}

function filterObject(value: JsonObject, nodes: Node[], walk: Walk): Json | Fault {
  if (value !== walk.top && !nodes.some(limitsKeys)) return value;
  const kept: [string, Json][] = [];
  let changed = false;
  for (const key of Object.keys(value)) {
    const given = value[key];
    const members = declaring(nodes, key);
    const child =
      given === undefined || members.length === 0 ? undefined : filter(given, members, walk);
    if (child instanceof Fault) return child.under(key);
    if (child !== undefined) kept.push([key, child]);
    changed ||= child === undefined || child !== given;
  }
  // fromEntries defines each key, where assigning to "__proto__" would set the prototype.
  return changed ? Object.fromEntries(kept) : value;
}

function filterArray(value: Json[], nodes: Node[], walk: Walk): Json | Fault {
  let copy: Json[] | undefined;
  for (const [index, given] of value.entries()) {
    if (typeof given !== "object" || given === null) continue;
    let members = nodes.flatMap(
      ({ list, one }) => list.get("prefixItems")?.[index] ?? one.get("items") ?? [],
    );
    if (members.length === 0)
      members = nodes.flatMap(({ one }) => one.get("unevaluatedItems") ?? []);
    const child = filter(given, members, walk);
    if (child instanceof Fault) return child.under(String(index));
    if (child !== given) (copy ??= [...value])[index] = child;
  }
  return copy ?? value;
}

/** Whatever either of two filtered copies of one value has kept. */
function unite(a: Json, b: Json): Json {
  if (a === b) return a;
  if (Array.isArray(a) && Array.isArray(b)) return a.map((item, at) => unite(item, b[at] ?? item));
  if (!isJsonObject(a) || !isJsonObject(b)) return a;
  const kept = new Map(Object.entries(a));
  for (const [key, child] of Object.entries(b)) kept.set(key, unite(kept.get(key) ?? child, child));
  return Object.fromEntries(kept);
}

function admitsKind({ never, assertions: { type }, ref }: Node, kind: string): boolean {
  const admits = type === undefined || (Array.isArray(type) ? type.includes(kind) : type === kind);
  return admits && !never && (ref === undefined || admitsKind(ref, kind));
}

/** Whether the branch wants another constant under one of the value's keys, as in a tagged union. */
function hasOtherTag({ named, ref }: Node, value: JsonObject): boolean {
  for (const [key, { assertions }] of named.get("properties") ?? []) {
    const tag = assertions.const;
    if (tag === undefined || typeof tag === "object") continue;
    if (Object.hasOwn(value, key) && value[key] !== tag) return true;
  }
  return ref !== undefined && hasOtherTag(ref, value);
}

/** The branches worth trying. If no tag fits, all are, so that the error can list the tags. */
function candidates(branches: Node[], value: Container): Node[] {
  if (Array.isArray(value)) return branches.filter((node) => admitsKind(node, "array"));
  const objects = branches.filter((node) => admitsKind(node, "object"));
  const tagged = objects.filter((node) => !hasOtherTag(node, value));
  return tagged.length > 0 ? tagged : objects;
}

/** A branch matches when the value, filtered as if that branch were the only one, is valid. */
function filterApplied(value: Container, applied: Applied, walk: Walk): Json | Fault {
  const [union, ...unions] = applied.unions;
  if (union === undefined) {
    return Array.isArray(value)
      ? filterArray(value, applied.nodes, walk)
      : filterObject(value, applied.nodes, walk);
  }
  const trial = { ...walk, tried: walk.tried ?? new Map() };
  const matches: { branch: Node; kept: Json }[] = [];
  const faults: Fault[] = [];
  for (const branch of candidates(union.branches, value)) {
    const chosen = apply(branch, value, { nodes: [...applied.nodes], unions: [...unions] }, trial);
    const kept = filterApplied(value, chosen, trial);
    const fault = kept instanceof Fault ? kept : walk.validate(branch, kept);
    if (fault) faults.push(fault);
    else if (kept === value) return value;
    else matches.push({ branch, kept: kept as Json });
  }
  const [first, ...others] = matches.map(({ kept }) => kept);
  if (first === undefined) return closest(faults);
  if (others.length === 0) return first;

  const united = others.reduce(unite, first);
  const fitting = matches.filter(({ branch }) => !walk.validate(branch, united)).length;
  if (union.exclusive ? fitting === 1 : fitting > 0) return united;
  // The branches forbid each other's keys, so the one that loses least wins.
  const size = (kept: Json): number => JSON.stringify(kept).length;
  return others.reduce((best, kept) => (size(kept) > size(best) ? kept : best), first);
}

function closest(faults: Fault[]): Fault {
  const [deepest, next] = faults.toSorted((a, b) => b.path.length - a.path.length);
  if (deepest === undefined) return new Fault([], NO_FORM);
  if (next === undefined || next.path.length < deepest.path.length) return deepest;
  const reasons = new Set(faults.map((fault) => fault.describe()));
  return new Fault([], `${NO_FORM}: ${[...reasons].join(", or ")}`);
}

function filter(value: Json, nodes: Node[], walk: Walk): Json | Fault {
  if (typeof value !== "object" || value === null || nodes.length === 0) return value;
  const applied: Applied = { nodes: [], unions: [] };
  for (const node of nodes) apply(node, value, applied, walk);
  if (walk.tried === undefined || applied.unions.length === 0) {
    return filterApplied(value, applied, walk);
  }
  const key = nodes.map(({ id }) => id).join();
  const results = walk.tried.get(value) ?? new Map<string, Json | Fault>();
  const result = results.get(key) ?? filterApplied(value, applied, walk);
  walk.tried.set(value, results.set(key, result));
  return result;
}

/** Drops undeclared keys at every depth. What it does not change is shared with `value`. */
export function dropUndeclared(value: JsonObject, root: Node, validate: Validate): Json | Fault {
  return filter(value, [root], { validate, top: value });
}
