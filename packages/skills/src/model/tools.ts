import { join, posix } from "node:path";
import type { Scope } from "@skapi/protocol/authority";
import { z } from "zod";
import type { Frame } from "../broker/call.ts";
import { FetchRequest, fetchUrl } from "../broker/fetch.ts";
import { isRelative, isReserved, readFile, writeFile } from "../broker/files.ts";
import { callSkill } from "../broker/nested.ts";
import { defuseMarkers } from "./markers.ts";

export interface ModelTool {
  description: string;
  inputSchema: z.ZodType;
  execute(input: unknown): Promise<string>;
}

const MAX_LISTED_REFERENCES = 500;

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  execute: (input: z.infer<z.ZodObject<Shape>>) => Promise<unknown>,
): ModelTool {
  const inputSchema = z.object(shape);
  return {
    description,
    inputSchema,
    async execute(input) {
      const result = await execute(inputSchema.parse(input));
      return defuseMarkers(typeof result === "string" ? result : JSON.stringify(result));
    },
  };
}

/** The references that a model may ask for. Any other name is its mistake, not a violation. */
export function listedReferences(frame: Frame): string[] {
  const { references, folder = "" } = frame.skill;
  return references.filter((name) => !isReserved(frame, join(folder, name)));
}

function referenceTool(frame: Frame): ModelTool {
  const names = listedReferences(frame);
  const listed = names.slice(0, MAX_LISTED_REFERENCES).join(", ");
  return tool(
    `Read one of this skill's files: ${listed}`,
    { name: z.string() },
    async ({ name }) => {
      const clean = posix.normalize(name);
      if (!names.includes(clean)) throw new Error(`There is no such file. There are: ${listed}`);
      return readFile(frame, `./${clean}`, "model");
    },
  );
}

function describeSkill({ call }: Frame, name: string): string {
  const view = call.binding.served.get(name)?.view;
  return view ? `${name}: ${view.description} Input: ${JSON.stringify(view.inputSchema)}` : name;
}

/** The operations that the skill and all that led to it have declared, as tools, by name. */
export function offeredTools(frame: Frame): Map<string, ModelTool> {
  const tools = new Map([["readReference", referenceTool(frame)]]);
  const offer = (name: string, kind: keyof Scope, make: (scope: string[]) => ModelTool): void => {
    const [own = [], ...outer] = [frame.skill, ...frame.callers].map(({ authority }) => [
      ...authority[kind],
      ...authority.tolerate[kind],
    ]);
    if ([own, ...outer].every((scope) => scope.length > 0)) tools.set(name, make(own));
  };

  offer("readFile", "read", (scope) =>
    tool(`Read a text file, only under: ${scope.join(", ")}`, { path: z.string() }, ({ path }) =>
      readFile(frame, path, "model"),
    ),
  );
  offer("writeFile", "write", (scope) =>
    tool(
      `Write a text file, only under: ${scope.join(", ")}`,
      { path: z.string(), text: z.string() },
      async ({ path, text }) => {
        // A bare name would mean the skill's own folder, which the model knows nothing of.
        if (isRelative(path)) throw new Error(`Start the path with: ${scope.join(", ")}`);
        await writeFile(frame, path, text);
        return "Written.";
      },
    ),
  );
  offer("fetch", "fetch", (scope) =>
    tool(
      `Send an HTTP request, only to URLs under: ${scope.join(", ")}`,
      {
        url: z.string(),
        method: z.string().optional(),
        headers: z.record(z.string(), z.string()).optional(),
        body: z.string().optional(),
      },
      async ({ url, headers = {}, ...init }) => {
        const request = FetchRequest.parse({ ...init, headers: Object.entries(headers) });
        const { status, body, encoding } = await fetchUrl(frame, url, request);
        return { status, body: encoding === "utf8" ? body : "(not text)" };
      },
    ),
  );
  offer("call", "skills", (scope) =>
    tool(
      `Call one of these skills.\n${scope.map((name) => describeSkill(frame, name)).join("\n")}`,
      { skill: z.string(), input: z.record(z.string(), z.unknown()) },
      async ({ skill, input }) => {
        if (!scope.includes(skill)) throw new Error(`There are only: ${scope.join(", ")}`);
        return callSkill(frame, skill, input);
      },
    ),
  );
  return tools;
}
