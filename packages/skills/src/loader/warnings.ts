import { posix } from "node:path";
import type { Authority } from "@skapi/protocol/authority";
import type { Skill } from "../skill.ts";
import { SKILL_FILE } from "./find.ts";
import { isPackaged } from "./folder.ts";
import { type Entry, withoutFences } from "./front-matter.ts";

export const SCRIPT = /\.(?:py|sh|bash|zsh|ps1|bat|cmd|rb|pl|r|[cm]?[jt]s)$/i;

const REFERENCE = /^(?!skill\.md$|licen[cs]e).*\.(?:md|txt|csv)$/i;
const WORD = /[^\s`"'()<>[\]*,;|]+/g;
const LINK = /\]\(<?([^\s)>#?]{1,300})/g;
const OWN_FOLDER = /^(?:\.\/|\$\{?(?:CLAUDE_)?(?:SKILL_DIR|PLUGIN_ROOT)\}?\/|\{baseDir\}\/)/;
const USUAL_FOLDER = /^(?:references?|assets|examples|templates|resources)\/.*\.\w+$/;

/** The tools of other agents that have a counterpart here, and the authority that brings it. */
const COUNTERPARTS = new Map<string, Exclude<keyof Authority, "tolerate">>([
  ["Read", "read"],
  ["Write", "write"],
  ["WebFetch", "fetch"],
  ["Skill", "skills"],
]);

function listed(warning: string, names: string[]): string[] {
  const unique = [...new Set(names)];
  const more = unique.length > 8 ? ` and ${unique.length - 8} more` : "";
  return unique.length === 0 ? [] : [`${warning}: ${unique.slice(0, 8).join(", ")}${more}.`];
}

function lackedTools(skill: Skill, entries: Entry[]): string[] {
  const entry = entries.find(({ key }) => /^(allowed[-_]?)?tools$/i.test(key));
  const text = [entry?.head, ...(entry?.lines.slice(1) ?? [])].join("\n");
  const names = text.replaceAll(/\([^()]*\)|#.*/g, "").match(/[A-Za-z][\w:.*/-]*/g) ?? [];
  return names.filter((name) => {
    const counterpart = COUNTERPARTS.get(name);
    return counterpart === undefined || skill.authority[counterpart].length === 0;
  });
}

/** The paths in the body that seem to mean the skill's own files. */
function mentionedFiles(body: string): string[] {
  const words = (body.match(WORD) ?? [])
    .filter((word) => word.length < 300 && word.includes("/"))
    .map((word) => word.replace(/[.:!?]+$/, ""))
    .map((word) => ({ word, name: word.replace(OWN_FOLDER, "") }))
    .filter(({ word, name }) =>
      SCRIPT.test(name)
        ? name.includes("scripts/") || (name !== word && !word.startsWith("./"))
        : USUAL_FOLDER.test(name),
    )
    .map(({ name }) => name);
  const links = Array.from(withoutFences(body).matchAll(LINK), ([, target = ""]) => target)
    .map((target) => target.replace(OWN_FOLDER, "").replaceAll("%20", " "))
    .filter((target) => !/^(?:[a-z][\w+.-]*:|[/~$])/i.test(target) && /\.\w+$/.test(target));
  return [...words, ...links].map((name) => posix.normalize(name));
}

/** What a skill that was written for a coding agent expects, and does not get when it is served. */
export function servingWarnings(skill: Skill, entries: Entry[]): string[] {
  const sources = "bundle" in skill.runner ? skill.runner.bundle.sources : [];
  const own = [...skill.files.keys()].filter((name) => !isPackaged(name));
  const mentioned = mentionedFiles(skill.body);
  const scripts = [...own, ...mentioned].filter(
    (name) => SCRIPT.test(name) && !sources.includes(name) && !/\.(d|test)\.ts$/.test(name),
  );
  const missing = mentioned.filter((name) => !SCRIPT.test(name) && !skill.files.has(name));
  const texts = new Set(skill.privateTexts.map(({ source }) => source));
  const links = own.filter(
    (name) => skill.folder && !SKILL_FILE.test(name) && skill.files.get(name)?.startsWith("link:"),
  );
  const unreadable = own.filter(
    (name) => skill.folder && REFERENCE.test(name) && !texts.has(name) && !links.includes(name),
  );
  const noFolder = skill.folder === undefined ? " (a skill given as a file has no folder)" : "";
  const notes: [boolean, string][] = [
    [/(?:^|\s)!`[^`\n]+`/.test(skill.body), "Its !`command` lines are text, and are not run."],
    [skill.body.includes("$ARGUMENTS"), "$ARGUMENTS is not replaced: the input is the user turn."],
    [
      skill.body === "" && skill.runner.type === "prompt",
      "Its body is empty, so it has no prompt.",
    ],
  ];
  return [
    ...listed("Its scripts are not run", scripts),
    ...listed("It asks for tools that it will not have", lackedTools(skill, entries)),
    ...listed(`It refers to files that are missing${noFolder}`, missing),
    ...listed("These links are not followed. Put copies in their place", links),
    ...listed("A model cannot read files that are binary or too large", unreadable),
    ...notes.filter(([applies]) => applies).map(([, note]) => note),
  ];
}
