import { z } from "zod";

const Names = z.array(z.string());

/** Paths (absolute, or under `$task`), URL prefixes and skill names. */
const Scope = z.object({ read: Names, write: Names, fetch: Names, skills: Names });
export type Scope = z.infer<typeof Scope>;

/** What a skill declares, beyond its own folder and the owner's model. */
export const Authority = Scope.extend({ tolerate: Scope });
export type Authority = z.infer<typeof Authority>;

/** One line of a call's trace. */
export const Effect = z.object({
  operation: z.enum(["read", "write", "fetch", "llm", "call", "tool", "run", "mcp"]),
  /** The resolved argument: a real path, a normalised URL, a model's, skill's or tool's name, or a command. */
  target: z.string(),
  /** The skill that asked, and how deeply it is nested: 0 for the one that the peer called. */
  skill: z.string(),
  depth: z.int(),
  verdict: z.enum(["allow", "widen", "halt"]),
  reason: z.string().optional(),
});
export type Effect = z.infer<typeof Effect>;
