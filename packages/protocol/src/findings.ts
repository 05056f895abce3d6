// What a review gives. The shape is skapi's own, so any prompt skill can be asked for it.

import { z } from "zod";
import type { JsonObject } from "./json.ts";
import { compileSchema, type Schema } from "./schema/compile.ts";
import type { SkillView } from "./view.ts";

/** The least first. */
export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export type Severity = (typeof SEVERITIES)[number];

export const Finding = z.object({
  path: z.string().nullish(),
  line: z.int().nullish(),
  severity: z.enum(SEVERITIES),
  title: z.string(),
  detail: z.string(),
});
export type Finding = z.infer<typeof Finding>;

const FINDING: JsonObject = {
  type: "object",
  required: ["severity", "title", "detail"],
  properties: {
    path: {
      type: ["string", "null"],
      description: "The file, relative to the workspace. Null if it is about no one file.",
    },
    line: {
      type: ["integer", "null"],
      description: "In that file as it is now, counted from 1. Null if it is about no one line.",
    },
    severity: {
      enum: [...SEVERITIES],
      description:
        "critical or high if it must be mended before a merge, medium if it should be, and low for a suggestion.",
    },
    title: { type: "string", description: "One short line." },
    detail: { type: "string", description: "What is wrong, and how to mend it, in plain text." },
  },
};

/** They stand in for a prompt skill's own, in a call that asks for findings. */
export const FINDINGS_SCHEMAS: Pick<SkillView, "inputSchema" | "outputSchema"> = {
  inputSchema: {
    type: "object",
    required: ["request"],
    properties: { request: { type: "string" } },
  },
  outputSchema: {
    type: "object",
    required: ["findings"],
    properties: {
      findings: {
        type: "array",
        description:
          "One for each problem, in place of any other report. Empty if you found none. Leave out praise and summaries.",
        items: FINDING,
      },
    },
  },
};

function compiled(json: JsonObject): Schema {
  const schema = compileSchema(json);
  if (!schema.ok) throw new Error(schema.error);
  return schema.value;
}

let made: { input: Schema; output: Schema } | undefined;

export function findingsChecks(): { input: Schema; output: Schema } {
  const { inputSchema, outputSchema } = FINDINGS_SCHEMAS;
  return (made ??= { input: compiled(inputSchema), output: compiled(outputSchema) });
}
