import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { defineConfig, type Rolldown } from "tsdown";
import { buildConsole } from "./packages/console/build.ts";
import { PROGRAMS } from "./packages/host/src/shipped.ts";
import { addonLoaders, shipAddons } from "./scripts/addons.ts";
import { libraryFolder, licences } from "./scripts/licences.ts";
import { BUNDLED_LIBRARIES } from "./scripts/manifest.ts";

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

/** `onlyBundle` would have to list what these libraries import too, which changes without us. */
const declaredOnly: Rolldown.Plugin = {
  name: "declared-only",
  generateBundle() {
    const ours = [...this.getModuleIds()].filter(
      (id) => id.startsWith(packages) && !libraryFolder(id),
    );
    for (const id of ours) {
      const { importedIds = [], dynamicallyImportedIds = [] } = this.getModuleInfo(id) ?? {};
      for (const imported of [...importedIds, ...dynamicallyImportedIds]) {
        const name = libraryFolder(imported)?.split("/node_modules/").at(-1);
        if (name === undefined || [...BUNDLED_LIBRARIES, "zod"].includes(name)) continue;
        this.error(`${id} imports ${name}, which the root manifest's dependencies lack.`);
      }
    }
  },
};

export default defineConfig({
  entry: { cli: "packages/cli/src/main.ts", index: "packages/sdk/src/index.ts", ...PROGRAMS },
  platform: "node",
  target: "node24",
  fixedExtension: false,
  // V8 keeps each file's text, at two bytes a character if one is not Latin. Names and lines stay.
  minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
  outputOptions: { comments: { legal: true, jsdoc: false, annotation: false } },
  dts: { entry: "packages/sdk/src/index.ts", tsconfig: "packages/sdk/tsconfig.json" },
  banner: { dts: '/// <reference lib="esnext.disposable" />' },
  plugins: [workerFiles, addonLoaders, declaredOnly, licences],
  hooks: {
    "build:done"({ options: { outDir } }) {
      shipAddons(outDir);
      return buildConsole(join(outDir, "console"));
    },
  },
  // npm links no workspace when it builds from a git URL.
  alias: Object.fromEntries(
    readdirSync(packages).map((name) => [`@skapi/${name}`, join(packages, name, "src")]),
  ),
  // Zod is bundled although it is a dependency, which it stays for the library's types.
  deps: { alwaysBundle: ["zod", "zod/*"], onlyBundle: false, dts: { neverBundle: ["zod"] } },
});
