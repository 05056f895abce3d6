import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import type { JsonObject } from "@skapi/protocol/json";
import type { Skill } from "@skapi/skill/skill";
import { RELEASE_COMMITS } from "../../src/release-commits.ts";

const SOURCE = "packages/skills/src/guard";

export type Guard = (skill: Skill, input: JsonObject, output: JsonObject) => Promise<unknown>;

/** The guard of release 1, from this repository's history. */
export async function release1Guard(): Promise<Guard> {
  const dir = mkdtempSync(join(tmpdir(), "skapi-release-1-"));
  try {
    const input = execFileSync(
      "git",
      ["archive", RELEASE_COMMITS[1], SOURCE, "packages/skills/package.json"],
      { cwd: shippedPath() },
    );
    execFileSync("tar", ["-x"], { cwd: dir, input });
    symlinkSync(shippedPath("packages/guard/node_modules"), join(dir, "node_modules"));
    const { scanReply } = await import(join(dir, SOURCE, "scan.ts"));
    const { judge } = await import(join(dir, SOURCE, "ledger.ts"));
    const config = { skills: new Map() };
    return async (skill, given, output) => {
      for (const found of await scanReply({ ran: [skill], input: given, output, config }))
        judge(found, undefined);
    };
  } finally {
    rmSync(dir, { recursive: true });
  }
}
