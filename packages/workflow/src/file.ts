import { offsetOf, parseYaml } from "@skapi/host/yaml-text";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { Payload } from "@skapi/protocol/json-shape";
import { inexactMessage, isExact } from "@skapi/protocol/json-text";
import { parseTier } from "@skapi/protocol/tier";
import { DAY, KIB, LONGEST_DURATION, parseDuration, parseSize } from "@skapi/protocol/units";
import { visit, type YAMLError } from "yaml";
import { z } from "zod";

/** Where something stands in the file: keys and list positions, from the top. */
export type Position = readonly PropertyKey[];

export interface Problem {
  at: Position;
  cause: string;
}

const MOST_STEPS = 100;
const MOST_PROBLEMS = 20;

function amount(
  parse: (text: string) => number | undefined,
  least: number,
  most: number,
  expected: string,
): z.ZodType<number> {
  return z
    .unknown()
    .transform((given) => parse(String(given)))
    .pipe(
      z
        .number(`expected ${expected}`)
        .min(least, `expected ${expected}`)
        .max(most, `expected ${expected}`),
    );
}

function named<Value>(value: z.ZodType<Value>, expected: string): z.ZodType<Map<string, Value>> {
  const error = (issue: { code?: string }): string =>
    issue.code === "invalid_key"
      ? "a name is a letter, then letters, digits, _ or -"
      : `expected ${expected}`;
  return z
    .record(z.string().regex(/^[A-Za-z][\w-]{0,63}$/), value, { error })
    .transform((record) => new Map(Object.entries(record)));
}

const Fixed = z
  .string("expected a name")
  .min(1)
  .refine((text) => !text.includes("${{"), "must be written out: no value can choose it");

const StepEntry = z.strictObject({
  peer: Fixed.optional(),
  skill: Fixed,
  version: z.string('expected a version in quotes, such as "1.0"').optional(),
  input: Payload.nullish(),
  context: Payload.optional(),
  answer: z.literal("findings", "expected findings").optional(),
  workspace: z.string("expected ${{ files }}, ${{ steps.NAME.files }} or empty").optional(),
  needs: z.union([z.string().transform((name) => [name]), z.array(z.string())]).default([]),
  timeout: amount(parseDuration, 1, DAY, "a duration such as 30s or 5m, up to 24h").optional(),
  forward_limit: amount(parseSize, KIB, Infinity, "a size such as 2 MiB, at least 1 KiB").default(
    64 * KIB,
  ),
});
export type StepEntry = z.infer<typeof StepEntry>;

const OkrEntry = z.strictObject({
  name: Fixed.max(100),
  objective: z.string().max(2000).optional(),
  deadline: amount(
    parseDuration,
    1000,
    LONGEST_DURATION,
    "a duration such as 15m or 2h",
  ).optional(),
  tier: z
    .string()
    .transform(parseTier)
    // Finishing an OKR takes away one tier, so PRIVILEGED would leave INTERNAL behind.
    .pipe(z.enum(["KNOWN", "INTERNAL"], "expected known or internal"))
    .optional(),
});

const Definition = z.strictObject(
  {
    inputs: named(z.json(), "names, each with its default or with nothing").nullish(),
    okr: OkrEntry.optional(),
    steps: named(StepEntry, "a name for each step, with its peer and skill below it").refine(
      ({ size }) => size > 0 && size <= MOST_STEPS,
      `expected 1 to ${MOST_STEPS} steps`,
    ),
    outputs: Payload.optional(),
    changes: z.string("expected a reference such as ${{ steps.fix.files }}").optional(),
    fail_if: z.string("expected a reference such as ${{ steps.scan.findings }}").optional(),
  },
  {
    error: ({ code }) => (code === "invalid_type" ? "expected a workflow, with steps:" : undefined),
  },
);

export interface Workflow extends z.infer<typeof Definition> {
  /** One error that lists the problems, each with its line. */
  refuse(problems: readonly Problem[]): SkapiError;
}

function problemsOf(issue: z.core.$ZodIssue): Problem[] {
  if (issue.code !== "unrecognized_keys") return [{ at: issue.path, cause: issue.message }];
  const [section] = issue.path;
  const { shape } = section === undefined ? Definition : section === "okr" ? OkrEntry : StepEntry;
  const cause = `unknown key. Here a workflow takes: ${Object.keys(shape).join(", ")}`;
  return issue.keys.map((key) => ({ at: [...issue.path, key], cause }));
}

function explain({ code, message, pos: [offset] }: YAMLError, text: string): string {
  if (code === "MULTIPLE_DOCS") return "a workflow is one YAML document, and --- starts another";
  const line = text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1)[0] ?? "";
  if (line.startsWith("```")) return "this is Markdown's fence. Delete the ``` lines";
  const braces = text.slice(Math.max(0, offset - 2), offset + 3).includes("${{");
  return braces ? 'inside { } or [ ], put quotes around "${{ ... }}"' : message;
}

/** `source` names the text in errors. */
export function parseWorkflow(saved: string, source: string): Workflow {
  const { document, text, lineAt, oddSpace } = parseYaml(saved, { stringKeys: true });
  const fail = (faults: { offset: number; cause: string }[]): SkapiError => {
    const lines = faults
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, cause }) => `${source}, line ${lineAt(offset)}: ${cause}`);
    const more =
      lines.length > MOST_PROBLEMS ? [`... and ${lines.length - MOST_PROBLEMS} more`] : [];
    return new SkapiError("BAD_WORKFLOW", [...lines.slice(0, MOST_PROBLEMS), ...more].join("\n"));
  };
  const refuse = (problems: readonly Problem[]): SkapiError =>
    fail(
      problems.map(({ at, cause }) => ({
        offset: offsetOf(document.contents, at) ?? 0,
        cause: at.length > 0 ? `${at.join(".")}: ${cause}` : cause,
      })),
    );

  if (oddSpace) throw fail([oddSpace]);
  const [broken] = document.errors;
  if (broken) throw fail([{ offset: broken.pos[0], cause: explain(broken, text) }]);
  visit(document, {
    Scalar(_, { value, source: written = "", range }) {
      if (typeof value !== "number" || (Number.isFinite(value) && isExact(written))) return;
      throw fail([{ offset: range?.[0] ?? 0, cause: inexactMessage(written) }]);
    },
  });
  let plain: unknown;
  try {
    // Through JSON, which refuses an alias that holds itself.
    plain = JSON.parse(JSON.stringify(document.toJS()));
  } catch (error) {
    throw fail([
      { offset: 0, cause: `an alias cannot be resolved: ${messageOf(error).split("\n")[0]}` },
    ]);
  }
  const parsed = Definition.safeParse(plain);
  if (!parsed.success) throw refuse(parsed.error.issues.flatMap(problemsOf));
  return { ...parsed.data, refuse };
}
