import { SkapiError } from "@skapi/protocol/errors";
import { parseDocument, stringify } from "yaml";

/** A top-level key and the lines that belong to it. */
export interface KeyLines {
  key: string;
  /** Its line in the file, from 1. */
  line: number;
  /** The key's own line first. */
  lines: string[];
  /** What follows the colon on the first line. */
  head: string;
}

export interface SkillDocument {
  /** Empty if it has no front matter. */
  entries: KeyLines[];
  body: string;
}

const OPENING = /^-{3,}(?:\s*(?:yaml|#.*))?\s*$/;
const CLOSING = /^(?:-{3,}(?:\s+#.*|(#.*))?|\.{3})\s*$/;
const COMMENT_OR_SPACE = /[\s\u200B]+|<!--[^]*?-->/gy;
/** A key as YAML has it, or one word with a colon that is typed loosely. */
const KEYS = [
  /^["']?([\p{L}_$][\p{L}\p{N}_.$-]*)["']?\s*[:：](?!\/\/)(.*)$/su,
  /^["']?([\p{L}\p{N}][\p{L}\p{N} _./@-]{0,40})["']?:(\s.*)?$/su,
];
/** Pasted text brings these along, and no editor shows them. */
const UNSEEN_MARGIN = /^\p{Cf}+/u;
const FENCED = /^[ \t]*(```|~~~)[^]*?(?:^[ \t]*\1|(?![^]))/gm;
const OWN_KEY = /^[^\w\n]{0,80}(?:name|description|hidden|skapi|min_tier)["']?[ \t]*[:：=]/m;
const MAX_QUOTED_LINES = 40;
const EXAMPLE = "Start the file with a line of ---, then name: and description:, then --- again.";

export function badSkill(problem: string): SkapiError {
  return new SkapiError("BAD_SKILL", problem);
}

export function withoutFences(body: string): string {
  return body.replaceAll(FENCED, "");
}

function matchKey(line: string): string[] {
  return KEYS.map((pattern) => pattern.exec(line)).find((match) => match !== null) ?? [];
}

/** Front matter that went wrong may hold limits, so it must not pass for a body. */
function spoiltFrontMatter(lines: string[]): SkapiError | undefined {
  const [first = ""] = lines;
  const opening = lines.findIndex(
    (line, at) => OPENING.test(line) && /^(name|description):/.test(lines[at + 1] ?? ""),
  );
  if (first.includes("\0")) return badSkill("The file is not UTF-8 text. Save it as UTF-8.");
  if (first.trim() === "+++") return badSkill(`The front matter is TOML, not YAML. ${EXAMPLE}`);
  if (matchKey(first).length > 0 && lines.some((line) => CLOSING.test(line))) {
    return badSkill("The front matter has no opening --- line. Add one at the top of the file.");
  }
  if (opening > 0) {
    return badSkill("The front matter is not at the top of the file. Remove what is above it.");
  }
  if (first === "") return badSkill(`The file is empty. ${EXAMPLE}`);
  if (/^\W*--/.test(first) || OWN_KEY.test(withoutFences(lines.join("\n"))))
    return badSkill(`The front matter is not between two lines of ---. ${EXAMPLE}`);
  return undefined;
}

/** Front matter that is one JSON or flow mapping, or indented as a whole, in the usual layout. */
function plainLayout(lines: string[]): string[] {
  const first = lines.find((line) => /^\s*[^\s#]/.test(line)) ?? "";
  if (first.trimStart().startsWith("{")) {
    const document = parseDocument(lines.join("\n"));
    if (document.errors.length === 0) return stringify(document.toJS()).split("\n");
  }
  const margin = /^\s*/.exec(first)?.[0] ?? "";
  const isShared = lines.every((line) => line.startsWith(margin) || /^\s*(#|$)/.test(line));
  if (!isShared) return lines.map((line) => (line === first ? line.trimStart() : line));
  return lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line));
}

/** `Use when:` may start a line inside a quoted description. Real keys are in lower case. */
function continuesQuote(entry: KeyLines | undefined, key: string): boolean {
  const quote = /^\s*(["'])/.exec(entry?.head ?? "")?.[1];
  if (entry === undefined || quote === undefined || !/^\p{Lu}/u.test(key)) return false;
  if (entry.lines.length > MAX_QUOTED_LINES || /^(?:name|description|version|skapi)$/i.test(key))
    return false;
  const rest = [entry.head.trim().slice(1), ...entry.lines.slice(1)].join("\n");
  return !rest.replaceAll(/\\.|''/g, "").includes(quote);
}

/** Splits by lines, so that one key's broken YAML can neither spoil nor swallow another key. */
function splitEntries(lines: string[], firstLine: number): KeyLines[] {
  const entries: KeyLines[] = [{ key: "", line: firstLine, lines: [], head: "" }];
  let isAfterHeading = false;
  for (const [at, text] of lines.entries()) {
    const [, key, head = ""] = matchKey(text);
    const isProse =
      /^[\p{L}\p{N}*`]/u.test(text) || (text.startsWith("- ") && entries.at(-1)?.head.trim());
    const line = firstLine + at;
    if (key !== undefined && !continuesQuote(entries.at(-1), key))
      entries.push({ key, line, lines: [], head });
    else if (/^#+ /.test(text)) isAfterHeading ||= lines[at - 1]?.trim() === "";
    else if (isAfterHeading && isProse) {
      // The --- that was taken for the end is a rule in the body, which must not become public.
      throw badSkill(`The front matter has no closing --- line before the text on line ${line}.`);
    }
    entries.at(-1)?.lines.push(text);
  }
  return entries;
}

export function splitDocument(source: string): SkillDocument {
  const text = source.replaceAll(/\r{1,2}\n|\r/g, "\n");
  const skipped = text.match(COMMENT_OR_SPACE)?.join("") ?? "";
  const margin = /[ \t]*$/.exec(skipped.slice(-80))?.[0] ?? "";
  const lines = text.slice(skipped.length).split("\n");
  if (!OPENING.test(lines[0] ?? "")) {
    const fault = spoiltFrontMatter(lines);
    if (fault) throw fault;
    return { entries: [], body: text.trim() };
  }

  const end = lines.findIndex((line, at) => at > 0 && CLOSING.test(line.replace(margin, "")));
  if (end < 0) throw badSkill("The front matter has no closing --- line. Add one after it.");
  // A heading may have run into the closing line.
  const body = [CLOSING.exec(lines[end] ?? "")?.[1] ?? "", ...lines.slice(end + 1)];
  const start = body.findIndex((line) => line.trim() !== "");
  const matter = lines.slice(1, end).map((line) => line.replace(UNSEEN_MARGIN, ""));
  return {
    entries: splitEntries(plainLayout(matter), skipped.split("\n").length + 1),
    body: body.slice(Math.max(0, start)).join("\n").trimEnd(),
  };
}
