// npm reads the root manifest alone, and knows no `catalog:`. So that manifest repeats what the
// packages need at run time. Run this file to bring it up to date.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

type Versions = Record<string, string>;
interface Manifest {
  name: string;
  dependencies?: Versions;
  devDependencies?: Versions;
  overrides?: Versions;
}

const ROOT = join(import.meta.dirname, "..");
const SDK = "@xmtp/node-sdk";
const BINDINGS = "@xmtp/node-bindings";

function read(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

export function readManifest(folder: string): Manifest {
  return JSON.parse(read(join(folder, "package.json"))) as Manifest;
}

function sorted(versions: Versions): Versions {
  return Object.fromEntries(Object.entries(versions).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

/**
 * XMTP's SDK is bundled, and only its native bindings are installed: as a dependency it would
 * bring a second, older copy of them, of 214 MB, that a library cannot override.
 */
export function expectedManifest(): Manifest {
  const { catalog } = parse(read("pnpm-workspace.yaml")) as { catalog: Versions };
  const needed = globSync("packages/*", { cwd: ROOT })
    .filter((folder) => folder !== "packages/e2e")
    .flatMap((folder) => Object.entries(readManifest(folder).dependencies ?? {}))
    .filter(([name]) => !name.startsWith("@skapi/"))
    .map(([name, version]) => [name, version === "catalog:" ? catalog[name] : version]);
  const { [SDK]: sdk = "", ...external } = Object.fromEntries(needed) as Versions;
  const bindings =
    readManifest(`packages/bridge/node_modules/${SDK}`).dependencies?.[BINDINGS] ?? "";
  const root = readManifest(".");
  return {
    ...root,
    dependencies: sorted({ ...external, [BINDINGS]: bindings }),
    devDependencies: sorted({ ...root.devDependencies, [SDK]: sdk }),
    overrides: { [BINDINGS]: bindings },
  };
}

if (import.meta.main) {
  writeFileSync(join(ROOT, "package.json"), `${JSON.stringify(expectedManifest(), null, 2)}\n`);
  console.log("Wrote package.json. Now run: pnpm install");
}
