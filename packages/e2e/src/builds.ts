// Builds this release, or an earlier one, as a user would have it installed.

import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { shippedPath } from "@skapi/host/shipped";
import { readManifest } from "../../../scripts/manifest.ts";
import { RELEASE_COMMITS, type ReleaseNumber } from "./release-commits.ts";

const run = promisify(execFile);

function bundle(cwd: string, ...args: string[]): Promise<unknown> {
  return run(shippedPath("node_modules/.bin/tsdown"), ["--log-level", "error", ...args], { cwd });
}

/** Lays the package out in `dir` as npm would, with no registry: its dependencies are links. */
export async function buildPackage(dir: string): Promise<string> {
  const installed = join(dir, "node_modules/skapi");
  await bundle(shippedPath(), "--out-dir", join(installed, "dist"));
  const { files = [], dependencies = {} } = readManifest(".");
  for (const file of ["package.json", ...files.filter((name) => name !== "dist")])
    cpSync(shippedPath(file), join(installed, file), { recursive: true });
  for (const name of Object.keys(dependencies)) {
    const link = join(dir, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(shippedPath("node_modules", name), link);
  }
  return installed;
}

/** From this repository's history, against the libraries that are installed now. */
export async function buildRelease(number: ReleaseNumber, target: string): Promise<string> {
  if (existsSync(target)) return target;
  const commit = RELEASE_COMMITS[number];
  const dir = mkdtempSync(`${target}-`);
  const archive = join(dir, "source.tar");
  await run("git", ["archive", "--output", archive, commit], {
    cwd: shippedPath(),
  }).catch((cause: unknown) => {
    const advice = `In a shallow clone, run: git fetch origin ${commit}`;
    throw new Error(`This needs release ${number}, which this checkout lacks. ${advice}`, {
      cause,
    });
  });
  await run("tar", ["-xf", archive], { cwd: dir });
  symlinkSync(shippedPath("node_modules"), join(dir, "node_modules"));
  await bundle(dir, "--no-dts");
  // With its source beside it, the launcher would run that.
  rmSync(join(dir, "packages"), { recursive: true });
  // Another test file may have built it meanwhile.
  if (!existsSync(target)) renameSync(dir, target);
  return target;
}

/** The `skapi` command of a build, for an agent's `launcher`. */
export function launcherOf(build: string): string {
  return join(build, "bin/skapi.cjs");
}
