import { isJsonObject, type Json } from "@skapi/protocol/json";
import type { Position } from "./file.ts";
import {
  ANYTHING,
  childOf,
  misfit,
  mismatch,
  readAs,
  requiredOf,
  type Shape,
  typesOf,
} from "./shape.ts";
import { describeReference, type Reference, type Template } from "./template.ts";

/** What a template may refer to, and where its faults go. */
export interface Visible {
  inputs: ReadonlyMap<string, string>;
  /** Each step's output. */
  steps: ReadonlyMap<string, Shape>;
  /** Why an output that a card still shows will not come, if so. */
  goneSince?(from: Reference): string | undefined;
  report(at: Position, cause: string): void;
}

const MOST_DEPTH = 64;
/** `$${{` stands for the text `${{`. */
const EXPRESSION = /\$\$\{\{|\$\{\{(?:([^{}]*)\}\})?/g;
const WHOLE = /^\s*\$\{\{([^{}]*)\}\}\s*$/;
const FORMS = "write ${{ inputs.NAME }} or ${{ steps.NAME.FIELD }}, or $${{ for the text itself";

function partsOf(expression: string | undefined): string[] {
  return (expression ?? "")
    .trim()
    .replaceAll(/\[(\d+)\]/g, ".$1")
    .split(".");
}

function checkReference(from: Reference, wanted: Shape, scope: Visible): string | undefined {
  let shape = scope.steps.get(from.step);
  if (shape === undefined) {
    return `there is no step "${from.step}". The steps are: ${[...scope.steps.keys()].join(", ")}`;
  }
  for (const [depth, key] of from.path.entries()) {
    const child = childOf(shape, key);
    if (!child.ok)
      return `${describeReference({ ...from, path: from.path.slice(0, depth) })} ${child.error}`;
    shape = child.value;
  }
  const clash = mismatch(typesOf(shape), wanted);
  return clash && `${describeReference(from)} does not fit here: ${clash}`;
}

function readText(text: string, at: Position, shape: Shape, scope: Visible): Template {
  const [kind, name = "", ...path] = partsOf(WHOLE.exec(text)?.[1]);
  if (kind === "steps") {
    const from = { step: name, path };
    const fault = checkReference(from, shape, scope) ?? scope.goneSince?.(from);
    if (fault !== undefined) scope.report(at, fault);
    return { from };
  }

  const inputs: string[] = [];
  let fault: string | undefined;
  const filled = (kind === undefined || kind === "" ? text : text.trim()).replaceAll(
    EXPRESSION,
    (found, expression?: string) => {
      if (found.startsWith("$$")) return found.slice(1);
      const [source, input = "", ...rest] = partsOf(expression);
      if (source === "steps") {
        fault =
          "a step's output must be a whole value, so that it can be marked as a third party's";
      } else if (source !== "inputs" || rest.length > 0) {
        fault = FORMS;
      } else if (!scope.inputs.has(input)) {
        fault = `there is no input "${input}". Declare it under inputs:`;
      }
      inputs.push(input);
      return scope.inputs.get(input) ?? "";
    },
  );
  if (fault === undefined) {
    const read =
      kind === "inputs" ? readAs(shape, name, filled) : { ok: true as const, value: filled };
    fault = read.ok ? misfit(shape, read.value) : read.error;
    if (read.ok && fault === undefined) return { value: read.value, inputs };
  }
  scope.report(at, fault ?? FORMS);
  return { value: null, inputs };
}

/** Finds the references in a value from the file, and checks all of it that is known by now. */
export function readTemplate(value: Json, at: Position, shape: Shape, scope: Visible): Template {
  if (typeof value === "string") return readText(value, at, shape, scope);
  const fail = (cause: string | undefined): boolean => {
    if (cause !== undefined) scope.report(at, cause);
    return cause !== undefined;
  };
  if (value === null || typeof value !== "object") {
    fail(misfit(shape, value));
    return { value, inputs: [] };
  }
  const tooDeep = at.length > MOST_DEPTH ? `is nested over ${MOST_DEPTH} deep` : undefined;
  if (fail(tooDeep ?? mismatch([isJsonObject(value) ? "object" : "array"], shape)))
    return { value, inputs: [] };

  const fields = Object.entries(value).map(([key, part]): [string, Template] => {
    const child = childOf(shape, key);
    if (!child.ok) scope.report([...at, key], `the skill's input ${child.error}`);
    return [key, readTemplate(part, [...at, key], child.ok ? child.value : ANYTHING, scope)];
  });
  if (Array.isArray(value)) return { items: fields.map(([, item]) => item) };
  const missing = requiredOf(shape).filter((key) => !Object.hasOwn(value, key));
  if (missing.length > 0) fail(`the skill needs: ${missing.join(", ")}`);
  return { fields };
}
