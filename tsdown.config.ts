import { readdirSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "tsdown";
import { PROGRAMS } from "./packages/host/src/shipped.ts";

const packages = join(import.meta.dirname, "packages");

export default defineConfig({
  entry: { cli: "packages/cli/src/main.ts", ...PROGRAMS },
  platform: "node",
  target: "node24",
  fixedExtension: false,
  dts: false,
  // npm links no workspace when it builds from a git URL.
  alias: Object.fromEntries(
    readdirSync(packages).map((name) => [`@skapi/${name}`, join(packages, name, "src")]),
  ),
  // Anything else in the bundle would be a dependency that the root manifest lacks.
  deps: { onlyBundle: ["@xmtp/node-sdk", "@xmtp/content-type-primitives"] },
  copy: [{ from: "node_modules/@xmtp/node-sdk/LICENSE", rename: "xmtp-node-sdk.LICENSE" }],
});
