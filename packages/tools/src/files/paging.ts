// As many of a text's lines as fit in one result, with their numbers.

import { FOOTER_LENGTH } from "./reading.ts";
import { LINE_CUT } from "./text.ts";

const USUAL_LINES = 2000;

export interface LinesAsked {
  offset?: number | undefined;
  limit?: number | undefined;
  column?: number | undefined;
}

export interface LinesShown {
  text: string;
  /** The numbers of the first and the last line. */
  first: number;
  last: number;
  hasMore: boolean;
}

/** Where a line can be cut at or just before `at`, so that no character is split. */
function cutPoint(line: string, at: number): number {
  return (line.codePointAt(at - 1) ?? 0) > 0xff_ff ? at - 1 : at;
}

export function pageOfLines(
  lines: string[],
  { offset = 1, limit = USUAL_LINES, column = 1 }: LinesAsked,
  maxLength: number,
): LinesShown {
  const first = Math.max(1, offset);
  const shown: string[] = [];
  const done = (footer?: string, hasMore = false): LinesShown => ({
    text: [...shown, ...(footer ? [footer] : [])].join("\n"),
    first,
    last: first + shown.length - 1,
    hasMore,
  });
  const opening = lines[first - 1];
  if (lines.length === 0) return done("The file is empty.");
  if (opening === undefined) {
    const isCut = (lines.at(-1)?.length ?? 0) > maxLength - FOOTER_LENGTH;
    const more = isCut ? ` The rest of the last is at offset ${lines.length}, with "column".` : "";
    return done(`The file has only ${lines.length} lines.${more}`);
  }
  if (column > Math.max(1, opening.length))
    return done(`Line ${first} has only ${opening.length} characters.`);

  const start = cutPoint(opening, Math.max(0, column - 1));
  let room = maxLength - FOOTER_LENGTH;
  if (opening.length - start > room) {
    const end = cutPoint(opening, start + room);
    shown.push(`${first}\t${opening.slice(start, end)}${LINE_CUT}`);
    const next = `offset ${first}, column ${end + 1}`;
    return done(`[Line ${first} has ${opening.length} characters. Go on at ${next}.]`, true);
  }
  for (const line of [opening.slice(start), ...lines.slice(first, first - 1 + limit)]) {
    const numbered = `${first + shown.length}\t${line}`;
    if (numbered.length > room && shown.length > 0) break;
    shown.push(numbered);
    room -= numbered.length + 1;
  }
  const next = first + shown.length;
  if (next > lines.length) return done();
  return done(`[It has ${lines.length} lines. Go on at offset ${next}.]`, true);
}
