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
const MOST_OF_A_KIND = 25;
const MOST_FOR_THE_MODEL = 40_000;

/** The numbers of the lines on which a weakness shows. */
function* linesWith([, cues, pattern]: Weakness, run: Run, inComments: boolean): Generator<number> {
  const present = cues.filter((cue) => run.text.includes(cue));
  if (present.length === 0) return;
  for (const [offset, text] of run.text.split("\n").entries()) {
    const shows = present.some((cue) => {
      const at = text.indexOf(cue);
      return at >= 0 && pattern.test(text.slice(Math.max(0, at - REACH), at + REACH));
    });
    if (shows && (inComments || !COMMENT.test(text))) yield run.line + offset;
  }
}

function search(weakness: Weakness, runs: Run[], inComments: boolean): { severity: string }[] {
  const [severity, , , message] = weakness;
  const hits = [];
  for (const run of runs) {
    for (const line of linesWith(weakness, run, inComments)) {
      if (hits.push({ file: run.file, line, severity, message }) === MOST_OF_A_KIND) return hits;
    }
  }
  return hits;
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
  const hits = [
    ...CREDENTIALS.flatMap((weakness) => search(weakness, added, true)),
    ...FLAWS.flatMap((weakness) => search(weakness, shipped, false)),
  ];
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
