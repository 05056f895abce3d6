import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CallGuard } from "@skapi/guard/call-guard";
import { shippedPath } from "@skapi/host/shipped";
import type { Skill } from "@skapi/skill/skill";
import { RELEASE_COMMITS } from "../src/release-commits.ts";

export type NewGuard = (skill: Skill) => Pick<CallGuard, "addCallerText" | "clear">;

/** The guard of release 2, from this repository's history. */
export async function release2Guard(): Promise<NewGuard> {
  using dir = mkdtempDisposableSync(join(tmpdir(), "skapi-release-2-"));
  const input = execFileSync("git", ["archive", RELEASE_COMMITS[2], "packages/guard"], {
    cwd: shippedPath(),
  });
  execFileSync("tar", ["-x"], { cwd: dir.path, input });
  symlinkSync(shippedPath("packages/guard/node_modules"), join(dir.path, "node_modules"));
  symlinkSync(shippedPath("packages/host/node_modules"), join(dir.path, "packages/node_modules"));
  const source = join(dir.path, "packages/guard/src");
  const old = await import(join(source, "call-guard.ts"));
  const { memoryRecords } = await import(join(source, "records.ts"));
  return (skill) => new old.CallGuard(skill, memoryRecords());
}
