import { existsSync } from "node:fs";
import { posix } from "node:path";
import { coversName } from "@skapi/guard/covers";
import { isWithin } from "@skapi/host/paths";
import { firstFew } from "@skapi/protocol/first-few";
import { shellWord } from "@skapi/protocol/shell";
import { withinPlugin, withoutFolder } from "../needs/placeholders.ts";
import { isPluginsFile, nameInSkill } from "../plugin.ts";
import type { Skill } from "../skill.ts";
import { SKILL_FILE } from "./find.ts";
import { isPackaged } from "./folder.ts";
import type { AgentKeys } from "./agent-keys.ts";
import { withoutFences } from "./front-matter.ts";

export const SCRIPT_NAME = /\.(?:py|sh|bash|zsh|ps1|bat|cmd|rb|pl|r|[cm]?[jt]s)$/i;

const REFERENCE = /^(?!skill\.md$|licen[cs]e).*\.(?:md|txt|csv)$/i;
const WORD = /[^\s`"'()<>[\]*,;|]+/g;
const LINK = /\]\(<?([^\s)>#?]{1,300})/g;
const MOST_CHECKED = 100;
const USUAL_FOLDER = /^(?:references?|assets|examples|templates|resources)\/.*\.\w+$/;

/** The tools of other agents that a model has here too, or that `needs` speaks of. */
const KNOWN_TOOLS =
  /^(?:Read|Glob|Grep|Write|Edit|AskUserQuestion|Skill|Agent|Task|Bash|WebFetch)$/;

function listed(warning: string, names: string[]): string[] {
  return names.length === 0 ? [] : [`${warning}: ${firstFew([...new Set(names)], 8)}.`];
}

function lackedTools({ tools }: AgentKeys): string[] {
  return tools.filter((name) => !KNOWN_TOOLS.test(name));
}

function ownName(skill: Skill, path: string): string {
  const inPlugin = skill.plugin && withinPlugin(path);
  return inPlugin ? nameInSkill(skill, inPlugin) : withoutFolder(path).replace(/^\.\//, "");
}

function placeholderWarnings(skill: Skill): string[] {
  const { placeholders } = skill.expects;
  const names = [...skill.files.keys()];
  const outside = (skill.plugin ? [] : placeholders.plugin)
    .slice(0, MOST_CHECKED)
    .filter((path) => !names.some((name) => coversName(ownName(skill, path), name)));
  return [
    ...listed("Serve its plugin's folder, or it has only its own, and not these", outside),
    ...listed(
      "These are not replaced, so its model must take them from the request",
      placeholders.arguments,
    ),
    ...(placeholders.commands.length > 0
      ? [
          "Its !`command` lines are not run beforehand. With a shell, its model is told to run them.",
        ]
      : []),
  ];
}

/** The paths in the body that seem to mean the skill's own files. */
function mentionedFiles(skill: Skill): string[] {
  const { body } = skill;
  const words = (body.match(WORD) ?? [])
    .filter((word) => word.length < 300 && word.includes("/"))
    .map((word) => word.replace(/[.:!?]+$/, ""))
    .map((word) => ({ word, name: ownName(skill, word) }))
    .filter(({ word, name }) =>
      SCRIPT_NAME.test(name)
        ? name.includes("scripts/") || (name !== word && !word.startsWith("./"))
        : USUAL_FOLDER.test(name),
    )
    .map(({ name }) => name);
  const links = Array.from(withoutFences(body).matchAll(LINK), ([, target = ""]) => target)
    .map((target) => ownName(skill, target).replaceAll("%20", " "))
    .filter((target) => !/^(?:[a-z][\w+.-]*:|[/~$])/i.test(target) && /\.\w+$/.test(target));
  return [...words, ...links].map((name) => posix.normalize(name));
}

/** In a plugin, a path may also start in the plugin's folder, or lead into a sibling's. */
function isFound(skill: Skill, name: string): boolean {
  const { files, plugin, folder = "" } = skill;
  if (files.has(name) || files.has(nameInSkill(skill, name))) return true;
  const path = posix.join(folder, name);
  return !!plugin && isPluginsFile(name) && isWithin(plugin.root, path) && existsSync(path);
}

/** What a skill that was written for a coding agent expects, and does not get when it is served. */
export function servingWarnings(skill: Skill, keys: AgentKeys): string[] {
  const own = [...skill.files.keys()].filter((name) => !isPackaged(name) && !isPluginsFile(name));
  const missing = mentionedFiles(skill).filter((name) => !isFound(skill, name));
  const texts = new Set(skill.privateTexts.map(({ source }) => source));
  const links = own.filter(
    (name) => skill.folder && !SKILL_FILE.test(name) && skill.files.get(name)?.startsWith("link:"),
  );
  const unreadable = own.filter(
    (name) => skill.folder && REFERENCE.test(name) && !texts.has(name) && !links.includes(name),
  );
  const noFolder = skill.folder === undefined ? " (a skill given as a file has no folder)" : "";
  const notes: [boolean, string][] = [
    [
      keys.isForPeopleOnly && !skill.hidden,
      "Its author set disable-model-invocation, so that no model starts it unasked. Served, it is " +
        `open to your peers' agents. To keep it to peers with a grant: skapi skill hide ${shellWord(skill.view.name)}`,
    ],
    [
      skill.body === "" && skill.runner.type === "prompt",
      "Its body is empty, so it has no prompt.",
    ],
  ];
  return [
    ...listed("It asks for tools that it will not have", lackedTools(keys)),
    ...listed(`It refers to files that are missing${noFolder}`, missing),
    ...listed("These links are not followed. Put copies in their place", links),
    ...listed("A model cannot read files that are binary or too large", unreadable),
    ...listed("These Python requirements are ignored", skill.expects.ignored),
    ...placeholderWarnings(skill),
    ...notes.filter(([applies]) => applies).map(([, note]) => note),
  ];
}
