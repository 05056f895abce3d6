import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { defineConfig, type Rolldown } from "tsdown";
import { buildConsole } from "./packages/console/build.ts";
import { PROGRAMS } from "./packages/host/src/shipped.ts";
import { licences } from "./scripts/licences.ts";

const packages = join(import.meta.dirname, "packages");

/** Makes an entry of each file that the source names as `new URL("./x.ts", import.meta.url)`. */
const workerFiles: Rolldown.Plugin = {
  name: "worker-files",
  transform(code, importer) {
    return code.replaceAll(/new URL\("(\.[^"]+)\.ts", import\.meta\.url\)/g, (_, file: string) => {
      const id = join(dirname(importer), `${file}.ts`);
      const fileName = `${basename(dirname(id))}-${basename(file)}.js`;
      this.emitFile({ type: "chunk", id, fileName });
      return `new URL("./${fileName}", import.meta.url)`;
    });
  },
};

export default defineConfig({
  entry: { cli: "packages/cli/src/main.ts", index: "packages/sdk/src/index.ts", ...PROGRAMS },
  platform: "node",
  target: "node24",
  fixedExtension: false,
  dts: { entry: "packages/sdk/src/index.ts", tsconfig: "packages/sdk/tsconfig.json" },
  banner: { dts: '/// <reference lib="esnext.disposable" />' },
  plugins: [workerFiles, licences],
  hooks: { "build:done": ({ options }) => buildConsole(join(options.outDir, "console")) },
  // npm links no workspace when it builds from a git URL.
  alias: Object.fromEntries(
    readdirSync(packages).map((name) => [`@skapi/${name}`, join(packages, name, "src")]),
  ),
  // What the root manifest's `dependencies` lack is bundled. Zod is there for the library's types.
  deps: { alwaysBundle: ["zod"], onlyBundle: false, dts: { neverBundle: ["zod"] } },
});
