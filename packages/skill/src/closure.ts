import { CLOSURE_SOURCE, type PrivateText } from "@skapi/guard/guarded";
import { buildView } from "@skapi/protocol/view";
import type { Handler } from "./context.ts";
import { snapshotOf } from "./loader/folder.ts";
import { checkMarks } from "./loader/marks.ts";
import { checkPublicFields } from "./loader/public-fields.ts";
import { asDeclared, readSettings } from "./loader/settings.ts";
import type { Skill } from "./skill.ts";
import { NO_EXPECTATIONS } from "./needs/needs.ts";
import { NOTHING_PERMITTED } from "./permissions.ts";

export interface ClosureDefinition {
  name: string;
  description: string;
  whenToUse?: string | undefined;
  version?: string | undefined;
  /** Shorthand or JSON Schema, as in a `skapi:` block, with the same defaults. */
  input?: object | undefined;
  output?: object | undefined;
  minTier?: string | undefined;
  hidden?: boolean | undefined;
  workspace?: boolean | undefined;
  sessions?: boolean | undefined;
  /** What `ctx` allows. The host program is the owner, so this needs no approval. */
  authority?: object | undefined;
  private?: string[] | undefined;
  quotable?: string[] | undefined;
  /** The system prompt of `ctx.llm`, or with no handler of the skill's one conversation. */
  prompt?: string | undefined;
  handler?: Handler | undefined;
  /** `mcp` when the handler only passes the call on to a tool. */
  kind?: "closure" | "mcp" | undefined;
}

/** A skill whose code is a function of the host program. Throws `BAD_SKILL`. */
export function closureSkill(definition: ClosureDefinition): Skill {
  const { name, description, whenToUse = "", version = "0", ...rest } = definition;
  const { prompt = "", handler, kind = "closure", minTier: min_tier, ...block } = rest;
  const fields = { name, description, whenToUse, version };
  checkPublicFields(fields);
  const settings = readSettings({ ...block, min_tier });
  const schemas = { inputSchema: settings.input.json, outputSchema: settings.output.json };
  const view = buildView({ ...fields, ...schemas, minTier: settings.bounds.minTier });
  const privateTexts: PrivateText[] = [{ source: "prompt", kind: "prose", text: prompt }];
  if (handler && kind === "closure") {
    privateTexts.push({ source: CLOSURE_SOURCE, kind: "code", text: handler.toString() });
  }
  const skill: Skill = {
    ...asDeclared(settings, handler !== undefined),
    ...snapshotOf([]),
    view,
    runner: handler ? { type: kind, handler } : { type: "prompt" },
    permitted: NOTHING_PERMITTED,
    scripts: new Map(),
    expects: NO_EXPECTATIONS,
    configured: {},
    place: undefined,
    path: undefined,
    folder: undefined,
    source: "",
    needsApproval: false,
    digest: view.hash,
    warnings: [],
    privateTexts,
    body: prompt,
    references: [],
  };
  return { ...skill, warnings: checkMarks(skill) };
}
