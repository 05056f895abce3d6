import { messageOf, SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Verdict<Value> =
  | { readonly value: Value; readonly issues?: undefined }
  | { readonly issues: readonly Issue[] };

type Side = "input" | "output";

/** What skapi needs of a Standard Schema: that it validates, and can give itself as JSON Schema. */
export interface StandardSchema<Input = unknown, Output = unknown> {
  readonly "~standard": {
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
    readonly jsonSchema: Record<Side, (options: { target: "draft-2020-12" }) => object>;
  };
}

export type Schema = StandardSchema | JsonObject;

function standardOf(schema: Schema | undefined): StandardSchema["~standard"] | undefined {
  return (schema as StandardSchema | undefined)?.["~standard"];
}

/** What peers are shown. Shorthand and JSON Schema stay as they are. */
export function publicSchema(
  skill: string,
  side: Side,
  schema: Schema | undefined,
): object | undefined {
  const standard = standardOf(schema);
  if (standard === undefined) return schema;
  try {
    if (standard.jsonSchema === undefined) {
      throw new Error("its library must support Standard JSON Schema, as zod does from 4.2");
    }
    const json = { type: "object", ...standard.jsonSchema[side]({ target: "draft-2020-12" }) };
    if (json.type === "object") return json;
    throw new Error("it must describe an object");
  } catch (cause) {
    const message = `${skill}: The ${side} schema cannot be published: ${messageOf(cause)}.`;
    throw new SkapiError("BAD_SKILL", message, { cause });
  }
}

/** Applies what JSON Schema cannot say: defaults, transforms and refinements. */
export async function parse(
  side: Side,
  schema: Schema | undefined,
  value: unknown,
): Promise<unknown> {
  const verdict = (await standardOf(schema)?.validate(value)) ?? { value };
  if (verdict.issues === undefined) return verdict.value;
  const { message, path = [] } = verdict.issues[0] ?? {};
  const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
  throw new Error(`${[side, ...keys].join(".")}: ${message}`);
}
