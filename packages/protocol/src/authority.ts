/** Paths (absolute, or under `$task`), URL prefixes and skill names. */
export interface Scope {
  read: string[];
  write: string[];
  fetch: string[];
  skills: string[];
}

/** What a skill declares, beyond its own folder and the owner's model. */
export interface Authority extends Scope {
  tolerate: Scope;
}

/** One line of a call's trace. */
export interface Effect {
  operation: "read" | "write" | "fetch" | "llm" | "call" | "tool" | "run";
  /** The resolved argument: a real path, a normalised URL, a model's, skill's or tool's name, or a command. */
  target: string;
  /** The skill that asked, and how deeply it is nested: 0 for the one that the peer called. */
  skill: string;
  depth: number;
  verdict: "allow" | "widen" | "halt";
  reason?: string | undefined;
}
