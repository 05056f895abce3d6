import { posix } from "node:path";
import type { Scope } from "@skapi/protocol/authority";
import { decodeText } from "@skapi/host/files";
import { z } from "zod";
import type { Frame } from "./call.ts";
import { workspaceOf } from "./files/disk.ts";
import { FetchRequest, fetchUrl } from "./web/fetch.ts";
import { isRelative, listedReferences, readBytes, writeFile } from "./files/files.ts";
import { callSkill } from "./nested.ts";
import { introduce } from "./files/introduction.ts";
import { readTools } from "./files/read-tools.ts";
import { writeTools } from "./files/write-tools.ts";
import { type ModelTool, spare, tool } from "./tool.ts";
import { programTools } from "./programs/tools.ts";

const MAX_LISTED_REFERENCES = 500;

/** A stray byte would mislead a handler, but a model reads past it. */
async function readText(frame: Frame, path: string): Promise<string> {
  const warn = (warning: string): void => frame.call.log(warning);
  return decodeText(await readBytes(frame, path), path, { warn });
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
      return readText(frame, `./${clean}`);
    },
  );
}

function describeSkill({ call }: Frame, name: string): string {
  const view = call.binding.served.get(name)?.view;
  return view ? `${name}: ${view.description} Input: ${JSON.stringify(view.inputSchema)}` : name;
}

/** With no files in it, the workspace is only a way to return some. */
function workspaceTools(frame: Frame): [string, ModelTool][] {
  const workspace = workspaceOf(frame);
  if (workspace === undefined) return [];
  const tools = Object.entries({ ...readTools(frame, workspace), ...writeTools(frame, workspace) });
  return introduce(frame) ? tools : tools.map(([name, one]) => [name, spare(one)]);
}

/** The workspace's tools, and what the skill and all that led to it have declared, by name. */
export function offeredTools(skills: Frame): Map<string, ModelTool> {
  const frame: Frame = { ...skills, actor: "model" };
  const tools = new Map([
    ["readReference", spare(referenceTool(frame))],
    ...workspaceTools(frame),
    ...programTools(frame),
  ]);
  const offer = (name: string, kind: keyof Scope, make: (scope: string[]) => ModelTool): void => {
    const [own = [], ...outer] = [frame.skill, ...frame.callers].map(({ authority }) => [
      ...authority[kind],
      ...authority.tolerate[kind],
    ]);
    if ([own, ...outer].every((scope) => scope.length > 0)) tools.set(name, make(own));
  };

  offer("readFile", "read", (scope) =>
    tool(`Read a text file, only under: ${scope.join(", ")}`, { path: z.string() }, ({ path }) =>
      readText(frame, path),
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
        return JSON.stringify({ status, body: encoding === "utf8" ? body : "(not text)" });
      },
    ),
  );
  offer("call", "skills", (scope) =>
    tool(
      `Call one of these skills.\n${scope.map((name) => describeSkill(frame, name)).join("\n")}`,
      { skill: z.string(), input: z.record(z.string(), z.unknown()) },
      async ({ skill, input }) => {
        if (!scope.includes(skill)) throw new Error(`There are only: ${scope.join(", ")}`);
        return JSON.stringify(await callSkill(frame, skill, input));
      },
    ),
  );
  return tools;
}
