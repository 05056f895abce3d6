// Builds the first release from this repository's history, so that tests can run its real code.
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { shippedPath } from "@skapi/host/shipped";
import { inject } from "vitest";
import { RELEASE_1_COMMIT } from "./release-1-commit.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** The package that this run has built. */
    installed: string;
  }
}

const run = promisify(execFile);

async function build(target: string): Promise<void> {
  const dir = mkdtempSync(`${target}-`);
  const archive = join(dir, "source.tar");
  await run("git", ["archive", "--output", archive, RELEASE_1_COMMIT], {
    cwd: shippedPath(),
  }).catch((cause: unknown) => {
    const advice = `In a shallow clone, run: git fetch origin ${RELEASE_1_COMMIT}`;
    throw new Error(`This test needs release 1, which this checkout lacks. ${advice}`, { cause });
  });
  await run("tar", ["-xf", archive], { cwd: dir });
  symlinkSync(shippedPath("node_modules"), join(dir, "node_modules"));
  await run(shippedPath("node_modules/.bin/tsdown"), ["--log-level", "error", "--no-dts"], {
    cwd: dir,
  });
  // With its source beside it, the launcher would run that.
  rmSync(join(dir, "packages"), { recursive: true });
  // Another test file may have built it meanwhile.
  if (!existsSync(target)) renameSync(dir, target);
}

/**
 * The `skapi` command of release 1, for an agent's `launcher`. It is built once in a run, against
 * the libraries that are installed now.
 */
export async function release1(): Promise<string> {
  const target = join(inject("installed"), "../../release-1");
  if (!existsSync(target)) await build(target);
  return join(target, "bin/skapi.cjs");
}
