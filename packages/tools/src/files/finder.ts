// Glob and Grep themselves. A pattern can take for ever, so they run only in a worker.

import {
  closeSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
} from "node:fs";
import { clip } from "@skapi/agent/clip";
import { MIB } from "@skapi/protocol/units";
import picomatch from "picomatch";
import { searchable } from "./encoding.ts";
import { linesOf } from "./text.ts";

export interface SearchQuery {
  /** A real folder or file, or the skill's references, which only Grep needs the bytes of. */
  within: string | ReadonlyMap<string, Uint8Array>;
  /** Goes before each name in the answer. */
  prefix: string;
  glob?: string | undefined;
  grep?:
    | {
        pattern: string;
        ignoreCase: boolean;
        context: number;
        namesOnly: boolean;
        encoding: string | undefined;
      }
    | undefined;
  maxLength: number;
}

interface Candidate {
  name: string;
  read: () => Buffer | undefined;
}

const MAX_SEARCHED_BYTES = 64 * MIB;
const MAX_LINES = 500;
const MAX_LINE_LENGTH = 300;

/** Most files fit in it, which spares each a look at its size and a buffer of its own. */
const scratch = Buffer.allocUnsafe(MIB);

/** The bytes last only until the next read. */
function readToSearch(path: string): Buffer | undefined {
  const file = openSync(path, "r");
  try {
    const length = readSync(file, scratch, 0, scratch.length, 0);
    if (length < scratch.length) return scratch.subarray(0, length);
    return fstatSync(file).size > MAX_SEARCHED_BYTES ? undefined : readFileSync(file);
  } finally {
    closeSync(file);
  }
}

function onDisk(name: string, path: string): Candidate {
  return { name, read: () => readToSearch(path) };
}

/** In order of name. It follows no link. */
function* walk(dir: string, prefix: string): Generator<Candidate> {
  const entries = readdirSync(dir, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = `${dir}/${entry.name}`;
    if (entry.isDirectory()) yield* walk(path, `${prefix}${entry.name}/`);
    else if (entry.isFile()) yield onDisk(prefix + entry.name, path);
  }
}

function candidates(within: SearchQuery["within"]): Iterable<Candidate> {
  if (typeof within !== "string")
    return within.entries().map(([name, bytes]) => ({ name, read: () => Buffer.from(bytes) }));
  const stats = statSync(within);
  return stats.isDirectory() ? walk(within, "") : stats.isFile() ? [onDisk("", within)] : [];
}

function regExpOf({ pattern, ignoreCase }: NonNullable<SearchQuery["grep"]>): RegExp {
  const source = pattern.replace(/^\(\?i\)/, "");
  const flags = ignoreCase || source !== pattern ? "im" : "m";
  return new RegExp(source, /\\[pP]\{/.test(source) ? `${flags}u` : flags);
}

/** The part of a long line that has the match. */
function excerpt(line: string, pattern: RegExp): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const start = Math.max(0, line.search(pattern) - MAX_LINE_LENGTH / 3);
  return `${start > 0 ? "…" : ""}${clip(line.slice(start), MAX_LINE_LENGTH)}…`;
}

function* matchesIn(
  shown: string,
  text: string,
  pattern: RegExp,
  context: number,
): Generator<string> {
  const lines = linesOf(text);
  let next = 0;
  for (const [at, line] of lines.entries()) {
    if (!pattern.test(line)) continue;
    const end = Math.min(lines.length, at + context + 1);
    for (next = Math.max(next, at - context); next < end; next++) {
      const near = lines[next] ?? "";
      const mark = pattern.test(near) ? ":" : "-";
      yield `${shown}${mark}${next + 1}${mark}${excerpt(near, pattern)}`;
    }
  }
}

function* answerLines(query: SearchQuery, onFile: () => void): Generator<string> {
  const { glob, grep, prefix } = query;
  // As in other tools, Grep's `*.ts` means any folder, and Glob's only the top one.
  const basename = grep !== undefined && !glob?.includes("/");
  const isWanted = glob ? picomatch(glob, { dot: true, basename }) : () => true;
  const pattern = grep && regExpOf(grep);
  for (const { name, read } of candidates(query.within)) {
    onFile();
    if (name !== "" && !isWanted(name)) continue;
    const shown = [prefix, name].filter(Boolean).join("/");
    if (grep === undefined || pattern === undefined) {
      yield shown;
      continue;
    }
    const bytes = read();
    if (bytes === undefined) yield `${shown}: too large to search`;
    const { text, known = true } = (bytes && searchable(bytes, grep.encoding)) ?? {};
    // ASCII is found in most encodings, but not where NULs part its letters.
    if (!known && (/\P{ASCII}/u.test(grep.pattern) || text?.includes("\0")))
      yield `${shown}: not UTF-8, so give "encoding" to search it`;
    if (text === undefined || !pattern.test(text)) continue;
    if (grep.namesOnly) yield shown;
    else yield* matchesIn(shown, text, pattern, grep.context);
  }
}

export function find(query: SearchQuery, onFile: () => void): string {
  const lines: string[] = [];
  let room = query.maxLength;
  for (const line of answerLines(query, onFile)) {
    if (lines.length === MAX_LINES || (room -= line.length + 1) < 0)
      return `${lines.join("\n")}\n[There are more. Narrow the pattern or the path.]`;
    lines.push(line);
  }
  return lines.length > 0 ? lines.join("\n") : "Nothing matches.";
}
