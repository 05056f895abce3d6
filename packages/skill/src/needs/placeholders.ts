import { splitMarkdown } from "./markdown.ts";

/** What other agents fill in before a model sees the body. Here the body stays as it is written. */
export interface Placeholders {
  /** The names for the skill's own folder, such as `${CLAUDE_SKILL_DIR}`. */
  folder: string[];
  /** The paths under `${CLAUDE_PLUGIN_ROOT}`, the folder of the plugin that holds the skill. */
  plugin: string[];
  /** `$ARGUMENTS`, `$0` and named arguments. */
  arguments: string[];
  /** The shell text of each !`command` and each block that opens with ```!. */
  commands: string[];
}

const OWN_FOLDER = /\$\{?(?:CLAUDE_)?SKILL_DIR\b\}?|\{baseDir\}/g;
/** Other agents have a name of their own for it, and so do skills that are written for several. */
const PLUGIN_FOLDER = /\$\{?[A-Z_]{0,60}PLUGIN_ROOT\b\}?/g;
const PLUGIN_PATH = new RegExp(`${PLUGIN_FOLDER.source}[\\w./-]{0,300}`, "g");
const PREFIX = new RegExp(
  `^(?:${OWN_FOLDER.source}|${PLUGIN_FOLDER.source}(?:/skills/[^/]+)?|/skill)/`,
);
const COMMAND = /(?<=(?:^|\s)!`)[^`\n]{1,2000}(?=`)/g;
const POSITION = /\$\d(?![\w%]|[.,]\d)/g;
const AMOUNT = /\$\d(?:\d|[.,]\d|[kKM]\b)/;
const PRICE =
  /\b(?:costs?|prices?|priced|pays?|fees?|charges?|saves?)\b[^.\n$]{0,20}\$\d|\$\d(?: ?[-–] ?\$?\d|\+| ?\/ ?(?:mo|yr|year|day|user|seat)| (?:per|each|an?|[mb]illion|USD)\b)/gi;

/** A path to one of the skill's files, less whatever names the skill's folder. */
export function withoutFolder(path: string): string {
  return path.replace(PREFIX, "");
}

/** What follows `${CLAUDE_PLUGIN_ROOT}` in a path that starts so. */
export function withinPlugin(path: string): string | undefined {
  return new RegExp(`^${PLUGIN_FOLDER.source}(?=/|$)`).test(path)
    ? path.replace(/^[^/]*/, ".")
    : undefined;
}

function allOf(pattern: RegExp, text: string): string[] {
  return [...new Set(text.match(pattern))];
}

/** `declared` are the words of its `arguments` and `argument-hint`, if it has either. */
export function placeholdersIn(body: string, declared: string[] | undefined): Placeholders {
  const { prose, blocks } = splitMarkdown(body);
  const whole = allOf(/\$ARGUMENTS\b(?:\[\d+\])?/g, body);
  // In code `$1` is the shell's, and in prose it is as often a price.
  const words = prose.replaceAll(/`[^`\n]{4,2000}`/g, "").replaceAll(PRICE, " ");
  const numbered = allOf(POSITION, words);
  // Arguments are counted from 0 or 1, with none left out.
  const follows = (at: number): boolean =>
    at <= 1 || (numbered.includes(`$${at - 1}`) && follows(at - 1));
  const positions = numbered.filter((word) => follows(Number(word[1])));
  const takesSome = declared !== undefined || whole.length > 0;
  const arePositions = takesSome || (positions.includes("$0") && !AMOUNT.test(prose));
  const names = new Set(declared);
  return {
    folder: allOf(OWN_FOLDER, body),
    plugin: allOf(PLUGIN_PATH, body).map((path) => path.replace(/\.+$/, "")),
    arguments: [
      ...whole,
      ...(arePositions ? positions : []),
      ...allOf(/\$[a-z]\w*/g, body).filter((word) => names.has(word.slice(1))),
    ],
    commands: [
      ...allOf(COMMAND, prose),
      ...blocks.filter(({ language }) => language === "!").map(({ code }) => code),
    ],
  };
}

/** Fixed sentences that tell a model what the placeholders in its instructions stand for. */
export function placeholderNotes(
  found: Placeholders,
  tools: ReadonlyMap<string, unknown>,
  { folder, plugin }: { folder: string; plugin: string | undefined },
): string[] {
  // Without these the call reads to the model as a plain one.
  if (!["Read", "RunScript", "Bash", "Skill"].some((name) => tools.has(name)) && !plugin) return [];
  const commands = "The commands that your instructions mark with ! have not been run.";
  const notes: [boolean, string][] = [
    [
      found.folder.length > 0,
      `In your instructions, ${found.folder.join(" or ")} means ${folder}.`,
    ],
    [
      found.plugin.length > 0,
      plugin
        ? `\${CLAUDE_PLUGIN_ROOT} means ${plugin}.`
        : `Of \${CLAUDE_PLUGIN_ROOT}, only this skill's own folder is here, as ${folder}.`,
    ],
    [
      found.arguments.length > 0,
      `Take what ${found.arguments.join(", ")} would stand for from the user's request.`,
    ],
    [
      found.commands.length > 0,
      tools.has("Bash") ? `${commands} Run them first, where their output is meant.` : commands,
    ],
  ];
  return notes.filter(([applies]) => applies).map(([, note]) => note);
}
