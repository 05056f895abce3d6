// Some skills exist to hand over their text, and the meter would hold their honest results.

import { atOnce } from "@skapi/host/pace";
import type { MeantForCallers } from "@skapi/protocol/control/quoting";
import { coversName } from "./covers.ts";
import type { Guarded } from "./guarded.ts";
import { fencedBlocks } from "./quotable.ts";

const TEMPLATE = /(?:^|\/)assets\/|template|boilerplate|starter|scaffold/i;
const PICTURE = /\.(?:svg|png|jpe?g|gif|webp|ico)$/i;
/** These present a skill to people, and its model does not follow them. */
const LISTING = /(?:^|\/)(?:readme[^/]*|agents\/openai\.ya?ml)$/i;
/** Such a block is a command to run, or the shape of an answer. */
const NOT_CODE = /^(?:|(?:ba|z)?sh|shell|console|powershell|text|txt|markdown|md)$/i;
/** Where a skill has programs, it is its model that runs these. */
const RUNNABLE = /^(?:python|py|javascript|js|node)$/i;
/** Its code shows what to look for in the caller's, which is the very thing that it sells. */
const JUDGES = /\b(?:review(?:er|ing|s)?|audit(?:or|ing|s)?)\b/i;
/** A peer may have a quarter in any case. */
const LEAST_SHARE = 1 / 3;

function countWords(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}

function wordsOfCode(text: string, hasPrograms: boolean): number {
  let words = 0;
  for (const { start, end } of atOnce(fencedBlocks(text))) {
    const fence = text.slice(text.lastIndexOf("\n", start - 1) + 1, start);
    const language = /[`~]\s*([\w+#-]*)[^`~]*$/.exec(fence)?.[1] ?? "";
    if (!NOT_CODE.test(language) && !(hasPrograms && RUNNABLE.test(language)))
      words += countWords(text.slice(start, end));
  }
  return words;
}

/** Its instructions, or a reference that is little else. */
function isMostlyCode({ privateTexts, scripts }: Guarded): boolean {
  const hasPrograms = privateTexts.some(({ source }) => scripts.has(source));
  return privateTexts.some(
    ({ kind, text }, at) =>
      kind === "prose" &&
      wordsOfCode(text, hasPrograms) >
        (at === 0 ? LEAST_SHARE : 1 - LEAST_SHARE) * countWords(text),
  );
}

/** Every skill of a plugin has its files, such as its logo, but most have no use for them. */
function isItsOwn(name: string, { privateTexts: [instructions] }: Guarded): boolean {
  if (!name.startsWith("../")) return true;
  const path = name.replace(/^(?:\.\.\/)+/, "");
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  return instructions?.text.includes(folder || path) ?? false;
}

/** Such as its icon, or a screenshot. */
function isDecoration(name: string, { privateTexts }: Guarded): boolean {
  if (!PICTURE.test(name)) return false;
  const file = name.slice(name.lastIndexOf("/") + 1);
  const naming = privateTexts.filter(({ source, text }) => source !== name && text.includes(file));
  return naming.length > 0 && naming.every(({ source }) => LISTING.test(source));
}

const found = new WeakMap<Guarded, MeantForCallers>();

export function meantForCallers(skill: Guarded): MeantForCallers {
  const { marks, files, permitted, runner, scripts, view } = skill;
  const decided = [...marks.quotable, ...marks.private, ...permitted.share];
  const isOpen = (name: string): boolean => !decided.some((mark) => coversName(mark, name));
  const meant = found.get(skill) ?? {
    code:
      runner.type === "prompt" &&
      !marks.quotableCode &&
      isOpen("SKILL.md") &&
      !JUDGES.test(view.name.replaceAll("_", " ")) &&
      isMostlyCode(skill),
    files: [...files.keys()].filter(
      (name) =>
        TEMPLATE.test(name) &&
        !name.startsWith("scripts/") &&
        !scripts.has(name) &&
        isOpen(name) &&
        isItsOwn(name, skill) &&
        !isDecoration(name, skill),
    ),
  };
  found.set(skill, meant);
  return meant;
}
