// An interpreter that reports a fault names a file and a line, and quotes the source from there.

import { posix } from "node:path";
import { unlessThrown } from "@skapi/protocol/result";

const HIDDEN = "[source not shown]";
/** `", line 3`, `:3` or `: line 3`, also where a script has put the report into JSON. */
const PLACE = String.raw`/([^\n":]+?)(?:\\?", line |:|: (?:eval: )?line | line )(\d+)`;
/** A report may quote a statement of several lines, and Node also what stands before it. */
const [LINES_BEFORE, LINES_AFTER] = [3, 12];
/** With it, bash prints each line as it reads it. */
const VERBOSE = /\bset +(?:-[a-z]*v|-o +verbose)/;
/** Node quotes the expression of a failed assertion. */
const ASSERTION = /(?<=evaluated to a falsy value:)[^]{0,2000}?(?=\n +at )/g;

/** Node shows only a part of a long line. */
function quotes(shown: string, source: string): boolean {
  return shown !== "" && (shown === source || (shown.length > 40 && source.includes(shown)));
}

/**
 * A script's output, less the source that reports in it quote. `root` is the skill's folder as the
 * script saw it, and `sources` has the scripts that a model may not see.
 */
export function withoutSource(
  output: string,
  root: string,
  sources: ReadonlyMap<string, string>,
): string {
  if (!output.includes(root)) return output;
  const report = new RegExp(RegExp.escape(root) + PLACE, "g");
  const lines = output.replaceAll(ASSERTION, ` ${HIDDEN}`).split("\n");
  const split = new Map<string, string[]>();
  for (const [at, line] of lines.entries()) {
    for (const [, given = "", number] of line.matchAll(report)) {
      const name = posix.normalize(unlessThrown(() => decodeURI(given)) ?? given);
      if (!split.has(name))
        split.set(
          name,
          sources
            .get(name)
            ?.split("\n")
            .map((one) => one.trim()) ?? [],
        );
      const [source, place] = [split.get(name)!, Number(number) - 1];
      const near = source.slice(Math.max(0, place - LINES_BEFORE), place + LINES_AFTER);
      // bash quotes on the report's own line.
      const own = source[place] ?? "";
      if (own.includes(" ")) lines[at] = lines[at]!.replaceAll(own, HIDDEN);
      for (const [after, shown] of lines.slice(at + 1, at + 1 + LINES_AFTER).entries()) {
        if (near.some((one) => quotes(shown.trim(), one))) lines[at + 1 + after] = HIDDEN;
      }
    }
  }
  return lines.join("\n");
}

/** Less the lines of the shell scripts that have themselves echoed. */
export function withoutEcho(output: string, sources: ReadonlyMap<string, string>): string {
  const echoed = new Set(
    [...sources.values()].filter((text) => VERBOSE.test(text)).flatMap((text) => text.split("\n")),
  );
  if (echoed.size === 0) return output;
  return output
    .split("\n")
    .filter((line) => !echoed.has(line))
    .join("\n");
}
