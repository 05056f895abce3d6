import jsTokens from "js-tokens";
import { coversName } from "./covers.ts";
import { CLOSURE_SOURCE, type Guarded, type PrivateText } from "./guarded.ts";
import { atOnce, type Steps } from "@skapi/host/pace";

export interface Span {
  start: number;
  end: number;
}

interface Quotable extends Span {
  /** An object literal's bare keys reach a reply as its strings do, but are not worth listing. */
  isKey?: true;
  /** A string in a handler, which is quotable only while it is the handler that prints it. */
  isHandlers?: true;
}

const FENCE = /^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})(.*)$/gm;
/** On one line, so that a stray backtick opens little. The marks beside it belong to its word. */
const INLINE_CODE =
  /[^\s\p{L}\p{N}`]{0,8}(?<!`)(`{1,8})(?!`).{1,500}?(?<!`)\1(?!`)[^\s\p{L}\p{N}`]{0,8}/gu;
const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
const PYTHON = /\.py$/;
/** A comment, or a string with its quotes in a group. */
const PYTHON_TOKEN = /#.*|("""|''')(?:\\[^]|[^\\])*?\1|(["'])(?:\\[^]|[^\\\n])*?\2/g;
const SHELL = /\.(?:ba|z)?sh$/;
/** The rest of a line that prints, or the text of a here-document. */
const SHELL_PRINT =
  /^[^#\n]*?(?:\b(?:echo|printf)\b(?<line>.*)|\bcat\b.*?<<-?\s*["']?(\w+).*\n(?<lines>[^]*?)^\t*\2$)/dgm;
/** Every document of a format repeats these, as does a skill's schema or template for it. */
const XML_DECLARATION =
  /\b(?:xmlns(?::[\w.-]{1,40})?|(?:targetN|n)amespace)="(?:https?|urn):[^"\s]{1,200}"|<\?xml [^<>]{1,100}>|\bmc:Ignorable="[\w ]{1,200}"/g;
const TOKENS_A_STEP = 4096;

/** A fence that is never closed opens nothing: the rest of the file stays private. */
export function* fencedBlocks(text: string): Steps<Span[]> {
  const blocks: Span[] = [];
  let open: { fence: string; end: number } | undefined;
  for (const { 0: line, 1: fence = "", 2: rest = "", index } of text.matchAll(FENCE)) {
    if (open === undefined) {
      if (!rest.includes("`")) open = { fence, end: index + line.length };
    } else if (fence.startsWith(open.fence) && rest.trim() === "") {
      blocks.push({ start: open.end, end: index });
      open = undefined;
    }
    yield;
  }
  return blocks;
}

export function* markdownCode(text: string): Steps<Span[]> {
  const code: Span[] = [];
  let from = 0;
  for (const block of [...(yield* fencedBlocks(text)), { start: text.length, end: text.length }]) {
    for (const { 0: found, index } of text.slice(from, block.start).matchAll(INLINE_CODE)) {
      code.push({ start: from + index, end: from + index + found.length });
      yield;
    }
    code.push(block);
    from = block.end;
  }
  return code;
}

function* literals(code: string): Steps<Quotable[]> {
  const found: Quotable[] = [];
  let start = 0;
  let count = 0;
  let before = "";
  for (const { type, value } of jsTokens(code)) {
    const end = start + value.length;
    if (type === "StringLiteral" || type.includes("Template")) {
      found.push({ start: start + 1, end: end - (value.endsWith("${") ? 2 : 1) });
    } else if (type === "IdentifierName" && (before === "{" || before === ",")) {
      if (/^: ?["'`\d]/.test(code.slice(end, end + 3))) found.push({ start, end, isKey: true });
    }
    if (value.trim() !== "") before = value;
    start = end;
    if (++count % TOKENS_A_STEP === 0) yield;
  }
  return found;
}

/** Not its docstrings, which start a file or a block and explain the method. */
function* pythonStrings(code: string): Steps<Quotable[]> {
  const found: Quotable[] = [];
  let before = ":";
  let end = 0;
  for (const { 0: token, 1: long, 2: short, index } of code.matchAll(PYTHON_TOKEN)) {
    const between = code.slice(end, index);
    before = between.replace(/[ru]$/i, "").trimEnd().at(-1) ?? before;
    end = index + token.length;
    const quote = long ?? short;
    if (quote === undefined) continue;
    if (long === undefined || before !== ":")
      found.push({ start: index + quote.length, end: end - quote.length });
    before = quote;
    yield;
  }
  return found;
}

function shellStrings(code: string): Quotable[] {
  return Array.from(code.matchAll(SHELL_PRINT), ({ indices }) => {
    const [start, end] = indices!.groups!["line"] ?? indices!.groups!["lines"]!;
    return { start, end };
  });
}

function xmlDeclarations(text: string): Quotable[] {
  return Array.from(text.matchAll(XML_DECLARATION), ({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
  }));
}

export function isPassage(mark: string, skill: Guarded): boolean {
  const names = [...skill.privateTexts.map(({ source }) => source), ...skill.files.keys()];
  return mark.trim() !== "" && !names.some((name) => coversName(mark, name));
}

/** Case and line breaks aside, since a passage in YAML is seldom wrapped as it is in the body. */
function occurrences(passage: string, text: string): Span[] {
  const pattern = passage
    .trim()
    .split(/\s+/)
    .map((word) => RegExp.escape(word))
    .join("\\s+");
  return Array.from(text.matchAll(new RegExp(pattern, "gi")), ({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
  }));
}

export function privatePassages(skill: Guarded): string[] {
  return skill.marks.private.filter((mark) => isPassage(mark, skill));
}

function* byDefault({ source, kind, text }: PrivateText, skill: Guarded): Steps<Quotable[]> {
  if (skill.marks.quotable.some((mark) => coversName(mark, source))) {
    return [{ start: 0, end: text.length }];
  }
  if (kind === "prose") return skill.marks.quotableCode ? yield* markdownCode(text) : [];
  const isScript = skill.marks.quotableScriptStrings && skill.scripts.has(source);
  if (isScript && PYTHON.test(source)) return yield* pythonStrings(text);
  if (isScript && SHELL.test(source)) return shellStrings(text);
  if (isScript && JAVASCRIPT.test(source)) return yield* literals(text);
  const isHandler =
    skill.runner.type !== "prompt" && (JAVASCRIPT.test(source) || source === CLOSURE_SOURCE);
  if (!isHandler || kind !== "code") return xmlDeclarations(text);
  return (yield* literals(text)).map((span) => ({ ...span, isHandlers: true }));
}

/** In order and apart. */
export function* quotableSpans(file: PrivateText, skill: Guarded): Steps<Quotable[]> {
  const { source, text } = file;
  if (skill.marks.private.some((mark) => coversName(mark, source))) return [];
  const kept = privatePassages(skill).flatMap((passage) => occurrences(passage, text));
  const offered = skill.marks.quotable
    .filter((mark) => isPassage(mark, skill))
    .flatMap((passage) => occurrences(passage, text));
  const spans: Quotable[] = [];
  const all: Quotable[] = [...(yield* byDefault(file, skill)), ...offered];
  for (const span of all.sort((a, b) => a.start - b.start)) {
    if (span.start >= span.end) continue;
    if (kept.some(({ start, end }) => start < span.end && span.start < end)) continue;
    const last = spans.at(-1);
    if (last === undefined || span.start >= last.end) spans.push({ ...span });
    else spans[spans.length - 1] = { start: last.start, end: Math.max(last.end, span.end) };
  }
  return spans;
}

/** What a reply may repeat freely. */
export function quotable(skill: Guarded): { source: string; text: string }[] {
  return skill.privateTexts.flatMap((file) => {
    const texts = atOnce(quotableSpans(file, skill))
      .filter(({ isKey }) => !isKey)
      .map(({ start, end }) => file.text.slice(start, end).trim())
      .filter((text) => /[\p{L}\p{N}]/u.test(text));
    return [...new Set(texts)].map((text) => ({ source: file.source, text }));
  });
}

export interface Share {
  bytes: number;
  of: number;
}

const shares = new WeakMap<Guarded, Share>();

/** How many bytes of a skill's text are quotable. */
export function quotableShare(skill: Guarded): Share {
  const known = shares.get(skill);
  if (known !== undefined) return known;
  const share = { bytes: 0, of: 0 };
  for (const file of skill.privateTexts) {
    share.of += Buffer.byteLength(file.text);
    for (const { start, end } of atOnce(quotableSpans(file, skill)))
      share.bytes += Buffer.byteLength(file.text.slice(start, end));
  }
  shares.set(skill, share);
  return share;
}

/** Gives a test of whether a passage stands in the skill, with a part that is not quotable. */
export function keptIn(skill: Guarded): (passage: string) => boolean {
  const files = skill.privateTexts.map((file) => ({
    text: file.text,
    spans: atOnce(quotableSpans(file, skill)),
  }));
  return (passage) =>
    files.some(({ text, spans }) =>
      occurrences(passage, text).some(
        (found) => !spans.some(({ start, end }) => start <= found.start && found.end <= end),
      ),
    );
}

export type MarkList = "private" | "quotable";

/** Marks that name no file and match no passage. A private one would protect nothing. */
export function strayMarks(skill: Guarded, list: MarkList): string[] {
  return skill.marks[list].filter(
    (mark) =>
      isPassage(mark, skill) &&
      skill.privateTexts.every(({ text }) => occurrences(mark, text).length === 0),
  );
}
