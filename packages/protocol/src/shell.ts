/** Quotes a name for a command that the user is told to paste. */
export function shellWord(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** For a reader. Split again, it gives the same words. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w./:@+=,-]+$/.test(word) ? word : shellWord(word))).join(" ");
}
