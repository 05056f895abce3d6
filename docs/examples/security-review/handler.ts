import { CREDENTIALS, FLAWS, type Weakness } from "./patterns.ts";

interface Run {
  file: string;
  line: number;
  text: string;
}

const NOT_SHIPPED =
  /\.(md|mdx|rst|txt)$|(^|\/)(tests?|__tests__|fixtures?)\/|[._](test|spec)\.|(^|\/)test_/;
const COMMENT = /^\s*(\/\/|\/?\*|#)/;
/** Patterns see this much on either side of a cue, so that a minified line costs little. */
const REACH = 200;
const BATCH = 16;
const MOST_OF_A_KIND = 25;
const MOST_FOR_THE_MODEL = 40_000;

function shows([, cues, pattern]: Weakness, line: string): boolean {
  return cues.some((cue) => {
    const at = line.indexOf(cue);
    return at >= 0 && pattern.test(line.slice(Math.max(0, at - REACH), at + REACH));
  });
}

/** Plain searches of many runs at once rule out nearly everything, before any pattern is tried. */
function batchesOf(runs: Run[]): { runs: Run[]; text: string }[] {
  return Array.from({ length: Math.ceil(runs.length / BATCH) }, (_, index) => {
    const batch = runs.slice(index * BATCH, (index + 1) * BATCH);
    return { runs: batch, text: batch.map(({ text }) => text).join("\n") };
  });
}

function search(weaknesses: Weakness[], runs: Run[], inComments: boolean): { severity: string }[] {
  const batches = batchesOf(runs);
  return weaknesses.flatMap((weakness) => {
    const [severity, cues, , message] = weakness;
    const hasCue = ({ text }: { text: string }): boolean => cues.some((cue) => text.includes(cue));
    const hits = [];
    for (const { file, line, text } of batches
      .filter(hasCue)
      .flatMap((batch) => batch.runs.filter(hasCue))) {
      for (const [offset, code] of text.split("\n").entries()) {
        if (!shows(weakness, code) || (!inComments && COMMENT.test(code))) continue;
        if (hits.push({ file, line: line + offset, severity, message }) === MOST_OF_A_KIND)
          return hits;
      }
    }
    return hits;
  });
}

/** Items stay whole: skapi finds a third party's text in the model's message, to mark it as quoted. */
function thatFit(items: unknown[]): unknown[] {
  let room = MOST_FOR_THE_MODEL;
  return items.filter((item) => {
    const { length } = JSON.stringify(item);
    return length <= room && (room -= length) >= 0;
  });
}

export default async function assess(
  { added, earlier = [] }: { added: Run[]; earlier?: unknown[] },
  ctx: { llm(request: { user: object }): Promise<string> },
): Promise<object> {
  const shipped = added.filter(({ file }) => !NOT_SHIPPED.test(file));
  const hits = [...search(CREDENTIALS, added, true), ...search(FLAWS, shipped, false)];
  const grave = hits.filter(({ severity }) => severity === "high");
  const lesser = hits.filter(({ severity }) => severity !== "high");
  const report = {
    summary: `${grave.length} of high severity, ${lesser.length} of medium.`,
    findings: [...grave, ...lesser],
    blocking: grave.length > 0,
  };
  if (added.length === 0) return report;

  const user = { added: thatFit(added), earlier: thatFit(earlier) };
  return ctx.llm({ user }).then(
    (notes) => ({ ...report, notes }),
    (error: { code?: string }) => (error.code === "NO_MODEL" ? report : Promise.reject(error)),
  );
}
