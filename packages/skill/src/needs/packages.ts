import { isBuiltin } from "node:module";
import { parse } from "smol-toml";

/** The common packages whose name is not that of their module. */
const PACKAGE_OF = new Map([
  ["PIL", "pillow"],
  ["bs4", "beautifulsoup4"],
  ["cv2", "opencv-python-headless"],
  ["dateutil", "python-dateutil"],
  ["docx", "python-docx"],
  ["dotenv", "python-dotenv"],
  ["fitz", "pymupdf"],
  ["frontmatter", "python-frontmatter"],
  ["git", "gitpython"],
  ["jwt", "pyjwt"],
  ["pptx", "python-pptx"],
  ["skimage", "scikit-image"],
  ["sklearn", "scikit-learn"],
  ["yaml", "pyyaml"],
]);

/** As PEP 723 gives it. */
const INLINE_METADATA = /^# \/\/\/ script\r?\n((?:#(?: .*)?\r?\n)+?)# \/\/\/$/m;

/** `instructions` may say which of a package's extras to install. */
export function packageOf(module: string, instructions: string): string {
  const name = PACKAGE_OF.get(module) ?? module.toLowerCase().replaceAll("_", "-");
  return new RegExp(`pip3? install ["']?(${name}\\[[\\w-]+\\])`).exec(instructions)?.[1] ?? name;
}

export function installedGlobally(instructions: string): string[] {
  return instructions.match(/(?<=npm (?:i|install) -g )(?:@[\w.-]+\/)?\w[\w.-]*/g) ?? [];
}

export function pythonImports(code: string): string[] {
  const imports = /^[ \t]*(?:from (\w+)[\w.]* import |import ([\w., ]+?)[ \t]*(?:#.*)?\r?$)/gm;
  return [...code.matchAll(imports)].flatMap(([, from, list = ""]) =>
    from ? [from] : (list.match(/(?<=^|, ?)\w+/g) ?? []),
  );
}

export function nodeImports(code: string): string[] {
  const imports = /(?:\brequire\(|\bfrom |^import )["']((?:@[\w.-]+\/)?\w[\w.-]*)["'/]/gm;
  return Array.from(code.matchAll(imports), ([, name = ""]) => name).filter(
    (name) => !isBuiltin(name),
  );
}

/** The lines of a `requirements.txt`, less comments and the hashes that pin them. */
export function listedRequirements(text: string): string[] {
  return text
    .replaceAll(/\\\r?\n/g, " ")
    .split(/\r\n?|\n/)
    .map((line) => line.replaceAll(/(?:^|\s)#.*|\s--hash[= ]\S+/g, "").trim())
    .filter((line) => line !== "");
}

/** Throws if the script has a block of metadata that is not TOML. */
export function inlineRequirements(script: string): string[] {
  const [, block] = INLINE_METADATA.exec(script) ?? [];
  if (block === undefined) return [];
  const { dependencies } = parse(block.replaceAll(/^# ?/gm, ""));
  return Array.isArray(dependencies) ? dependencies.filter((one) => typeof one === "string") : [];
}
