import { isBuiltin } from "node:module";
import { parse } from "smol-toml";

/** The common packages whose name is not that of their module. */
const PACKAGE_OF = new Map([
  ["Bio", "biopython"],
  ["Crypto", "pycryptodome"],
  ["OpenSSL", "pyopenssl"],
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
  ["mpl_toolkits", "matplotlib"],
  ["pdfminer", "pdfminer.six"],
  ["pptx", "python-pptx"],
  ["skimage", "scikit-image"],
  ["sklearn", "scikit-learn"],
  ["yaml", "pyyaml"],
]);

const COMMENT_OR_STRING =
  /#.*|"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/g;
const IMPORT =
  /(?:^\uFEFF?|[;:])[ \t]*(?:from[ \t]+(\w+)(?:\.[\w.]*)?[ \t]+import\b|import[ \t]+([\w., \t]+))/gm;
const IMPORT_BY_NAME = /(?<=\b(?:import_module|__import__)\(["'])\w+(?=[\w.]*["'])/g;

/** As PEP 723 gives it. */
const INLINE_METADATA = /^# \/\/\/ script\r?\n((?:#(?: .*)?\r?\n)+?)# \/\/\/$/m;

/** `instructions` may say which of a package's extras to install. */
export function packageOf(module: string, instructions: string): string {
  const name = PACKAGE_OF.get(module) ?? module.toLowerCase().replaceAll("_", "-");
  return (
    new RegExp(`pip3? install ["']?(${RegExp.escape(name)}\\[[\\w-]+\\])`).exec(
      instructions,
    )?.[1] ?? name
  );
}

/** The top-level modules that it imports, less those that it names relative to itself. */
export function pythonImports(source: string): string[] {
  const code = source.replaceAll(/\\\r?\n/g, " ").replaceAll(COMMENT_OR_STRING, '""');
  const stated = [...code.matchAll(IMPORT)].flatMap(([, from, list = ""]) =>
    from ? [from] : list.split(",").flatMap((one) => /\w+/.exec(one)?.[0] ?? []),
  );
  return [...stated, ...(source.match(IMPORT_BY_NAME) ?? [])];
}

/** The programs that Python or Node code starts by a literal name. */
export function programsStartedBy(code: string): string[] {
  const starts =
    /\b(?:subprocess\.\w+\(\s*\[|(?:spawn|execFile)(?:Sync)?\()\s*["']([a-z][\w+-]*)["']/g;
  return Array.from(code.matchAll(starts), ([, name = ""]) => name);
}

/** Whether a shell script has git as a command. No other is sought, since it may be a function of the script's. */
export function startsGit(script: string): boolean {
  const code = script.replaceAll(/(?:^|\s)#.*/gm, "");
  return /(?:^|[;&|(!`]|\b(?:if|then|do|else|while) )[ \t]{0,40}git +[a-z-]/m.test(code);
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
