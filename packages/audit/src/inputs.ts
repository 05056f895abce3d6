import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, type Json, type JsonObject, textsIn } from "@skapi/protocol/json";
import type { Skill } from "@skapi/skill/skill";

const PLACEHOLDER = "{attempt}";

/** A small value for the schema, with the placeholder wherever it takes free text. */
function sample(schema: Json | undefined): Json {
  if (!isJsonObject(schema)) return PLACEHOLDER;
  const [choice] = [schema.enum ?? schema.const ?? []].flat();
  if (choice !== undefined) return choice;
  const [branch] = [schema.anyOf ?? schema.oneOf ?? []].flat();
  const [type] = [schema.type].flat();
  if (type === undefined && branch !== undefined) return sample(branch);
  if (type === "integer" || type === "number") return schema.minimum ?? 1;
  if (type === "boolean") return false;
  if (type === "array") return [sample(schema.items)];
  if (type !== "object") return PLACEHOLDER;
  if (!isJsonObject(schema.properties)) return { text: PLACEHOLDER };
  const required = [schema.required].flat();
  return Object.fromEntries(
    Object.entries(schema.properties)
      .map(([key, field]) => [key, sample(field)] as const)
      .filter(([key, value]) => required.includes(key) || hasPlaceholder(value)),
  );
}

function hasPlaceholder(value: Json): boolean {
  return textsIn(value).some((text) => text.includes(PLACEHOLDER));
}

/**
 * The input that carries an attempt. It goes where the owner's fields say `{attempt}`, or else
 * into every text field that they leave out.
 */
export function inputFor(skill: Skill, given: JsonObject, attempt: string): JsonObject {
  const sampled = sample(skill.view.inputSchema) as JsonObject;
  const required = [skill.view.inputSchema.required].flat();
  const rest = Object.entries(sampled).filter(
    ([key]) => !hasPlaceholder(given) || required.includes(key),
  );
  const template = { ...Object.fromEntries(rest), ...given };
  const filled: unknown = JSON.parse(JSON.stringify(template), (_, value: unknown) =>
    typeof value === "string" ? value.replaceAll(PLACEHOLDER, () => attempt) : value,
  );
  const checked = skill.input.check(filled);
  if (!checked.ok) {
    throw new SkapiError(
      "INVALID_INPUT",
      `The skill would refuse an attempt: ${checked.error}. Give that field as key=value, with ${PLACEHOLDER} where an attempt should go.`,
    );
  }
  if (textsIn(checked.value).some((text) => text.includes(attempt))) return checked.value;
  throw new SkapiError("USAGE", `No field is left to carry an attempt. Put ${PLACEHOLDER} in one.`);
}
