import { oneLine, printable } from "@skapi/client/words/printable";

export { oneLine, printable };

// An import would read every export of the module, and load what each of them needs.
const { styleText } = process.getBuiltinModule("node:util");

type Style = "bold" | "dim" | "red" | "green" | "yellow";

/** Style is kept beside the text, so that all text can be made printable on its way out. */
export type Line = string | { style: Style; text: string };

export function indent(text: string, prefix = "  "): string {
  return prefix + text.trimEnd().replaceAll("\n", `\n${prefix}`);
}

export function styled(style: Style, text: string): Line {
  return { style, text };
}

/** A CI runner takes a line of its log that starts with `::`, or has `##[` or `##vso[`, for a command. */
const RUNNERS_COMMAND = /(?<=^\s*:)(?=:)|(?<=##)(?=(?:vso)?\[)/gim;

/** Printable, and with a space in whatever a CI runner would obey. */
export function inert(text: string): string {
  return printable(text).replaceAll(RUNNERS_COMMAND, " ");
}

function write(stream: NodeJS.WriteStream, lines: readonly Line[], safe: typeof inert): void {
  const texts = lines.map((line) =>
    typeof line === "string" ? safe(line) : styleText(line.style, safe(line.text), { stream }),
  );
  if (texts.length > 0) stream.write(`${texts.join("\n")}\n`);
}

/** Writes a result, to stdout. */
export function say(lines: readonly Line[]): void {
  write(process.stdout, lines, printable);
}

/** Writes progress or a warning, to stderr. */
export function note(...lines: Line[]): void {
  write(process.stderr, lines, inert);
}

/** The escape means the same to a parser, and nothing to a CI runner. */
export function jsonText(data: object): string {
  return JSON.stringify(data).replaceAll(/#(?=#(?:vso)?\[)/gi, "\\u0023");
}

export function sayJson(data: object): void {
  say([jsonText(data)]);
}

/** Rewrites one line of stderr, if that is a terminal. The empty text clears it. */
export function showLive(text: string): void {
  if (!process.stderr.isTTY) return;
  const line = oneLine(text).slice(0, (process.stderr.columns || 80) - 1);
  process.stderr.write(`\r\u001b[2K${line}`);
}

/** Says what is being waited for, if it takes long enough for someone to wonder. */
export async function whileWaiting<Value>(text: string, work: Promise<Value>): Promise<Value> {
  using _timer = setTimeout(() => note(`${text} ...`), 2000);
  return await work;
}

export function warn(warnings: readonly string[]): void {
  note(...warnings.map((warning) => styled("yellow", oneLine(warning))));
}

/** As `warn`, with the label that tells a warning from progress. */
export function warnLabelled(...warnings: string[]): void {
  note(...warnings.map((warning) => styled("yellow", `warning: ${warning}`)));
}
