/** Added lines that follow one another. `line` is the first one's number in the new file. */
export interface Block {
  file: string;
  line: number;
  text: string;
}

/** What the lines since the last `diff` line have said about a file. */
interface Header {
  /** The two names on a `diff --git` line. */
  pair?: string;
  /** A name that git gives with no prefix: that of a rename, a copy or a merge. */
  exact?: string;
}

const HUNK = /^@(@+) (?:-\d+(?:,\d+)? )+\+(\d+)(?:,(\d+))? @@/;
const EXACT_NAME = /^(?:rename to|copy to|diff --cc|diff --combined) (.+)/s;
const COLOUR = /\u001B\[[\d;]*m/g;
const ESCAPES: Record<string, string> = {
  a: "\u0007",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** Git writes an unusual name as a C string, with its UTF-8 bytes in octal. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replaceAll(/(?:\\[0-3][0-7]{2})+|\\(.)/g, (run, letter?: string) => {
    if (letter !== undefined) return ESCAPES[letter] ?? letter;
    const bytes = run.split("\\").slice(1);
    const hex = bytes.map((octal) => `%${parseInt(octal, 8).toString(16).padStart(2, "0")}`);
    try {
      return decodeURIComponent(hex.join(""));
    } catch {
      return run; // Not UTF-8: git's own spelling is the best name that there is.
    }
  });
}

function newName({ pair, exact }: Header, minusLine: string, plusLine: string): string {
  if (exact !== undefined) return unquote(exact);
  const [written = ""] = plusLine.slice(4).split("\t", 1);
  const name = unquote(written);
  // The folder itself may be called `b`, so only a difference between the two sides is a prefix.
  const prefixed =
    pair === undefined
      ? name.startsWith("b/") && /^--- "?(a\/|\/dev\/null)/.test(minusLine)
      : pair !== `${written} ${written}`;
  return prefixed ? name.slice(name.indexOf("/") + 1) : name;
}

/** Reads the hunk whose body starts at `lines[start]`, and returns the index that follows it. */
function readHunk(
  lines: string[],
  start: number,
  hunk: string[],
  file: string,
  blocks: Block[],
): number {
  const [, parents = "@", first, count = "1"] = hunk;
  const end = Number(first) + Number(count);
  const width = parents.length;
  let block: Block | undefined;
  let index = start;
  // Only the count tells content from headers: an added `++ x` reads `+++ x`.
  for (let line = Number(first); line < end && index < lines.length; index++) {
    const text = lines[index] ?? "";
    // A merge has a column of marks for each parent.
    const mark = width === 1 ? text[0] : text.slice(0, width).trim()[0];
    if (mark === "+") {
      if (block) block.text += `\n${text.slice(width)}`;
      else blocks.push((block = { file, line, text: text.slice(width) }));
      line++;
    } else if (mark === " " || mark === undefined) {
      block = undefined;
      line++;
    } else if (mark !== "-" && mark !== "\\") {
      break;
    }
  }
  return index;
}

/** `files` also counts those with no added line: binary, deleted and renamed ones. */
export function readDiff(diff: string): { files: number; blocks: Block[] } {
  const plain = diff.includes("\u001B[") ? diff.replaceAll(COLOUR, "") : diff;
  const lines = plain.replaceAll("\r\n", "\n").split("\n");
  const blocks: Block[] = [];
  let files = 0;
  let header: Header | undefined;
  let file: string | undefined;

  for (let index = 0; index < lines.length;) {
    const text = lines[index++] ?? "";
    const next = lines[index] ?? "";
    if (text.startsWith("--- ") && next.startsWith("+++ ")) {
      if (header === undefined) files++;
      file = newName(header ?? {}, text, next);
      header = undefined;
    } else if (text.startsWith("@@")) {
      const hunk = HUNK.exec(text);
      if (hunk && file !== undefined) index = readHunk(lines, index, hunk, file, blocks);
    } else if (!text.startsWith("-")) {
      if (/^diff --(git|cc|combined) /.test(text)) {
        files++;
        header = { pair: text.slice("diff --git ".length) };
        file = undefined;
      }
      const exact = EXACT_NAME.exec(text)?.[1];
      if (header && exact !== undefined) header.exact = exact;
    }
  }
  return { files, blocks };
}
