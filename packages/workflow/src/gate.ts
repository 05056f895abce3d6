// A run's verdict. What cannot be judged fails.

import type { Control } from "@skapi/protocol/control-api";
import { type Discovery, hasNewSchema } from "@skapi/protocol/control/calls";
import type { Json } from "@skapi/protocol/json";
import { shellWord } from "@skapi/protocol/shell";
import { childOf, type Shape, shapeOf } from "./shape.ts";
import { describeReference, type Reference, valueAt } from "./template.ts";

/** A card shows the schema that was accepted, and an output follows the one that its owner has now. */
export async function changedOutput(
  control: Control,
  { peer, changes }: Discovery,
  skill: string,
): Promise<Shape | undefined> {
  if (!hasNewSchema(changes, skill)) return undefined;
  return shapeOf((await control("cards/output", { peer: peer.id, skill })).schema);
}

function shapesAlong(shape: Shape, path: readonly string[]): Shape[] | undefined {
  const shapes = [shape];
  for (const key of path) {
    const child = childOf(shapes.at(-1)!, key);
    if (!child.ok) return undefined;
    shapes.push(child.value);
  }
  return shapes;
}

/** It names none of the new fields, whose words have not been accepted. */
export function goneFrom(shape: Shape, from: Reference, peer: string): string | undefined {
  if (shapesAlong(shape, from.path)) return undefined;
  return `${peer} has changed the skill, whose output no longer has ${describeReference(from)}. See how with: skapi discover ${shellWord(peer)}`;
}

/** Only then does a value that is absent say anything. An open schema hides a field's new name. */
export function isDeclared(shape: Shape, path: readonly string[]): boolean {
  const shapes = shapesAlong(shape, path);
  return path.every((key, at) => {
    const node = shapes?.[at]?.node;
    return valueAt(node, ["properties", key]) !== undefined || node?.["type"] === "array";
  });
}

/** False, null, zero and empty values are not. */
function isSet(value: Json | undefined): boolean {
  return typeof value === "object" && value !== null
    ? Object.keys(value).length > 0
    : Boolean(value);
}

export function gateFault(
  failIf: Reference,
  value: Json | undefined,
  failIfAbsent: boolean | undefined,
): string | undefined {
  const what = `fail_if: ${describeReference(failIf)}`;
  if (value === undefined && failIfAbsent)
    return `${what} cannot be judged, since neither the output nor its schema has it`;
  return isSet(value) ? `${what} is set` : undefined;
}
