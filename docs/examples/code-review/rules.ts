export type Severity = "high" | "medium" | "low";

export interface Rule {
  files: RegExp;
  /** A line is looked at only if it holds one of these: a plain search is far cheaper than a pattern. */
  cues: string[];
  /** Tried on the line and the next, with strings emptied and comments dropped unless `raw`. */
  pattern: RegExp;
  raw?: true;
  weight: Severity;
  says: string;
}

const ANY = /./;
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;
const PYTHON = /\.py$/;
const CODE = /\.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|cs|php|swift|c|cc|cpp|h|sh)$/;
/** Printing is the job of scripts, examples and command lines. */
const LIBRARY =
  /^(?!(.*[/-])?(bin|cli|main|scripts?|bench\w*|examples?|tools)[/.]).*\.[cm]?[jt]sx?$/;

export const GENERATED =
  /(^|\/)(node_modules|vendor|dist)\/|[.-]lock(\.\w+)?$|\.(min\.js|snap|map|diff|patch)$/;

export const RULES: Rule[] = [
  {
    files: ANY,
    cues: ["<<<<<<< "],
    pattern: /^<{7} /,
    raw: true,
    weight: "high",
    says: "A merge conflict was left unresolved.",
  },
  {
    files: CODE,
    cues: ["\u202D", "\u202E", "\u2066", "\u2067"],
    pattern: /./,
    raw: true,
    weight: "high",
    says: "A hidden direction mark makes this read differently from how it runs.",
  },
  {
    files: SCRIPT,
    cues: [".only("],
    pattern: /^\s*(describe|it|test)\.only\(/,
    weight: "high",
    says: "A focused test switches off the others. Remove .only.",
  },
  {
    files: SCRIPT,
    cues: ["forEach(async"],
    pattern: /^.*\.forEach\(async\b/,
    weight: "high",
    says: "forEach does not wait for async work. Use for...of.",
  },
  {
    files: SCRIPT,
    cues: ["NaN"],
    pattern: /^.*[=!]==? ?NaN\b/,
    weight: "high",
    says: "Nothing equals NaN. Use Number.isNaN.",
  },
  {
    files: CODE,
    cues: ["catch"],
    pattern: /^.*\bcatch ?(\([^()]*\))? ?\{\s*\}/,
    weight: "medium",
    says: "The error is swallowed. Handle it, or say why not.",
  },
  {
    files: PYTHON,
    cues: ["except"],
    pattern: /^\s*except( (Base)?Exception( as \w+)?)?:\s*(pass|continue)\b/,
    weight: "medium",
    says: "This hides every error. Catch the one that you expect.",
  },
  {
    files: PYTHON,
    cues: ["def "],
    pattern: /^\s*(async )?def .*= ?(\[\]|\{\}|set\(\)) ?[,)]/,
    weight: "medium",
    says: "All calls share this mutable default. Default to None.",
  },
  {
    files: /\.go$/,
    cues: ["err != nil"],
    pattern: /^.*err != nil \{\s*\}/,
    weight: "medium",
    says: "The error is checked and then dropped.",
  },
  {
    files: CODE,
    cues: ["debugger", "breakpoint()", "set_trace(", "binding.pry", "dbg!("],
    pattern: /^\s*(debugger;?(\n|$)|breakpoint\(\)|binding\.pry|.*pdb\.set_trace\(|.*\bdbg!\()/,
    weight: "medium",
    says: "A debugging stop was left in.",
  },
  {
    files: SCRIPT,
    cues: [" == ", " != "],
    pattern: /^(?!.*\btypeof ).*[\w)\]"] [=!]= (?!null\b|undefined\b|NaN\b)/,
    weight: "low",
    says: "Loose equality converts types. Use === or !==.",
  },
  {
    files: /\.[cm]?tsx?$/,
    cues: ["@ts-"],
    pattern: /^\s*\/\/ ?@ts-(ignore|nocheck)\s*(\n|$)/,
    raw: true,
    weight: "low",
    says: "The type checker is silenced, with no reason given.",
  },
  {
    files: /\.[cm]?tsx?$/,
    cues: [" as any"],
    pattern: /^.*[\w)\]}] as any\s*[).,;\n]/,
    weight: "low",
    says: "A cast to any turns off type checks from here on.",
  },
  {
    files: LIBRARY,
    cues: ["console.log("],
    pattern: /^\s*console\.log\(/,
    weight: "low",
    says: "Debug output was left in. Remove it, or use the logger.",
  },
  {
    files: CODE,
    cues: ["TODO", "FIXME"],
    pattern: /^([^"'`\n]|"[^"\n]*")*(\/\/|#|\/\*) ?(TODO|FIXME)\b(?!.*(#\d|[A-Z]-\d|https?:))/,
    raw: true,
    weight: "low",
    says: "Unfinished work has no ticket. Finish it, or link one.",
  },
];
