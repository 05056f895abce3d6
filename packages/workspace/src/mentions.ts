// The files that a folder's settings name, and that are therefore run or obeyed with them.

import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { realPath } from "@skapi/host/paths";
import { isJsonObject, parseJson } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import { MIB } from "@skapi/protocol/units";

const INSTRUCTIONS = /(^|\/)(claude|agents|gemini)(\.local)?\.md$/i;
/** Relative to the folder that their commands run in. */
const RUNNING =
  /^(\.mcp\.json|\.envrc|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|\.(claude|gemini|cursor)\/(settings|hooks)[\w.]*\.json|\.husky\/[\w-]+)$/;
const ON_INSTALL = /^((pre|post)?(install|prepare)|prepublish)$/;
const IMPORT = /(?<=(?:^|\s)@)[\w./~-]*\w/g;
const FILE_NAME = /(?<![\w./-])[\w./-]*\.\w+/g;

/** Empty for a link that leads in a circle, or where the user may not look. */
function textAt(file: string): string {
  const stats = unlessThrown(() => statSync(file));
  return (
    (stats?.isFile() && stats.size < MIB && unlessThrown(() => readFileSync(file, "utf8"))) || ""
  );
}

function filesIn(text: string, pattern: RegExp, dir: string): string[] {
  return [...new Set(text.match(pattern))].flatMap((name) => {
    // What is left of `$CLAUDE_PROJECT_DIR/x.py` starts with a slash.
    const full = name.startsWith("~/")
      ? join(homedir(), name.slice(2))
      : resolve(dir, pattern === IMPORT ? name : name.replace(/^(\w+_DIR)?\//, ""));
    const real = unlessThrown(() => realPath(full));
    return real === undefined || unlessThrown(() => statSync(real))?.isDirectory() ? [] : real;
  });
}

/** An agent reads each `@path` in its instructions as more of them. */
function importedBy(file: string, found = new Set<string>()): Set<string> {
  for (const one of filesIn(textAt(file), IMPORT, dirname(file))) {
    if (found.has(one)) continue;
    found.add(one);
    if (/\.(md|txt)$/i.test(one)) importedBy(one, found);
  }
  return found;
}

/** The real files that a text names. `dir` is the folder that it is read in. */
export function namedIn(file: string, dir: string): string[] {
  return filesIn(textAt(file), FILE_NAME, dir);
}

/** For the file `name` under `dir`: each real file that takes effect through it, with the reason. */
export function mentionsBy(dir: string, name: string): [file: string, caution: string][] {
  const file = join(dir, name);
  const each = (files: Iterable<string>, caution: string): [string, string][] =>
    Array.from(files, (one) => [one, caution]);
  if (INSTRUCTIONS.test(name))
    return each(
      importedBy(file),
      `part of an agent's instructions, since ${basename(name)} imports it`,
    );
  if (RUNNING.test(name)) return each(namedIn(file, dir), `named in ${name}, which runs by itself`);
  if (name === ".claude-plugin")
    return each(
      ["agents", "commands", "skills", "hooks"].map((part) => join(dir, part)),
      "an agent's plugin",
    );
  const manifest = name === "package.json" ? parseJson(textAt(file)) : undefined;
  const scripts =
    isJsonObject(manifest) && isJsonObject(manifest["scripts"]) ? manifest["scripts"] : {};
  const commands = Object.entries(scripts).filter(([key]) => ON_INSTALL.test(key));
  return each(
    filesIn(commands.map(([, command]) => JSON.stringify(command)).join(" "), FILE_NAME, dir),
    "run when packages are installed",
  );
}
