// What the clients that skapi knows by name do to tools and results.

import { MAX_NAME_LENGTH } from "@skapi/protocol/schema/model-names";

export interface ClientTraits {
  /** Only a model reads its results, so none needs to be structured. */
  isAgent: boolean;
  /** Which tools its user has to allow, one by one. */
  asksFor: "all" | "writing" | "none";
  /** What is left of a tool's name behind its prefix, for a server called `skapi`. */
  nameLength: number;
  /** It shows a model `-` in a name as `_`. */
  foldsDashes: boolean;
  /** It cancels a request in the same words at its time limit as when its user does. */
  hidesTimeouts: boolean;
  /** The size of a result that reaches its model whole. */
  resultBytes: number;
}

const OTHER: ClientTraits = {
  isAgent: false,
  asksFor: "none",
  nameLength: MAX_NAME_LENGTH,
  foldsDashes: false,
  hidesTimeouts: false,
  resultBytes: 30_000,
};

const KNOWN: [RegExp, Partial<ClientTraits>][] = [
  [/^claude-code/, { isAgent: true, asksFor: "all" }],
  // It keeps 10,000 bytes for a model that it does not know.
  [
    /^codex/,
    {
      isAgent: true,
      asksFor: "writing",
      foldsDashes: true,
      hidesTimeouts: true,
      resultBytes: 9000,
    },
  ],
  [/^gemini-cli/, { isAgent: true, asksFor: "all", nameLength: 53 }],
  [/^opencode/, { isAgent: true, nameLength: 58 }],
  [/cursor/i, { nameLength: 54 }],
];

export function traitsOf(client = ""): ClientTraits {
  return { ...OTHER, ...KNOWN.find(([name]) => name.test(client))?.[1] };
}
