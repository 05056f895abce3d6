import { globSync } from "node:fs";
import { dirname, join, relative } from "node:path/posix";
import { defineConfig, type OxlintOverride } from "oxlint";

/** What each package's source may import. Tests, and all of `e2e`, may import anything. */
const MAY_IMPORT: Record<string, string[]> = {
  protocol: [],
  host: ["protocol"],
  bridge: ["protocol", "host"],
  relay: ["protocol", "host"],
  documents: ["protocol", "host"],
  guard: ["protocol", "host", "documents"],
  workspace: ["protocol", "host"],
  jail: ["protocol", "host"],
  "at-caller": ["protocol", "host", "workspace", "jail"],
  skill: ["protocol", "host", "documents", "guard", "jail"],
  agent: ["protocol", "host"],
  review: ["protocol", "host", "guard", "agent"],
  tools: [
    "protocol",
    "host",
    "documents",
    "guard",
    "workspace",
    "jail",
    "skill",
    "agent",
    "review",
  ],
  runner: ["protocol", "host", "guard", "skill", "agent", "tools"],
  audit: ["protocol", "host", "guard", "workspace", "skill", "agent", "tools", "runner"],
  core: [
    "protocol",
    "host",
    "documents",
    "guard",
    "workspace",
    "jail",
    "at-caller",
    "skill",
    "agent",
    "review",
    "tools",
    "runner",
  ],
  client: ["protocol", "host"],
  workflow: ["protocol", "host", "client"],
  sdk: ["protocol", "host", "client", "workflow", "skill", "core"],
  mcp: ["protocol", "client"],
  a2a: ["protocol", "host", "workspace", "client", "mcp"],
  console: ["protocol", "client"],
  showcase: ["protocol", "host", "client", "workflow"],
  cli: [
    "protocol",
    "host",
    "jail",
    "at-caller",
    "client",
    "workflow",
    "guard",
    "workspace",
    "skill",
    "agent",
    "review",
    "tools",
    "runner",
    "audit",
    "core",
    "mcp",
    "a2a",
    "showcase",
  ],
  testkit: [],
};

/**
 * Folders that stand side by side. Each may import those left of a `<` before it, and a folder that
 * is not listed may import none beside it.
 */
const FOLDER_ORDER: Record<string, string> = {
  "agent/src": "provider < loop",
  "cli/src": "doctor install views < commands",
  "console/src": "ui < activity money usage < engagements skills < access < waiting",
  "core/src": "shared < owner caller console < control < watch",
  "core/src/caller": "exchanges files sessions < cards spending < jobs",
  "core/src/owner": "catalog files records < access costs requests < sessions < jobs < call",
  "core/src/shared": "store < link records < files peers",
  "documents/src": "formats < apart",
  "host/src": "home < loopback < processes",
  "protocol/src": "wire < control",
  "runner/src": "model < handler < sandbox",
  "showcase/src": "bench < demo",
  "skill/src": "needs < loader",
  "tools/src": "files journal < connectors programs web",
};

interface Pattern {
  group: string[];
  message: string;
}

const NODE_IO = ["fs", "fs/*", "net", "http", "https", "child_process", "worker_threads"];

/** What peers exchange must not change because a local route does. */
const NO_LOCAL_CONTRACTS: Pattern = {
  group: ["**/control/**", "**/control-api.ts", "**/bridge-api.ts", "**/route.ts"],
  message: "The peer wire does not import the local HTTP contracts.",
};

function importRule(name: string, allowed: string[], more: Pattern[] = []): OxlintOverride {
  const patterns = [
    {
      group: ["@skapi/**", ...allowed.map((other) => `!@skapi/${other}/**`)],
      message: `${name} may import: ${allowed.join(", ") || "no other package"}.`,
    },
    { group: ["../**/src/**"], message: "Import another package by its name." },
    ...more,
  ];
  if (name !== "bridge") {
    patterns.push({ group: ["@xmtp/**"], message: "Only the bridge speaks XMTP." });
  }
  if (name === "protocol") {
    patterns.push({ group: NODE_IO.map((id) => `node:${id}`), message: "protocol does no I/O." });
  }
  return {
    files: [`packages/${name}/**`],
    rules: { "no-restricted-imports": ["error", { patterns }] },
  };
}

const FOLDERS = globSync("*/src/**/*.{ts,tsx}", { cwd: join(import.meta.dirname, "packages") })
  .map((file) => dirname(file))
  .flatMap((folder) => [folder, dirname(folder)])
  .filter((folder, at, all) => folder.includes("/src/") && all.indexOf(folder) === at);

function rankOf(folder: string): number {
  const ranks = FOLDER_ORDER[dirname(folder)]?.split(" < ") ?? [];
  return ranks.findIndex((names) => names.split(" ").includes(relative(dirname(folder), folder)));
}

/** The folders that `folder`, or one that holds it, may not import. */
function closedTo(folder: string): string[] {
  if (!FOLDERS.includes(folder)) return [];
  const beside = FOLDERS.filter((other) => other !== folder && dirname(other) === dirname(folder));
  const closed = beside.filter((other) => rankOf(other) < 0 || rankOf(other) >= rankOf(folder));
  return [...closed, ...closedTo(dirname(folder))];
}

function folderRule(folder: string): OxlintOverride[] {
  const [name = ""] = folder.split("/");
  const allowed = MAY_IMPORT[name];
  const group = closedTo(folder).map((other) => `${relative(folder, other)}/**`);
  if (allowed === undefined || group.length === 0) return [];
  const oneWay = { group, message: "Imports between folders run one way: see FOLDER_ORDER." };
  return [{ ...importRule(name, allowed, [oneWay]), files: [`packages/${folder}/*`] }];
}

export default defineConfig({
  plugins: ["typescript", "import", "oxc", "unicorn"],
  categories: { correctness: "error" },
  // These import the built package, and a test checks their types against it. The shop has
  // its faults on purpose.
  ignorePatterns: ["docs/library", "docs/examples/shop"],
  options: { typeAware: true },
  rules: {
    eqeqeq: "error",
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "max-lines": ["error", { max: 400 }],
    // Patterns that strip control characters from a peer's text have to name them.
    "no-control-regex": "off",
    "no-warning-comments": "error",
    "typescript/no-explicit-any": "error",
    "typescript/no-floating-promises": "error",
    "typescript/no-misused-promises": "error",
    "typescript/switch-exhaustiveness-check": [
      "error",
      { considerDefaultExhaustiveForUnions: true },
    ],
    "unicorn/prefer-node-protocol": "error",
  },
  overrides: [
    ...Object.entries(MAY_IMPORT).map(([name, allowed]) => importRule(name, allowed)),
    ...FOLDERS.flatMap(folderRule),
    {
      ...importRule("protocol", [], [NO_LOCAL_CONTRACTS]),
      files: ["packages/protocol/src/*.ts", "packages/protocol/src/{wire,schema}/**"],
      excludeFiles: ["**/{control,bridge}-api.ts"],
    },
    {
      files: ["**/*.test.ts", "**/*-lab.ts", "packages/*/test/**"],
      rules: { "no-restricted-imports": "off" },
    },
    {
      files: ["**/*.test.ts", "packages/{e2e,testkit}/**"],
      rules: { "typescript/no-explicit-any": "off" },
    },
  ],
});
