import type { Permissions, Readiness } from "@skapi/protocol/control/permissions";
import type { SkillStatus } from "@skapi/protocol/control/skills";

export const EDIT_WORDS = { unapproved: "edit waits", broken: "edit broken" };

export function stateWords({ state, hidden, edit }: SkillStatus): string {
  return [state, ...(hidden ? ["hidden"] : []), ...(edit ? [EDIT_WORDS[edit.state]] : [])].join(
    ", ",
  );
}

/** Whether a skill will work, in a few words. */
export function verdictOf({ ready, needs, lacks }: Readiness): string {
  if (needs.length > 0) return `needs ${needs.map(({ what }) => what).join(", ")}`;
  if (!ready) return "not ready";
  return lacks.length > 0 ? "partly ready" : "ready";
}

/** The reasons for the verdict. */
export function readinessSentences({ needs, lacks }: Readiness): string[] {
  return [...needs.map(({ what, why }) => `It needs ${what}: ${why}.`), ...lacks];
}

/** What a skill is allowed, in the words of `skapi skill allow`. */
export function allowedWords({
  python,
  npm,
  share,
  skills,
  fetch,
  tools,
  ...switches
}: Permissions): string[] {
  return [
    ...Object.entries(switches).flatMap(([word, isOn]) => (isOn ? [word] : [])),
    ...python.map((one) => `--python ${one}`),
    ...npm.map((one) => `--npm ${one}`),
    ...share.map((path) => `--share ${path}`),
    ...skills.map((name) => `--skills ${name}`),
    ...fetch.map((url) => `--fetch ${url}`),
    ...tools.map((tool) => `--tools ${tool}`),
  ];
}
