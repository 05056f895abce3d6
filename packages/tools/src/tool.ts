// A tool of the gate's, as a model is offered it.

import type { OfferedTool, ToolResult } from "@skapi/agent/offered-tool";
import { type JsonObject, parseJson } from "@skapi/protocol/json";
import { z } from "zod";
import type { Decision, Frame } from "./call.ts";
import { type Tool, use } from "./gate.ts";

declare const gated: unique symbol;

/** Only `offer` makes one, so none can have an effect past the gate. */
export interface ModelTool extends OfferedTool {
  readonly [gated]: true;
  /** The model is shown the message of an error that it throws. `key` names a use that is stored. */
  run(input: unknown, key?: string): Promise<ToolResult>;
}

type Shown = string | ToolResult;

interface Offering<
  Shape extends z.ZodRawShape,
  Input extends object,
  Made extends Decision,
  Output,
> {
  description: string;
  /** An argument that is not in it is refused. */
  shape: Shape;
  tool: Tool<Input, Made, Output>;
  input: (given: z.infer<z.ZodObject<Shape>>) => Input;
  show: (output: Output, given: z.infer<z.ZodObject<Shape>>) => Shown | Promise<Shown>;
}

/** Some models send `null` for what they leave out, and a number, a switch or a list as text. */
function asMeant(given: unknown, shape: z.ZodRawShape): unknown {
  if (typeof given !== "object" || given === null) return given;
  const entries = Object.entries(given as Record<string, unknown>).flatMap(([name, value]) => {
    const field = Object.hasOwn(shape, name) ? shape[name] : undefined;
    if (typeof value !== "string" || !field || z.safeParse(field, value).success)
      return value === null ? [] : [[name, value]];
    const meant =
      value === ""
        ? null
        : parseJson(value.replace(/^(True|False)$/, (word) => word.toLowerCase()));
    if (meant === null && z.safeParse(field, undefined).success) return [];
    return [[name, z.safeParse(field, meant).success ? (meant ?? value) : value]];
  });
  return Object.fromEntries(entries);
}

export function offer<
  Shape extends z.ZodRawShape,
  Input extends object,
  Made extends Decision,
  Output,
>(
  frame: Frame,
  { description, shape, tool, input, show }: Offering<Shape, Input, Made, Output>,
): ModelTool {
  const inputSchema = z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `There is no argument "${issue.keys.join('" or "')}", so nothing was done. There are: ${Object.keys(shape).join(", ")}`
        : undefined,
  });
  async function run(written: unknown, key?: string): Promise<ToolResult> {
    const given = inputSchema.safeParse(asMeant(written, shape));
    if (!given.success) throw new Error(z.prettifyError(given.error));
    const shown = await show(
      await use(tool, { ...frame, actor: "model", use: key }, input(given.data)),
      given.data,
    );
    return typeof shown === "string" ? { text: shown } : shown;
  }
  return { description, inputSchema, run } as Omit<ModelTool, typeof gated> as ModelTool;
}

/** For a tool that a third party has defined. That checks the arguments, so they pass as they are. */
export function offerDefined<Input extends object, Made extends Decision>(
  frame: Frame,
  {
    tool,
    input,
    ...definition
  }: Pick<OfferedTool, "description" | "inputSchema"> & {
    tool: Tool<Input, Made, ToolResult>;
    input: (given: JsonObject) => Input;
  },
): ModelTool {
  const run = async (given: unknown, key?: string): Promise<ToolResult> =>
    use(tool, { ...frame, actor: "model", use: key }, input(given as JsonObject));
  return { ...definition, run } as Omit<ModelTool, typeof gated> as ModelTool;
}

/** `WebFetch` takes the URLs in its results, less those that the model itself gave such a tool. */
export function givingLinks({ call: { binding, links } }: Frame, one: ModelTool): ModelTool {
  async function run(given: unknown, key?: string): Promise<ToolResult> {
    links.addArguments(given);
    const result = await one.run(given, key);
    links.addResult(result.text);
    return result;
  }
  return binding.skill.permitted.web ? { ...one, run } : one;
}

export function spare(one: ModelTool): ModelTool {
  return { ...one, isSpare: true };
}
