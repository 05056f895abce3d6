// An agent's shell cuts a long output, and opencode's does so by whole lines.

/** Codex may keep only 10,000 bytes of one, and opencode keeps 2,000 lines. */
export const PART_BYTES = 8000;
const PART_LINES = 1500;

/** Joined, they are the text. Each ends at the end of a line, if one is near. */
export function splitInParts(text: string): string[] {
  const parts: string[] = [];
  const room = new Uint8Array(PART_BYTES);
  for (let at = 0; at < text.length; at += parts.at(-1)!.length) {
    const { read } = new TextEncoder().encodeInto(text.slice(at, at + PART_BYTES), room);
    const most = text
      .slice(at, at + read)
      .split(/(?<=\n)/, PART_LINES)
      .join("");
    const lineEnd = most.lastIndexOf("\n") + 1;
    const isCutShort = at + most.length < text.length && lineEnd > most.length / 2;
    parts.push(isCutShort ? most.slice(0, lineEnd) : most);
  }
  return parts.length > 0 ? parts : [""];
}
