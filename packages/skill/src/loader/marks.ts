import { type MarkList, strayMarks } from "@skapi/guard/quotable";
import type { Skill } from "../skill.ts";
import { badSkill } from "./front-matter.ts";

/** Refuses a private mark that protects nothing, and gives a warning for each idle quotable one. */
export function checkMarks(skill: Skill): string[] {
  const describe = (list: MarkList): string[] =>
    strayMarks(skill, list).map(
      (mark) =>
        `skapi.${list}: "${mark.slice(0, 80)}" is neither one of its files nor a passage in them.`,
    );
  const [problem] = describe("private");
  if (problem !== undefined) throw badSkill(problem);
  return describe("quotable");
}
