// Grep, in two passes. The first, on several threads, sieves out the files that cannot match. The
// second takes the rest in order, and stops when the answer is full.

import { join } from "node:path";
import { clip } from "@skapi/agent/clip";
import { pace } from "@skapi/host/pace";
import { firstFew } from "@skapi/protocol/first-few";
import { KIB } from "@skapi/protocol/units";
import { WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import { Complaint, ripgrep, type Searching } from "./ripgrep.ts";
import { goesBeyondAscii, type TextAsked, type TextReader } from "./texts.ts";
import { type Copies, filesOf, type FileChoice, type SearchedTree } from "./tree.ts";

export interface GrepQuery extends TextAsked {
  mode: "content" | "files_with_matches" | "count";
  ignoreCase: boolean;
  multiline: boolean;
  lineNumbers: boolean;
  onlyMatching: boolean;
  before: number;
  after: number;
  /** Of the answer's lines. */
  offset: number;
  limit: number;
}

export interface Grepping extends Searching {
  tree: SearchedTree;
  copies: Copies;
  reader: TextReader;
  /** The files in which a match may be missed, by the reason. */
  gaps: Map<string, string[]>;
}

const MAX_LINE_LENGTH = 500;
/** Far below what any system allows a command's arguments. */
const BATCH_BYTES = 96 * KIB;
const FIRST_BATCH_FILES = 64;

/** What a pattern may need that ripgrep does not do unasked, by the option that it then names. */
const SPANS_LINES = "--multiline";
const LOOKS_AROUND = "--pcre2";

function sieveOf(query: GrepQuery, options: readonly string[]): string[] | undefined {
  const isPcre = options.includes(LOOKS_AROUND);
  // PCRE2 cannot look for a byte that is no character.
  if (isPcre && goesBeyondAscii(query)) return undefined;
  // These let through each file whose text, as Read shows it, may not be its bytes.
  const signs = [
    String.raw`\x00`,
    String.raw`%PDF-[0-9]`,
    ...(options.includes(SPANS_LINES) ? [String.raw`\r`] : []),
    ...(goesBeyondAscii(query) ? [String.raw`(?-u:[\x80-\xFF])`] : []),
  ];
  return [
    "--files-with-matches",
    `--max-filesize=${WORKSPACE_LIMITS.bytes}`,
    ...(options.includes(SPANS_LINES) ? [] : ["--crlf"]),
    ...signs.map((sign) => `--regexp=${sign}`),
    ...options,
  ];
}

/** The real paths to search, with the names to show for them. */
async function* batchesOf(
  { tree, copies, reader, gaps, signal }: Grepping,
  names: readonly string[],
  { mode }: GrepQuery,
): AsyncGenerator<Map<string, string>> {
  let [batch, bytes, most] = [new Map<string, string>(), 0, FIRST_BATCH_FILES];
  for (const [index, name] of names.entries()) {
    await pace();
    signal.throwIfAborted();
    const [path, shown] = [join(tree.dir, name), tree.shown(name)];
    const { parts, gap } = await reader.read(path);
    if (gap !== undefined && !gaps.has(gap)) gaps.set(gap, []);
    if (gap !== undefined) gaps.get(gap)?.push(shown);
    const whole = parts?.length ? [{ text: parts.map(({ text }) => text).join("") }] : parts;
    const texts: typeof parts = mode === "content" ? parts : whole;
    for (const [at, part] of (texts ?? [undefined]).entries()) {
      const real = part ? copies.add(`texts/${index}-${at}`, part.text) : path;
      batch.set(real, part?.page ? `${shown} (page ${part.page})` : shown);
      if ((bytes += Buffer.byteLength(real)) < BATCH_BYTES && batch.size < most) continue;
      yield batch;
      [batch, bytes, most] = [new Map(), 0, most * 8];
    }
  }
  if (batch.size > 0) yield batch;
}

/** The part of a long line that has the match, which starts at the byte `column`. */
function excerpt(line: Buffer, column: number): string {
  const whole = line.toString("utf8", 0, 4 * MAX_LINE_LENGTH + 1);
  if (whole.length <= MAX_LINE_LENGTH) return whole;
  let start = Math.max(0, column - MAX_LINE_LENGTH / 5);
  while (((line[start] ?? 0) & 0xc0) === 0x80) start--;
  const rest = line.toString("utf8", start, start + 4 * MAX_LINE_LENGTH + 1);
  const cut = clip(rest, MAX_LINE_LENGTH);
  // So that Read can go on from there.
  const lead = start > 0 ? `[from column ${line.toString("utf8", 0, start).length + 1}] …` : "";
  return `${lead}${cut}${cut === rest ? "" : "…"}`;
}

function contentLine(shown: string, line: Buffer, query: GrepQuery): string {
  const [lead = "", number = "", column] =
    /^(\d+)(?:-|:(\d+):)/.exec(line.toString("latin1", 0, 32)) ?? [];
  const mark = column === undefined ? "-" : ":";
  const text = excerpt(
    line.subarray(lead.length),
    query.onlyMatching ? 0 : Number(column ?? 1) - 1,
  );
  return [shown, ...(query.lineNumbers ? [number] : []), text].join(mark);
}

function outputOf({ mode, before, after, onlyMatching, offset, limit }: GrepQuery): string[] {
  if (mode === "files_with_matches") return ["--files-with-matches"];
  if (mode === "count") return ["--count"];
  return [
    "--line-number",
    "--column",
    "--no-context-separator",
    `--before-context=${before}`,
    `--after-context=${after}`,
    `--max-count=${offset + limit + 1}`,
    ...(onlyMatching ? ["--only-matching"] : []),
  ];
}

async function* linesWith(
  grepping: Grepping,
  selection: FileChoice,
  query: GrepQuery,
  needs: readonly string[],
): AsyncGenerator<string> {
  const { mode, pattern, ignoreCase, multiline } = query;
  const options = [
    "--text",
    ...needs,
    ...(ignoreCase ? ["--ignore-case"] : []),
    ...(multiline ? [SPANS_LINES, "--multiline-dotall"] : []),
    `--regexp=${pattern}`,
  ];
  const names = await filesOf(grepping, grepping.tree, selection, sieveOf(query, options));
  const second = [...options, ...outputOf(query), "--with-filename", "--no-heading", "--threads=1"];
  const ends = mode === "files_with_matches" ? "\0" : "\0\n";
  for await (const batch of batchesOf(grepping, names, query)) {
    for await (const [path, rest] of ripgrep(grepping, [...second, "--", ...batch.keys()], ends)) {
      const shown = batch.get(String(path));
      if (shown === undefined) grepping.hasGaps = true;
      else if (rest === undefined) yield shown;
      else yield mode === "count" ? `${shown}:${String(rest)}` : contentLine(shown, rest, query);
    }
  }
}

/** The lines of the answer, for as long as they are asked for. */
export async function* grepLines(
  grepping: Grepping,
  selection: FileChoice,
  query: GrepQuery,
  needs: readonly string[] = [],
): AsyncGenerator<string> {
  try {
    yield* linesWith(grepping, selection, query, needs);
  } catch (error) {
    if (!(error instanceof Complaint)) throw error;
    const advice = error.message.split("\n\n").slice(1).join();
    const need = [SPANS_LINES, LOOKS_AROUND].find(
      (one) => advice.includes(one) && !needs.includes(one),
    );
    if (need !== undefined) {
      grepping.gaps.clear();
      return yield* grepLines(grepping, selection, query, [...needs, need]);
    }
    // The rest quotes the pattern together with the sieve's.
    const [, fault] = /^(?:error|PCRE2: .* offset \d+): (.*)/m.exec(error.message) ?? [];
    if (fault === undefined) throw error;
    throw new Error(
      `That is not a regular expression in ripgrep's syntax: ${fault}. To find a sign such as ( or { itself, put \\ before it.`,
      { cause: error },
    );
  }
}

export function unsearchedNotes(gaps: Grepping["gaps"]): string[] {
  return [...gaps].map(
    ([why, names]) => clip(`[Not fully searched: ${firstFew(names, 5)}`, 400) + ` (${why}).]`,
  );
}
