// A file's text as a model is shown it: with no byte order mark, and a line feed after each line.

/** A CR alone ends a line only in a file that has no line feed, as git counts lines. */
export function lineBreaksOf(text: string): RegExp {
  return text.includes("\n") ? /(?<!\r)(\r*\n)/ : /(\r)/;
}

export function linesOf(text: string): string[] {
  const lines = text.split(lineBreaksOf(text)).filter((_, at) => at % 2 === 0);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export const LINE_CUT = "… [line cut]";
