import { posix } from "node:path";
import type { PrivateText } from "@skapi/guard/guarded";
import { isRequirement } from "@skapi/jail/python-packages";
import { firstFew } from "@skapi/protocol/first-few";
import { commandsIn, isInstallation, programOf, programsStartedBy } from "./commands.ts";
import { type CodeBlock, codeIn, splitMarkdown } from "./markdown.ts";
import {
  inlineRequirements,
  installedGlobally,
  packageOf,
  listedRequirements,
  nodeImports,
  pythonImports,
} from "./packages.ts";
import type { Need } from "@skapi/protocol/control/permissions";
import { type Placeholders, placeholdersIn } from "./placeholders.ts";

/** What a skill seems to expect, judged from its text alone. It informs, and decides nothing. */
export interface Expectations {
  needs: Need[];
  placeholders: Placeholders;
  programs: string[];
  /** Each module that it imports, and the package that most likely has it. */
  pythonModules: ReadonlyMap<string, string>;
  nodePackages: string[];
  /** The Python packages that it declares, in `requirements.txt` or as PEP 723 has it. */
  requirements: string[];
  /** The declarations that cannot be honoured. */
  ignored: string[];
}

export interface Written {
  description: string;
  /** The names in `allowed-tools`. */
  tools: string[];
  /** The words of `arguments` and `argument-hint`, if it has either. */
  arguments: string[] | undefined;
  /** Its files, less installed packages. */
  files: string[];
  /** The body comes first. */
  texts: readonly PrivateText[];
  /** Those of its files that can be run. */
  scripts: string[];
  /** The bundled handler, if it has one. */
  handler: string | undefined;
}

const SHELL = /^(?:bash|sh|shell|zsh|console|terminal)$/;
const PYTHON = /^(?:python3?|py)$/;
const JAVASCRIPT = /^(?:javascript|js|node)$/;
const TEST_FILE = /(?:^|\/)(?:tests?\/|test_|conftest\.)|[._]test\.\w+$/;
const ORDER_TO_RUN =
  /\b(?:re-?)?run (?:[\w'-]+ ){0,3}?(?:test suite|tests|linter|command)\b|\brun:? `[a-z][^`\n]{1,60}`/i;
const BINARY = /\.(?:pdf|png|jpe?g|gif|docx|xlsx|pptx|mp[34])\b/.source;
const BINARY_PRODUCT = new RegExp(`\\b(?:creat|generat|mak|produc)\\w* .{0,80}?(${BINARY})`, "i");
const QUOTED_BINARY = new RegExp(`${BINARY}["']`);
const FOR_CALLERS = /^(?:[^/]+\/)*?(?:[\w-]*[_-])?(?:assets|templates?|fonts)(?=\/)/i;
const EXAMPLES = /^(?:[^/]+\/)*?(?:examples?|samples?)(?=\/)/i;
const FETCHING = /\bWebFetch\b|\b(?:fetch|curl|wget)\b.{0,80}https?:\/\//i;
const LOCAL_OR_MADE_UP = /^(?:localhost|[\d.]+|[^.]+|(?:.*\.)?example\.\w+)$/;

function unique(names: string[]): string[] {
  return [...new Set(names)];
}

function need(what: Need["what"], why: string | undefined, values: string[] = []): Need[] {
  return why === undefined ? [] : [{ what, why, values }];
}

/** A JavaScript file is as often an example to copy, so it counts only in a place for programs. */
function namedScripts({ scripts, texts }: Written, prose: string): string[] {
  const words = new Set(prose.match(/[\w-]+(?:\.\w+)*/g));
  const executables = new Set(
    texts.filter(({ text }) => text.startsWith("#!")).map((t) => t.source),
  );
  return scripts
    .filter((name) => words.has(posix.basename(name)) && !TEST_FILE.test(name))
    .filter(
      (name) =>
        !/\.[cm]?[jt]s$/.test(name) ||
        /(?:^|\/)(?:scripts?|bin|tools)\//.test(name) ||
        executables.has(name) ||
        prose.includes(`node ${name}`),
    );
}

function shellReason(written: Written, body: string, commands: string[]): string | undefined {
  const programs = unique(commands.map(programOf));
  if (programs.length > 0) return `its instructions run ${firstFew(programs)}`;
  const order = ORDER_TO_RUN.exec(body)?.[0];
  if (order !== undefined) return `its instructions say "${order}"`;
  const product = BINARY_PRODUCT.exec(written.description)?.[1];
  if (product !== undefined) return `it makes ${product} files, which takes a program`;
  return written.tools.includes("Bash") ? "its allowed-tools has Bash" : undefined;
}

function fetchNeed({ tools }: Written, body: string): Need[] {
  const lines = body.split("\n").filter((line) => FETCHING.test(line));
  if (lines.length === 0 && !tools.includes("WebFetch")) return [];
  const origins = (lines.join("\n").match(/https?:\/\/[\w.-]+/g) ?? [])
    .flatMap((text) => URL.parse(text.replace(/\.+$/, "")) ?? [])
    .filter(({ hostname }) => !LOCAL_OR_MADE_UP.test(hostname))
    .map(({ origin }) => origin);
  const isNamed = tools.includes("WebFetch") || body.includes("WebFetch");
  if (origins.length === 0)
    return need(
      "fetch",
      isNamed ? "it uses WebFetch, so name each site with --fetch URL" : undefined,
    );
  return need("fetch", `its instructions fetch from ${firstFew(unique(origins))}`, unique(origins));
}

function shareNeed({ files, texts, scripts }: Written, libraries: string[]): Need[] {
  const mentioned = (pattern: RegExp, names: string[]): string[] =>
    unique(names.flatMap((name) => pattern.exec(name)?.[0] ?? [])).filter((folder) => {
      const mention = new RegExp(`\\b${RegExp.escape(posix.basename(folder))}[/"'\`]`);
      return texts.some(({ kind, text }) => kind !== "data" && mention.test(text));
    });
  const [folders, examples] = [mentioned(FOR_CALLERS, files), mentioned(EXAMPLES, scripts)];
  const reasons = [
    ...(libraries.length > 0
      ? [`the code that its model writes imports ${firstFew(libraries)}`]
      : []),
    ...(folders.length > 0 ? [`${firstFew(folders)} seems meant for callers`] : []),
    ...(examples.length > 0 ? [`its model is to read the code in ${firstFew(examples)}`] : []),
  ];
  return need(
    "share",
    reasons.join(", and ") || undefined,
    unique([...libraries, ...folders, ...examples]),
  );
}

function declaredPackages(texts: Written["texts"]): Pick<Expectations, "requirements" | "ignored"> {
  const ignored: string[] = [];
  const requirements = texts.flatMap(({ source, text }) => {
    try {
      if (/^(?:scripts\/)?requirements\.txt$/.test(source)) return listedRequirements(text);
      return source.endsWith(".py") && !TEST_FILE.test(source) ? inlineRequirements(text) : [];
    } catch {
      ignored.push(`the metadata of ${source}`);
      return [];
    }
  });
  return {
    requirements: unique(requirements.filter(isRequirement)),
    ignored: [...ignored, ...requirements.filter((text) => !isRequirement(text))],
  };
}

/** Examples also import made-up modules. A real library is spoken of in the text as well. */
function librariesIn(imports: string[], prose: string): string[] {
  const words = new Set(prose.toLowerCase().match(/[\w@/-]+/g));
  return imports.filter((name) => words.has(name.toLowerCase()));
}

interface Instructions {
  /** The Python modules that its examples import. */
  imports: string[];
  /** The shell commands in it, but for those that run its scripts or install something. */
  commands: string[];
  /** Those of its own files and folders that its examples import. */
  libraries: string[];
}

function readInstructions(written: Written, blocks: CodeBlock[], marked: string[]): Instructions {
  const names = new Set(written.scripts.map((name) => posix.basename(name)));
  const runsOwnScript = (command: string): boolean =>
    command.split(/\s+/, 5).some((word) => names.has(posix.basename(word)));
  const imports = unique(codeIn(blocks, PYTHON).flatMap(pythonImports));
  return {
    imports,
    commands: [...marked, ...codeIn(blocks, SHELL)]
      .flatMap(commandsIn)
      .filter((command) => !runsOwnScript(command) && !isInstallation(command)),
    libraries: imports.flatMap((name) => {
      if (written.files.includes(`${name}.py`)) return [`${name}.py`];
      return written.scripts.some((file) => file.startsWith(`${name}/`)) ? [name] : [];
    }),
  };
}

export function expectationsOf(written: Written): Expectations {
  const { texts, handler } = written;
  // A handler decides what is run, whatever its prompt speaks of.
  const body = handler === undefined ? (texts[0]?.text ?? "") : "";
  const { prose, blocks } = splitMarkdown(body);
  const placeholders = placeholdersIn(body, written.arguments);
  const { commands, imports, libraries } = readInstructions(written, blocks, placeholders.commands);
  const allProse = texts.flatMap(({ kind, text }) => (kind === "prose" ? text : [])).join("\n");

  let scripts: string | undefined;
  let shell: string | undefined;
  if (handler === undefined) {
    const named = namedScripts(written, allProse).filter(
      (name) => !libraries.some((library) => `${name}/`.startsWith(`${library}/`)),
    );
    if (named.length > 0) scripts = `its instructions use ${firstFew(named)}`;
    shell = shellReason(written, body, commands);
    const savesFile = codeIn(blocks, PYTHON).some((code) => QUOTED_BINARY.test(code));
    if (savesFile || libraries.length > 0) shell ??= "its model is to write Python and run it";
  } else {
    if (/\brunScript\b|"RunScript"/.test(handler)) scripts = "its handler runs a script";
    if (handler.includes('"Bash"')) shell = "its handler lends Bash to the model";
  }

  const code = (ending: RegExp): string[] =>
    texts
      .filter(({ source }) => written.scripts.includes(source) && !TEST_FILE.test(source))
      .filter(({ source }) => (scripts ?? libraries[0]) !== undefined && ending.test(source))
      .map(({ text }) => text);
  const own = new Set(written.files.flatMap((name) => name.replace(/\.py$/, "").split("/")));
  const inShell = (names: string[]): string[] => (shell ? librariesIn(names, prose) : []);
  const modules = [
    ...code(/\.py$/).flatMap(pythonImports),
    ...inShell(imports),
    ...commands.flatMap((command) => /^python3? -m (\w+)/.exec(command)?.[1] ?? []),
  ].filter((name) => !own.has(name));
  return {
    needs: [
      ...need("scripts", scripts),
      ...need("shell", shell),
      ...(handler === undefined
        ? [...fetchNeed(written, body), ...shareNeed(written, libraries)]
        : []),
    ],
    placeholders,
    programs: unique([
      ...commands.map(programOf).filter((name) => /^[a-z][\w+-]+$/.test(name)),
      ...code(/./).flatMap(programsStartedBy),
      ...(code(/\.py$/).length > 0 ? ["python3"] : []),
    ]),
    pythonModules: new Map(modules.map((name) => [name, packageOf(name, allProse)])),
    nodePackages: unique([
      ...code(/\.[cm]?js$/).flatMap(nodeImports),
      ...inShell(codeIn(blocks, JAVASCRIPT).flatMap(nodeImports)),
      ...(shell ? installedGlobally(body) : []),
    ]),
    ...declaredPackages(texts),
  };
}

/** Of a skill that has no text to judge by. */
export const NO_EXPECTATIONS: Expectations = {
  needs: [],
  placeholders: { folder: [], plugin: [], arguments: [], commands: [] },
  programs: [],
  pythonModules: new Map(),
  nodePackages: [],
  requirements: [],
  ignored: [],
};
