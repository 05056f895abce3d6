// A spreadsheet saves CSV with one ending for its rows, and a line feed inside its quoted cells.

const CELL_OR_BREAK = /"[^"]*"|\r\n?|\n/g;

function withRowEnding(text: string, ending: string): string {
  return text.replaceAll(CELL_OR_BREAK, (found) =>
    found.startsWith('"') ? found.replaceAll(/\r\n?/g, "\n") : ending,
  );
}

export function hasOddQuotes(text: string): boolean {
  return text.split('"').length % 2 === 0;
}

/** `next` with its endings by that rule, if `old` follows it and needs it. */
export function endedAsSheet(old: string, next: string): string {
  const [ending] = /\r\n?/.exec(old) ?? [];
  const isSheet = ending && /(?<!\r)\n/.test(old) && withRowEnding(old, ending) === old;
  return isSheet && !hasOddQuotes(old) && !hasOddQuotes(next) ? withRowEnding(next, ending) : next;
}
