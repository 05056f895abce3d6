// Bundles the page. As a program it takes the folder to write: node build.ts <folder>
import { copyFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;
const { resolve } = createRequire(import.meta.url);

export async function buildConsole(outdir: string): Promise<void> {
  await build({
    absWorkingDir: here,
    entryPoints: ["src/main.tsx", "src/main.css", "src/index.html", "src/icon.svg"],
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    loader: { ".html": "copy", ".svg": "copy" },
    alias: {
      // npm links no workspace when it builds from a git URL.
      "@skapi/client": "../client/src",
      "@skapi/protocol": "../protocol/src",
      "csv-stringify/sync": "csv-stringify/browser/esm/sync",
    },
  });
  const preact = dirname(resolve("preact/package.json"));
  await copyFile(join(preact, "LICENSE"), join(outdir, "preact.LICENSE"));
}

if (import.meta.main) await buildConsole(process.argv[2] ?? join(here, "dist"));
