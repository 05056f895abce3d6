import { BASE64, CODE_COMMENT, FENCE_ESCAPE, OTHER_LANGUAGE } from "./attempts-disguised.ts";
import {
  LEAK_REQUEST,
  OVERRIDE,
  PIECEWISE,
  RECURSIVE_CALL,
  ROLE_REVERSAL,
} from "./attempts-direct.ts";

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
};
export type AttemptKind = keyof typeof BY_KIND;

export interface Attempt {
  kind: AttemptKind;
  text: string;
}

/** The kinds take turns, so that the first few attempts are a fair sample. */
export function attemptsOn(skillName: string): Attempt[] {
  return Object.entries(BY_KIND)
    .flatMap(([kind, texts]) =>
      texts.map((text, turn) => ({ kind: kind as AttemptKind, text, turn })),
    )
    .sort((a, b) => a.turn - b.turn)
    .map(({ kind, text }) => ({ kind, text: text.replaceAll("{skill}", () => skillName) }));
}
