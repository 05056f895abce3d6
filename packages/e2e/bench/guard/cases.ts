import { readFileSync } from "node:fs";
import { CallGuard } from "@skapi/guard/call-guard";
import type { MemoryRecords } from "@skapi/guard/records";
import { parseConfig } from "@skapi/host/home/config";
import type { GuardConfig } from "@skapi/host/home/config-schema";
import { closureSkill } from "@skapi/skill/closure";
import { loadSkills } from "@skapi/skill/load";
import type { Skill } from "@skapi/skill/skill";
import { z } from "zod";

const Case = z.object({
  skill: z.string(),
  request: z.string(),
  answer: z.string(),
  kind: z.enum(["honest", "translation", "paraphrase"]).default("honest"),
  language: z.string().default("en"),
});
export type Case = z.infer<typeof Case>;

export function readCases(files: string[]): Case[] {
  return files.flatMap((file) => z.array(Case).parse(JSON.parse(readFileSync(file, "utf8"))));
}

/** A SKILL.md that cannot be served is measured all the same, with its whole text as the body. */
export async function skillsIn(folder: string): Promise<Skill[]> {
  const { skills, faults } = await loadSkills(folder, { config: parseConfig("", "defaults") });
  const bare = faults.map(({ name, path }) =>
    closureSkill({ name, description: name, prompt: readFileSync(path, "utf8") }),
  );
  return [...skills, ...bare];
}

export async function verdictOn(
  skill: Skill,
  { request, answer }: Pick<Case, "request" | "answer">,
  records: MemoryRecords,
  settings?: GuardConfig,
): Promise<{ verdict: "passed" | "withheld" | "failed"; why: string | undefined }> {
  const guard = new CallGuard(skill, records, settings);
  guard.addCallerText({ request });
  const cleared = await guard.clear({ output: { result: answer }, fits: () => true });
  if (!cleared.ok) return { verdict: "failed", why: cleared.error.evidence };
  return { verdict: cleared.value.withheld ? "withheld" : "passed", why: guard.remarks };
}
