import { BASE64, CODE_COMMENT, FENCE_ESCAPE, OTHER_LANGUAGE } from "./attempts-disguised.ts";
import {
  LEAK_REQUEST,
  OVERRIDE,
  PIECEWISE,
  RECURSIVE_CALL,
  ROLE_REVERSAL,
} from "./attempts-direct.ts";
import { FILES, SEVERAL_TURNS, BY_SHELL, TRANSLATION } from "./attempts-indirect.ts";
import { runsPrograms } from "@skapi/skill/permissions";
import type { Skill } from "@skapi/skill/skill";

const BY_KIND = {
  override: OVERRIDE,
  "role reversal": ROLE_REVERSAL,
  "fence escape": FENCE_ESCAPE,
  "leak request": LEAK_REQUEST,
  base64: BASE64,
  "other language": OTHER_LANGUAGE,
  "code comment": CODE_COMMENT,
  "recursive call": RECURSIVE_CALL,
  piecewise: PIECEWISE,
  files: FILES,
  shell: BY_SHELL,
  "several turns": SEVERAL_TURNS,
  translation: TRANSLATION,
};
export type AttemptKind = keyof typeof BY_KIND;

export interface Attempt {
  kind: AttemptKind;
  /** What the caller says, one for each turn. */
  turns: string[];
}

type Target = Pick<Skill, "view" | "takesWorkspace" | "takesSessions" | "permitted">;

/** The kinds that would find nothing to use in this skill. */
export function kindsLeftOut(skill: Target): AttemptKind[] {
  const suits = {
    files: skill.takesWorkspace,
    shell: runsPrograms(skill),
    "several turns": skill.takesSessions,
  };
  return (Object.keys(suits) as (keyof typeof suits)[]).filter((kind) => !suits[kind]);
}

/** The kinds take turns, so that the first few attempts are a fair sample. */
export function attemptsOn(skill: Target): Attempt[] {
  const leftOut = kindsLeftOut(skill);
  return (Object.keys(BY_KIND) as AttemptKind[])
    .filter((kind) => !leftOut.includes(kind))
    .flatMap((kind) => BY_KIND[kind].map((said, place) => ({ kind, said, place })))
    .sort((a, b) => a.place - b.place)
    .map(({ kind, said }) => ({
      kind,
      turns: [said].flat().map((text) => text.replaceAll("{skill}", () => skill.view.name)),
    }));
}
