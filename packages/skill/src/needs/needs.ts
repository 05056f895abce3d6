import { posix } from "node:path";
import type { PrivateText } from "@skapi/guard/guarded";
import { isRequirement } from "@skapi/jail/python-packages";
import type { Need } from "@skapi/protocol/control/permissions";
import { firstFew } from "@skapi/protocol/first-few";
import {
  inlineRequirements,
  listedRequirements,
  nodeImports,
  programsStartedBy,
  pythonImports,
  startsGit,
} from "./packages.ts";
import { type Placeholders, placeholdersIn, withoutFolder } from "./placeholders.ts";

/** The modules, packages and programs that some code uses. */
export interface CodeUses {
  python: string[];
  npm: string[];
  programs: string[];
}

/** What a skill's text says outright. All that takes judgement is left to a model. */
export interface Expectations {
  needs: Need[];
  placeholders: Placeholders;
  /** For each script that is no test. The skill's own modules are left out. */
  scriptUses: ReadonlyMap<string, CodeUses>;
  /** The Python packages that it declares, in `requirements.txt` or as PEP 723 has it. */
  requirements: string[];
  /** The declarations that cannot be honoured. */
  ignored: string[];
}

export interface Written {
  /** The words of `arguments` and `argument-hint`, if it has either. */
  arguments: string[] | undefined;
  /** The body comes first. */
  texts: readonly PrivateText[];
  /** Those of its files that can be run, and the program that runs each. */
  scripts: ReadonlyMap<string, string>;
  /** The bundled handler, if it has one. */
  handler: string | undefined;
}

const TEST_FILE = /(?:^|\/)(?:tests?\/|test_|conftest\.)|[._]test\.\w+$/;
/** The word after an interpreter or an order to run. */
const RUN_WORD =
  /(?<=\b(?:run|execute|python3?|node|bash|sh|ruby|perl|Rscript):?(?: --?[\w-]{1,30}){0,3} [`"']{0,2})[^\s`"']{1,300}/gi;

function unique(names: string[]): string[] {
  return [...new Set(names)];
}

function need(what: Need["what"], why: string | false): Need[] {
  return why === false ? [] : [{ what, why, values: [] }];
}

function scriptsRunBy(body: string, scripts: Written["scripts"]): string[] {
  const names = (body.match(RUN_WORD) ?? []).map((word) =>
    posix.normalize(withoutFolder(word.replace(/[.,;:)]+$/, ""))),
  );
  return unique(names).filter((name) => scripts.has(name));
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

/** A module is the skill's own if it is a Python file, or a folder that holds one. */
function scriptUsesOf({ texts, scripts }: Written): Map<string, CodeUses> {
  const own = new Set(
    scripts.keys().flatMap((name) => (name.endsWith(".py") ? name.slice(0, -3).split("/") : [])),
  );
  return new Map(
    texts
      .filter(({ source }) => scripts.has(source) && !TEST_FILE.test(source))
      .map(({ source, text }) => {
        const interpreter = scripts.get(source)!;
        const modules = interpreter.startsWith("python") ? pythonImports(text) : [];
        const git = interpreter.endsWith("sh") && startsGit(text) ? ["git"] : [];
        const uses = {
          python: unique(modules).filter((name) => !own.has(name)),
          npm: interpreter === "node" ? unique(nodeImports(text)) : [],
          programs: unique([interpreter, ...git, ...programsStartedBy(text)]),
        };
        return [source, uses];
      }),
  );
}

function handlerNeeds(handler: string): Need[] {
  return [
    ...need("scripts", /\brunScript\b|"RunScript"/.test(handler) && "its handler runs a script"),
    ...need("shell", handler.includes('"Bash"') && "its handler lends Bash to the model"),
  ];
}

export function expectationsOf(written: Written): Expectations {
  const { texts, handler, scripts } = written;
  // A handler decides what is run, whatever its prompt speaks of.
  const body = handler === undefined ? (texts[0]?.text ?? "") : "";
  const run = scriptsRunBy(body, scripts);
  return {
    needs:
      handler === undefined
        ? need("scripts", run.length > 0 && `its instructions run ${firstFew(run)}`)
        : handlerNeeds(handler),
    placeholders: placeholdersIn(body, written.arguments),
    scriptUses: scriptUsesOf(written),
    ...declaredPackages(texts),
  };
}

/** Of a skill that has no text to judge by. */
export const NO_EXPECTATIONS: Expectations = {
  needs: [],
  placeholders: { folder: [], plugin: [], arguments: [], commands: [] },
  scriptUses: new Map(),
  requirements: [],
  ignored: [],
};
