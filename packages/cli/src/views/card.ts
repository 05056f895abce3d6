import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import { type Field, fieldsOf } from "@skapi/protocol/schema/declared";
import { shellWord } from "@skapi/protocol/shell";
import type { SkillView } from "@skapi/protocol/view";
import type { SkillFacts } from "@skapi/protocol/wire/facts";
import { indent, type Line, oneLine, styled } from "../terminal.ts";

const SHORT_TYPES = new Map([
  ["string", "str"],
  ["integer", "int"],
  ["number", "float"],
  ["boolean", "bool"],
  ["object", "dict"],
  ["null", "null"],
]);

const SAMPLES = new Map([
  ["string", "TEXT"],
  ["integer", "1"],
  ["number", "1.5"],
  ["boolean", "true"],
  ["array", "[]"],
  ["object", "{}"],
]);

/** A schema in the words of the shorthand. It leaves out constraints, which `--json` has. */
function typeOf(schema: Json | undefined): string {
  if (!isJsonObject(schema)) return "any";
  const { type, items, enum: choices } = schema;
  if (Array.isArray(choices)) return choices.map((choice) => JSON.stringify(choice)).join("|");
  const branches = schema["anyOf"] ?? schema["oneOf"];
  if (Array.isArray(branches)) return branches.map(typeOf).join("|");
  if (Array.isArray(type)) return type.map((one) => typeOf({ type: one })).join("|");
  if (type === "array") return `list[${typeOf(items)}]`;
  const fields = fieldsOf(schema);
  if (fields.length > 0) return `{${fields.map(fieldText).join(", ")}}`;
  return (typeof type === "string" && SHORT_TYPES.get(type)) || "any";
}

function fieldText({ name, schema, required }: Field): string {
  return `${name}: ${typeOf(schema)}${required ? "" : "?"}`;
}

function schemaLines(label: string, schema: JsonObject): string[] {
  const fields = fieldsOf(schema).map((field) => {
    const { description } = field.schema;
    return fieldText(field) + (typeof description === "string" ? ` (${description})` : "");
  });
  return (fields.length > 0 ? fields : [typeOf(schema)]).map(
    (text, index) => `  ${(index === 0 ? label : "").padEnd(9)}${oneLine(text)}`,
  );
}

/** The arguments of a call with every required field, to paste and fill in. */
export function sampleArguments(view: SkillView): string[] {
  return fieldsOf(view.inputSchema)
    .filter((field) => field.required)
    .map(({ name, schema: { type } }) => {
      const sample = (typeof type === "string" && SAMPLES.get(type)) || "VALUE";
      return `${oneLine(shellWord(name))}=${shellWord(sample)}`;
    });
}

export function sampleCall(peer: string, view: SkillView, facts: SkillFacts[] = []): string {
  const words = [shellWord(oneLine(view.name)), ...sampleArguments(view)];
  // A peer's name for a skill or a field must not become an option when the line is pasted.
  const guard = words.some((word) => /^'?-/.test(word)) ? ["--"] : [];
  const takesFiles = facts.some(({ skill, workspace }) => skill === view.name && workspace);
  const files = takesFiles ? ["--dir ."] : [];
  const rest = guard.length > 0 ? [...files, ...guard, ...words] : [...words, ...files];
  return ["skapi call", shellWord(peer), ...rest].join(" ");
}

export function viewLines(view: SkillView): Line[] {
  return [
    styled("bold", oneLine(`${view.name} (version ${view.version})`)),
    indent(view.description),
    ...(view.whenToUse === "" ? [] : [`  When:    ${oneLine(view.whenToUse)}`]),
    ...schemaLines("Input:", view.inputSchema),
    ...schemaLines("Output:", view.outputSchema),
  ];
}
