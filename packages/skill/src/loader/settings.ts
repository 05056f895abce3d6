import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { compileSchema, type Schema } from "@skapi/protocol/schema/compile";
import { expandSchema } from "@skapi/protocol/schema/shorthand";
import { parseTier } from "@skapi/protocol/tier";
import { z } from "zod";
import type { Bounds, Skill } from "../skill.ts";
import { badSkill } from "./front-matter.ts";

/** What a `skapi:` block says. */
export interface Settings {
  input: Schema;
  output: Schema;
  bounds: Bounds;
}

const DeclaredPath = z
  .string()
  .transform((path) => path.replace(/^~(?=\/|$)/, homedir))
  .refine(
    (path) => isAbsolute(path) || /^\$task(\/|$)/.test(path),
    "expected a path that starts with /, ~/ or $task (the skill's own folder needs no entry)",
  )
  .refine(
    (path) => !/[*\p{Cc}]|(^|[\\/])\.\.([\\/]|$)/u.test(path),
    "expected a path without * or .. (a folder covers all that is in it)",
  );

export const DeclaredUrl = z
  .url({ protocol: /^https?$/, error: "expected an http:// or https:// URL", abort: true })
  .transform((text) => new URL(text))
  .refine(
    (url) => url.href === url.origin + url.pathname && !url.href.includes("*"),
    "expected an origin and a path, without *, a user name, a query or a fragment",
  )
  .transform((url) => url.href);

function listOf(item: z.ZodType<string>): z.ZodDefault<z.ZodType<string[]>> {
  return z.array(item, { error: "expected a list, such as [a, b]" }).default([]);
}

const Scope = z.strictObject({
  read: listOf(DeclaredPath),
  write: listOf(DeclaredPath),
  fetch: listOf(DeclaredUrl),
  skills: listOf(z.string().min(1)),
});

const Switch = z.boolean({ error: "expected true or false" });

const Block = z.strictObject({
  input: z.unknown().default({ request: "str" }),
  output: z.unknown().default({ result: "str" }),
  min_tier: z
    .unknown()
    .transform((given, context) => {
      const tier = typeof given === "string" ? parseTier(given) : undefined;
      if (tier === undefined) context.addIssue("expected untrusted, known, internal or privileged");
      return tier ?? z.NEVER;
    })
    .default("KNOWN"),
  hidden: Switch.default(false),
  workspace: Switch.optional(),
  sessions: Switch.optional(),
  authority: Scope.extend({ tolerate: Scope.prefault({}) }).prefault({}),
  private: listOf(z.string().min(1)),
  quotable: listOf(z.string().min(1)),
});

const ALL_KEYS = Object.keys(Block.shape);
/** The keys that betray a misplaced block. Other tools have their own `workspace` and `sessions`. */
export const SETTING_KEYS = ALL_KEYS.filter((key) => key !== "workspace" && key !== "sessions");

function readSchema(declared: unknown, key: string): Schema {
  const expanded = expandSchema(declared);
  const schema = expanded.ok ? compileSchema(expanded.value) : expanded;
  if (!schema.ok) throw badSkill(`skapi.${key}: ${schema.error}`);
  return schema.value;
}

export function readSettings(block: unknown): Settings {
  const parsed = Block.safeParse(block);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const path = issue?.path ?? [];
    const keys = path.length === 0 ? ` (the keys are ${ALL_KEYS.join(", ")})` : "";
    throw badSkill(`${["skapi", ...path].join(".")}: ${issue?.message}${keys}.`);
  }
  const { data } = parsed;
  return {
    input: readSchema(data.input, "input"),
    output: readSchema(data.output, "output"),
    bounds: {
      minTier: data.min_tier,
      hidden: data.hidden,
      authority: data.authority,
      marks: { private: data.private, quotable: data.quotable },
      wants: { workspace: data.workspace, sessions: data.sessions },
    },
  };
}

/** The fields of a skill that its settings decide. */
export function asDeclared(
  { input, output, bounds }: Settings,
  hasHandler: boolean,
): Settings & Pick<Skill, "hidden" | "authority" | "marks"> & ReturnType<typeof suitsOf> {
  const { hidden, authority, marks, wants } = bounds;
  return { input, output, bounds, hidden, authority, marks, ...suitsOf(wants, hasHandler) };
}

/** A model can work in any folder and follow any conversation. A handler has to say that it can. */
export function suitsOf(
  { workspace, sessions }: Bounds["wants"],
  hasHandler: boolean,
): Pick<Skill, "suits" | "takesWorkspace" | "takesSessions"> {
  const suits = { workspace: workspace ?? !hasHandler, sessions: sessions ?? !hasHandler };
  return { suits, takesWorkspace: suits.workspace, takesSessions: suits.sessions };
}
