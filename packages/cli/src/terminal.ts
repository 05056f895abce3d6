// An import would read every export of the module, and load what each of them needs.
const { styleText } = process.getBuiltinModule("node:util");

type Style = "bold" | "dim" | "red" | "green" | "yellow";

/** Style is kept beside the text, so that all text can be made printable on its way out. */
export type Line = string | { style: Style; text: string };

/** Control characters but tab and line feed, and those that reorder or break a line. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\p{Bidi_Control}\u2028\u2029]/gu;

/** Spells out what a terminal would obey, as `\u001b`. JSON stays the same JSON. */
export function printable(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replaceAll(UNPRINTABLE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For a peer's text inside a line of ours, where a line break would let it pose as ours. */
export function oneLine(text: string): string {
  return printable(text.replaceAll(/\s+/g, " ").trim());
}

export function indent(text: string, prefix = "  "): string {
  return prefix + text.trimEnd().replaceAll("\n", `\n${prefix}`);
}

export function styled(style: Style, text: string): Line {
  return { style, text };
}

function write(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
  const texts = lines.map((line) =>
    typeof line === "string"
      ? printable(line)
      : styleText(line.style, printable(line.text), { stream }),
  );
  if (texts.length > 0) stream.write(`${texts.join("\n")}\n`);
}

/** Writes a result, to stdout. */
export function say(lines: readonly Line[]): void {
  write(process.stdout, lines);
}

/** Writes progress or a warning, to stderr. */
export function note(...lines: Line[]): void {
  write(process.stderr, lines);
}

export function sayJson(data: object): void {
  say([JSON.stringify(data)]);
}

/** Rewrites one line of stderr, if that is a terminal. The empty text clears it. */
export function showLive(text: string): void {
  if (!process.stderr.isTTY) return;
  const line = oneLine(text).slice(0, (process.stderr.columns || 80) - 1);
  process.stderr.write(`\r\u001b[2K${line}`);
}

/** Says what is being waited for, if it takes long enough for someone to wonder. */
export async function whileWaiting<Value>(text: string, work: Promise<Value>): Promise<Value> {
  const timer = setTimeout(() => note(`${text} ...`), 2000);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
  }
}
