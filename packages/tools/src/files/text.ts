// A file's text as a model is shown it: with no byte order mark, and a line feed after each line.

/** A CR alone ends a line only in a file whose first line ends so. Elsewhere git counts none. */
export function lineBreaksOf(text: string): RegExp {
  const [first = ""] = /\r+\n?|\n/.exec(text) ?? [];
  return first.endsWith("\r") ? /(\r\n?|\n)/ : /(?<!\r)(\r*\n)/;
}

export function linesOf(text: string): string[] {
  const lines = text.split(lineBreaksOf(text)).filter((_, at) => at % 2 === 0);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export const LINE_CUT = "… [line cut]";
