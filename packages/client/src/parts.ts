// An agent cuts a long result or output, some by whole lines, so a long text is read in parts.

/** Of a command's output. Codex may keep only 10,000 bytes of one. */
export const PART_BYTES = 8000;
/** The most that a part has, since opencode keeps 2,000. */
const FIRST_LINES = /^(?:[^\n]*\n){1500}/;
const LEAST_BYTES = 2000;
/** For the sentences that say how to read on. */
const MARGIN_BYTES = 500;

/** As a string in JSON, which is how some agents measure it. */
export function sizeAsJson(text: string): number {
  return Buffer.byteLength(JSON.stringify(text));
}

/** The part that begins at `offset`, and where the next one does. It ends with a line, if one ends near. */
export function partFrom(
  whole: string,
  offset: number,
  bytes: number,
): { part: string; next: number | undefined } {
  const room = Math.max(bytes - MARGIN_BYTES, LEAST_BYTES);
  let part = whole.slice(offset, offset + room);
  part = FIRST_LINES.exec(part)?.[0] ?? part;
  while (sizeAsJson(part) > room) part = part.slice(0, (part.length * room) / sizeAsJson(part));
  if (offset + part.length >= whole.length) return { part: part.toWellFormed(), next: undefined };
  const lineEnd = part.lastIndexOf("\n") + 1;
  part = lineEnd > part.length / 2 ? part.slice(0, lineEnd) : part.replace(/[\uD800-\uDBFF]$/, "");
  return { part: part.toWellFormed(), next: offset + part.length };
}

/** For a command that gives them by number. Joined, they are the text. */
export function splitInParts(text: string): string[] {
  const parts: string[] = [];
  for (let at: number | undefined = 0; at !== undefined;) {
    const { part, next } = partFrom(text, at, PART_BYTES + MARGIN_BYTES);
    parts.push(part);
    at = next;
  }
  return parts;
}
