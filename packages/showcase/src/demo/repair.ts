// After the review: a skill fixes one of its findings in the orchestrator's own files.

import { cpSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Outcome } from "@skapi/protocol/control/calls";
import type { FileDiff, LeftOut } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Cast } from "./cast.ts";

export interface Repair {
  /** How many of the project's files were sent. */
  sent: number;
  leftOut: LeftOut[];
  turns: { said: string; heard: string }[];
  changes: FileDiff[];
  /** Whether the skill asked, and the files changed when its change was applied and not before. */
  ok: boolean;
}

export const SAMPLE_DIFF = "refunds.diff";
export const SAMPLE_PROJECT = "shop";

/** All that the project's files say. */
export function projectText(dir: string): string {
  const paths = globSync("**/*.*", { cwd: dir }).sort();
  return paths.map((path) => readFileSync(join(dir, path), "utf8")).join("\n");
}

/** From the sample, since the user's own diff comes with no files to fix. */
async function sampleFinding({ orchestrator, quality, examples }: Cast): Promise<string> {
  const input = { diff: readFileSync(join(examples, SAMPLE_DIFF), "utf8") };
  const call = { peer: quality.id, skill: "code-review", input };
  const { output } = await orchestrator.control("call", call);
  const findings = output["findings"] as { file: string; line: number; message: string }[];
  const found = findings.find(({ message }) => message.includes("swallowed"));
  if (found === undefined)
    throw new SkapiError("CHECK_FAILED", "code-review missed the sample's swallowed error.");
  return `${found.file}:${found.line} ${found.message}`;
}

/** Works on a copy of the sample project, which it makes at `dir`. */
export async function repair(cast: Cast, dir: string): Promise<Repair> {
  const { control } = cast.orchestrator;
  cpSync(join(cast.examples, SAMPLE_PROJECT), dir, { recursive: true });
  writeFileSync(join(dir, ".env"), "DATABASE_PASSWORD=sample\n");
  const before = projectText(dir);
  const { files, leftOut } = await control("workspace/preview", { dir });

  const turns: Repair["turns"] = [];
  async function say(request: string, session: true | "last"): Promise<Outcome> {
    const call = { peer: cast.quality.id, skill: "fix-finding", workspace: { dir }, session };
    const outcome = await control("call", { ...call, input: { request } });
    turns.push({ said: request, heard: outcome.output["result"] as string });
    return outcome;
  }
  const { question } = await say(await sampleFinding(cast), true);
  const { job } = await say("A", "last");

  const { changes } = await control("jobs/diff", { job });
  const waited = projectText(dir) === before;
  await control("jobs/apply", { job });
  const ok = question !== undefined && waited && projectText(dir) !== before;
  return { sent: files.length, leftOut, turns, changes, ok };
}
