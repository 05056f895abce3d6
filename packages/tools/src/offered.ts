import type { Scope } from "@skapi/protocol/authority";
import { z } from "zod";
import { atCallerTool, machineOf, RUN_AT_CALLER } from "./at-caller.ts";
import { SKILL_TOOL, skillTool } from "./bring-in.ts";
import { type Frame, workspaceOf } from "./call.ts";
import { declaredScope } from "./declared.ts";
import { connectorTools } from "./connectors/connectors.ts";
import { introduce } from "./files/introduction.ts";
import { readFileTool, referenceTool, workspaceTools, writeFileTool } from "./files/offered.ts";
import { CALL_SKILL } from "./nested.ts";
import { programTools } from "./programs/tools.ts";
import { givingLinks, type ModelTool, offer, spare } from "./tool.ts";
import { FETCH, FetchRequest } from "./web/fetch.ts";
import { hasWeb, WEB_FETCH, webFetchTool } from "./web/web-fetch.ts";

function fetchTool(frame: Frame, scope: string[]): ModelTool {
  return offer(frame, {
    description: `Send an HTTP request, only to URLs under: ${scope.join(", ")}`,
    shape: {
      url: z.string(),
      method: z.string().optional(),
      headers: z.record(z.string(), z.string()).optional(),
      body: z.string().optional(),
    },
    tool: FETCH,
    input: ({ url, headers = {}, ...init }) => ({
      ...FetchRequest.parse({ ...init, headers: Object.entries(headers) }),
      url: new URL(url),
      hop: 0,
    }),
    show: ({ status, body, encoding }) =>
      JSON.stringify({ status, body: encoding === "utf8" ? body : "(not text)" }),
  });
}

function describeSkill({ call }: Frame, name: string): string {
  const view = call.binding.served.get(name)?.view;
  return view ? `${name}: ${view.description} Input: ${JSON.stringify(view.inputSchema)}` : name;
}

function callTool(frame: Frame, scope: string[]): ModelTool {
  return offer(frame, {
    description: `Call one of these skills.\n${scope.map((name) => describeSkill(frame, name)).join("\n")}`,
    shape: { skill: z.string(), input: z.record(z.string(), z.unknown()) },
    tool: CALL_SKILL,
    input({ skill, input }) {
      if (!scope.includes(skill)) throw new Error(`There are only: ${scope.join(", ")}`);
      return { name: skill, given: input };
    },
    show: (output) => JSON.stringify(output),
  });
}

const DECLARED: [name: string, kind: keyof Scope, (frame: Frame, scope: string[]) => ModelTool][] =
  [
    ["readFile", "read", readFileTool],
    ["writeFile", "write", writeFileTool],
    ["fetch", "fetch", fetchTool],
    ["call", "skills", callTool],
  ];

/** The workspace's tools, and what the skill and all that led to it have declared, by name. */
export function offeredTools(frame: Frame): Map<string, ModelTool> {
  const tools = new Map([["readReference", spare(referenceTool(frame))]]);
  // With no files in it, the workspace is only a way to return some.
  const isSpare = workspaceOf(frame) && introduce(frame) === undefined;
  for (const [name, one] of workspaceOf(frame) ? Object.entries(workspaceTools(frame)) : [])
    tools.set(name, isSpare ? spare(one) : one);
  for (const [name, one] of programTools(frame)) tools.set(name, one);
  if (machineOf(frame)) tools.set(RUN_AT_CALLER, atCallerTool(frame));
  for (const [name, one] of connectorTools(frame)) tools.set(name, givingLinks(frame, one));
  if (hasWeb(frame)) tools.set(WEB_FETCH, webFetchTool(frame));
  for (const [name, kind, make] of DECLARED) {
    const scope = declaredScope(frame, kind);
    if (scope.length > 0) tools.set(name, make(frame, scope));
  }
  const bringIn = skillTool(frame, tools);
  if (bringIn) tools.set(SKILL_TOOL, bringIn);
  return tools;
}
