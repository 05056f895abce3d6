import type { KeyLines } from "./front-matter.ts";

/** What the front matter says to the coding agents that the skill was written for. */
export interface AgentKeys {
  /** The names in `allowed-tools`. */
  tools: string[];
  /** The words of `arguments`. Undefined if it has neither that nor `argument-hint`. */
  arguments: string[] | undefined;
  /** `disable-model-invocation` */
  isForPeopleOnly: boolean;
}

/** Only words are taken from these keys, so broken YAML under them does no harm. */
function textOf(entries: KeyLines[], key: RegExp): string | undefined {
  const entry = entries.find((one) => key.test(one.key));
  return entry && [entry.head, ...entry.lines.slice(1)].join("\n");
}

/** Without their patterns, as in `Bash(git:*)`. Undefined if the key is missing or has no value. */
export function toolNamesAt(entries: KeyLines[], key: RegExp): string[] | undefined {
  const text = textOf(entries, key)?.replaceAll(/\([^()]*\)|#.*/g, "");
  return text?.trim() ? (text.match(/[A-Za-z*][\w:.*/-]*/g) ?? []) : undefined;
}

export function readAgentKeys(entries: KeyLines[]): AgentKeys {
  const named = textOf(entries, /^arguments$/i);
  const takesSome = (named ?? textOf(entries, /^argument[-_]?hint$/i)) !== undefined;
  const disabled = textOf(entries, /^disable[-_]?model[-_]?invocation$/i) ?? "";
  return {
    tools: toolNamesAt(entries, /^(allowed[-_]?)?tools$/i)?.filter((name) => name !== "*") ?? [],
    arguments: takesSome ? (named?.match(/\w+/g) ?? []) : undefined,
    isForPeopleOnly: /^\s*["']?(?:true|yes|on)\b/i.test(disabled),
  };
}
