import type { Need, Permissions, Readiness } from "@skapi/protocol/control/permissions";
import type { SkillStatus } from "@skapi/protocol/control/skills";

export const EDIT_WORDS = { unapproved: "edit waits", broken: "edit broken" };

export function stateWords({ state, hidden, edit }: SkillStatus): string {
  return [state, ...(hidden ? ["hidden"] : []), ...(edit ? [EDIT_WORDS[edit.state]] : [])].join(
    ", ",
  );
}

/** Whether a skill will work, in a few words. */
export function verdictOf({ ready, needs, lacks, senseless, unjudged }: Readiness): string {
  if (senseless !== null) return "no use remotely";
  if (needs.length > 0) return `needs ${needs.map(({ what }) => what).join(", ")}`;
  if (!ready) return "not ready";
  if (unjudged) return "not judged";
  return lacks.length > 0 ? "partly ready" : "ready";
}

export const NOT_JUDGED =
  "It is not known whether it needs a shell, the web, a connector, another skill or the client's toolchain, or makes sense remotely.";

const NEED_WORDS: Partial<Record<Need["what"], string>> = {
  web: "the web",
  network: "a network for its programs",
  tools: "a connector",
  skills: "other skills",
  toolchain: "the client's toolchain",
  share: "files to be shared",
};

function needText({ what, why, values }: Need): string {
  const which = values.length > 0 ? ` (${values.join(", ")})` : "";
  return `${NEED_WORDS[what] ?? what}${which}: ${why}${why.endsWith('."') ? "" : "."}`;
}

/** The reasons for the verdict. */
export function readinessSentences({ needs, lacks, senseless }: Readiness): string[] {
  return [
    ...(senseless === null ? [] : [`It makes no sense for a remote caller: ${senseless}`]),
    ...needs.map((need) => `It needs ${needText(need)}`),
    ...lacks,
  ];
}

export function helpSentences({ helps }: Readiness): string[] {
  return helps.map((need) => `It can do without ${needText(need)}`);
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
