import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import type { Tier } from "@skapi/protocol/tier";
import type { ClosureDefinition } from "@skapi/skill/closure";
import type { Handler, SkillContext } from "@skapi/skill/context";
import { parse, publicSchema, type Schema, type StandardSchema } from "./standard-schema.ts";

/** What a handler is given, and what it returns. Only a Standard Schema has types to infer. */
type Given<In> = In extends StandardSchema<unknown, infer Value> ? Value : JsonObject;
type Returned<Out> = Out extends StandardSchema<infer Value> ? Value : object;
type Default<Value> = StandardSchema<Value, Value>;

interface Scope {
  read?: string[];
  write?: string[];
  fetch?: string[];
  skills?: string[];
}

export interface SkillDefinition<In extends Schema = Schema, Out extends Schema = Schema> {
  name: string;
  description: string;
  whenToUse?: string;
  version?: string;
  /** A Standard Schema such as zod's, a JSON Schema, or shorthand. Default: `{ request: "str" }`. */
  input?: In;
  /** Likewise. Default: `{ result: "str" }`. */
  output?: Out;
  /** Default: `KNOWN`. */
  minTier?: Tier;
  hidden?: boolean;
  /** Whether it takes a caller's files, under `$task`. Default: only if it has no handler. */
  workspace?: boolean;
  /** Whether it can be followed up in a session. Default: only if it has no handler. */
  sessions?: boolean;
  /** What `ctx` allows. The handler's own code has all the rights of the program. */
  authority?: Scope & { tolerate?: Scope };
  /** For the leak guard, as in a `skapi:` block. */
  private?: string[];
  quotable?: string[];
  /** The system prompt of `ctx.llm`, or with no handler of the skill's one conversation. */
  prompt?: string;
  handler?: (
    input: Given<NoInfer<In>>,
    ctx: SkillContext,
  ) => Returned<NoInfer<Out>> | Promise<Returned<NoInfer<Out>>>;
}

declare const defined: unique symbol;

/** What `defineSkill` makes and `embedAgent` serves. */
export interface Skill {
  readonly name: string;
  readonly [defined]: true;
}

const closures = new WeakMap<object, ClosureDefinition>();

function withParsing(handler: Handler, { input, output }: SkillDefinition): Handler {
  const parsing: Handler = async (given, ctx) =>
    parse("output", output, await handler((await parse("input", input, given)) as JsonObject, ctx));
  // The leak guard reads a handler's source, and it is the owner's that is private.
  return Object.assign(parsing, { toString: () => handler.toString() });
}

/** A skill whose code is a function of this program. Throws `BAD_SKILL`. */
export function defineSkill<
  In extends Schema = Default<{ request: string }>,
  Out extends Schema = Default<{ result: string }>,
>(definition: SkillDefinition<In, Out>): Skill {
  const untyped = definition as SkillDefinition;
  const { name, input, output, handler, prompt } = untyped;
  if (typeof name !== "string" || (handler === undefined && !prompt)) {
    throw new SkapiError("BAD_SKILL", "A skill needs a name, and a handler or a prompt.");
  }
  const skill = { name } as Skill;
  closures.set(skill, {
    ...untyped,
    input: publicSchema(name, "input", input),
    output: publicSchema(name, "output", output),
    handler: handler && withParsing(handler as Handler, untyped),
  });
  return skill;
}

export function closureOf(skill: Skill): ClosureDefinition {
  const closure = closures.get(skill);
  if (closure !== undefined) return closure;
  throw new SkapiError("BAD_SKILL", "Make each of `skills` with defineSkill({ … }).");
}
