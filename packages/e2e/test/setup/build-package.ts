// Lays out the package as npm would install it, with no registry: its dependencies are links.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { readManifest } from "../../../../scripts/manifest.ts";

export default function buildPackage(project) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "skapi-package-")));
  const installed = join(dir, "node_modules/skapi");
  const build = ["--log-level", "error", "--out-dir", join(installed, "dist")];
  execFileSync(shippedPath("node_modules/.bin/tsdown"), build, { cwd: shippedPath() });

  const { files, dependencies } = readManifest(".");
  for (const file of ["package.json", ...files.filter((name) => name !== "dist")]) {
    cpSync(shippedPath(file), join(installed, file), { recursive: true });
  }
  for (const name of Object.keys(dependencies)) {
    const link = join(dir, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(shippedPath("node_modules", name), link);
  }
  project.provide("installed", installed);
  return () => rmSync(dir, { recursive: true, force: true });
}
