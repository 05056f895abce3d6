// npm reads the root manifest alone, and knows no `catalog:`. So that manifest repeats what the
// packages need at run time. Run this file to bring it up to date.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

type Versions = Record<string, string>;
interface Manifest {
  name: string;
  files?: string[];
  dependencies?: Versions;
  devDependencies?: Versions;
  overrides?: Versions;
}

const ROOT = join(import.meta.dirname, "..");
const TEST_ONLY = ["packages/e2e", "packages/testkit"];
const SDK = "@xmtp/node-sdk";
const BINDINGS = "@xmtp/node-bindings";

/**
 * Needed only to build. As dependencies they would install their source maps, their types and every
 * platform's addon, and each start would find and load hundreds of files one by one.
 */
export const BUNDLED_LIBRARIES = [
  SDK,
  BINDINGS,
  "better-sqlite3",
  "ai",
  "@ai-sdk/anthropic",
  "@ai-sdk/cerebras",
  "@ai-sdk/google",
  "@ai-sdk/groq",
  "@ai-sdk/openai",
  "@ai-sdk/openai-compatible",
  "@openrouter/ai-sdk-provider",
  "@a2a-js/sdk",
  "@modelcontextprotocol/client",
  "@modelcontextprotocol/server",
  "@anthropic-ai/sandbox-runtime",
  "@embedpdf/pdfium",
  "undici",
  "csv-stringify",
  "entities",
  "iconv-lite",
  "preact",
  "@e965/xlsx",
  "@exodus/bytes",
  "@grpc/grpc-js",
  "@mdream/js",
  "@noble/curves",
  "@pydantic/genai-prices",
  "@secretlint/secretlint-rule-preset-recommend",
  "ajv",
  "canonicalize",
  "diff",
  "fastify",
  "ignore",
  "ipaddr.js",
  "js-tokens",
  "micro-eth-signer",
  "p-limit",
  "prom-client",
  "protobufjs",
  "saxes",
  "shell-quote",
  "smol-toml",
  "unhomoglyph",
  "yaml",
  "yauzl",
];

function read(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

export function readManifest(folder: string): Manifest {
  return JSON.parse(read(join(folder, "package.json"))) as Manifest;
}

function sorted(versions: [string, string][]): Versions {
  return Object.fromEntries(versions.toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

export function expectedManifest(): Manifest {
  const { catalog } = parse(read("pnpm-workspace.yaml")) as { catalog: Versions };
  const needed = globSync("packages/*", { cwd: ROOT })
    .filter((folder) => !TEST_ONLY.includes(folder))
    .flatMap((folder) => Object.entries(readManifest(folder).dependencies ?? {}))
    .filter(([name]) => !name.startsWith("@skapi/"))
    .map(([name, version]): [string, string] => [name, catalog[name] ?? version]);
  const bundled = needed.filter(([name]) => BUNDLED_LIBRARIES.includes(name));
  const external = needed.filter(([name]) => !BUNDLED_LIBRARIES.includes(name));
  const bindings =
    readManifest(`packages/bridge/node_modules/${SDK}`).dependencies?.[BINDINGS] ?? "";
  const root = readManifest(".");
  return {
    ...root,
    dependencies: sorted(external),
    devDependencies: sorted([
      ...Object.entries(root.devDependencies ?? {}),
      ...bundled,
      [BINDINGS, bindings],
    ]),
    overrides: { [BINDINGS]: bindings },
  };
}

if (import.meta.main) {
  writeFileSync(join(ROOT, "package.json"), `${JSON.stringify(expectedManifest(), null, 2)}\n`);
  console.log("Wrote package.json. Now run: pnpm install");
}
