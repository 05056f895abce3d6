// A client cuts a long result, some by whole lines, so a long text is read in parts.

/** opencode keeps 2,000. */
const MOST_LINES = 1500;
const LEAST_BYTES = 2000;
/** For the sentences that say how to read on. */
const MARGIN_BYTES = 500;

/** As a string in JSON, which is how some clients measure it. */
export function sizeAsJson(text: string): number {
  return Buffer.byteLength(JSON.stringify(text));
}

/** The part that begins at `offset`, and where the next one does. */
export function partFrom(
  whole: string,
  offset: number,
  bytes: number,
): { part: string; next: number | undefined } {
  const room = Math.max(bytes - MARGIN_BYTES, LEAST_BYTES);
  let part = whole.slice(offset, offset + room);
  while (sizeAsJson(part) > room || part.split("\n").length > MOST_LINES)
    part = part.slice(0, part.length * 0.9);
  if (offset + part.length >= whole.length) return { part: part.toWellFormed(), next: undefined };
  const lineEnd = part.lastIndexOf("\n") + 1;
  part = lineEnd > part.length / 2 ? part.slice(0, lineEnd) : part.replace(/[\uD800-\uDBFF]$/, "");
  return { part: part.toWellFormed(), next: offset + part.length };
}
