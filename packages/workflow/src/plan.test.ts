import { SkapiError } from "@skapi/protocol/errors";
import { expect, test } from "vitest";
import { parseWorkflow } from "./file.ts";
import { planRun } from "./plan.ts";
import { fill } from "./template.ts";

const SKILL = {
  name: "scan",
  version: "1.0",
  inputSchema: {
    type: "object",
    required: ["text"],
    properties: {
      text: { type: "string" },
      depth: { type: "integer", maximum: 9 },
      tags: { type: "array", items: { type: "string" }, maxItems: 2 },
      options: { $ref: "#/$defs/options" },
    },
    $defs: { options: { type: "object", properties: { fast: { type: "boolean" } } } },
  },
  outputSchema: {
    type: "object",
    properties: { summary: { type: "string" }, hits: { type: "array", items: { type: "string" } } },
  },
};

async function cards(_, { peer }) {
  if (peer !== "acme") throw new SkapiError("NO_SUCH_PEER", "No peer has that name.");
  const access = [{ skill: "trial", until: null, callsLeft: 0, goneAt: "2027-01-01T00:00:00Z" }];
  const terms = { facts: [], prices: [], access };
  return { peer: { id: "1", name: "acme" }, skills: [SKILL], changes: [], refused: [], ...terms };
}

async function plan(text, inputs = {}) {
  return planRun(cards, parseWorkflow(text, "w.yaml"), { inputs: Object.entries(inputs) });
}

/** The given lines start at line 6. */
const step = (...lines) =>
  [
    "steps:",
    "  a: { peer: acme, skill: scan, input: { text: x } }",
    "  b:",
    "    peer: acme",
    "    skill: scan",
    ...lines.map((line) => `    ${line}`),
  ].join("\n");
const input = (...lines) => step("input:", ...lines.map((line) => `  ${line}`));

test.for([
  ["", "line 1: expected a workflow"],
  ["inputs:\n  id: 9007199254740993", "line 2: 9007199254740993 is too large"],
  ["steps: {}", "line 1: steps: expected 1 to 100 steps"],
  [
    "steps:\n  a:\n    skill: scan\n    input: { text: x }",
    "line 2: steps.a.peer: name the step's peer",
  ],
  [
    "steps:\n  a:\n    peer: ${{ inputs.p }}\n    skill: scan",
    "line 3: steps.a.peer: must be written out",
  ],
  [
    "steps:\n  a:\n    peer: acme\n    skill: scna",
    'line 4: steps.a.skill: acme opens no skill "scna" to you. It opens: scan',
  ],
  ["steps:\n  a: { peer: acme, skill: trial }", "trial is gone: its calls are used up"],
  ["steps:\n  a:\n    peer: acne\n    skill: scan", "line 3: steps.a.peer: No peer"],
  ["steps:\n  a: { skill: x }\n  a: { skill: y }", "line 3: Map keys must be unique"],
  ["```yaml\nsteps:\n  a: { skill: x }\n```", "line 1: this is Markdown's fence"],
  ["steps:\n  a:\n    peer:\u00A0acme\n    skill: scan", "line 3: it has a no-break space"],
  ["steps: &all\n  a: *all", "an alias cannot be resolved"],
  [
    `${input("text: x")}\nokr:\n  name: x\n  deadline: soon`,
    "line 10: okr.deadline: expected a duration",
  ],
  [`${input("text: x")}\nfail_if: steps.a.hits`, "line 8: fail_if: expected one reference"],
  [step("inptu: {}"), "line 6: steps.b.inptu: unknown key"],
  [step("timeout: 30"), "line 6: steps.b.timeout: expected a duration"],
  [step("version: 1.0"), "line 6: steps.b.version: expected a version in quotes"],
  [step('version: "2"'), 'line 6: steps.b.version: acme serves version "1.0"'],
  [step("needs: c"), 'line 6: steps.b.needs: there is no step "c"'],
  [step("input: { text: ${{ steps.a.summary }} }"), "line 6: inside { } or [ ], put quotes"],
  [input("depth: 1"), "line 6: steps.b.input: the skill needs: text"],
  [
    input("text: x", "dept: 1"),
    'line 8: steps.b.input.dept: the skill\'s input has no field "dept"',
  ],
  [input("text: ${{ steps.a.summary }}", "depth: 10"), "line 8: steps.b.input.depth: must be <= 9"],
  [
    input("text: x", "options:", "  fast: 1"),
    "line 9: steps.b.input.options.fast: must be boolean",
  ],
  [input("text: x", "tags: [a, b, c]"), "line 6: steps.b.input: tags must NOT have more than 2"],
  [
    input("text: ${{ steps.a.sumary }}"),
    'line 7: steps.b.input.text: steps.a has no field "sumary"',
  ],
  [input("text: ${{ steps.a.hits }}"), "its type is array, and the skill takes string"],
  [input("text: ${{ steps.c.hits }}"), 'line 7: steps.b.input.text: there is no step "c"'],
  [input("text: ${{ steps.b.summary }}"), "line 3: steps.b: steps wait in a circle"],
  [input("text: See ${{ steps.a.summary }}"), "a step's output must be a whole value"],
  [input("text: ${{ inputs.x }}"), 'there is no input "x"'],
  [input("text: ${{ env.HOME }}"), "write ${{ inputs.NAME }}"],
  [input("text: ${{ inputs.x"), "write ${{ inputs.NAME }}"],
])("refuses with %$: $1", async ([text, cause]) => {
  await expect(plan(text)).rejects.toMatchObject({
    code: "BAD_WORKFLOW",
    message: expect.stringContaining(cause),
  });
});

test("lists every problem at once, in the file's order", async () => {
  await expect(plan(input("text: 1", "dept: 1", "tags: x"))).rejects.toThrow(
    /line 7.*\n.*line 8.*\n.*line 9/,
  );
});

test("reads inputs as the schema's types, and never as templates", async () => {
  const text = `inputs: { name: null, depth: 3, fast: null }\n${input(
    "text: Hello ${{ inputs.name }}, $${{ kept }}",
    "depth: ${{ inputs.depth }}",
    'options: { fast: "${{ inputs.fast }}" }',
    'tags: ["${{ steps.a.hits[0] }}"]',
  )}`.replaceAll("\n", "\r\n");
  const { steps } = await plan(text, { name: "${{ steps.a.summary }} $&", fast: "true" });
  expect(steps[1].needs).toEqual(["a"]);
  expect(fill(steps[1].input, ({ path }, pointer) => `${path.join()} at ${pointer}`)).toEqual({
    text: "Hello ${{ steps.a.summary }} $&, ${{ kept }}",
    depth: 3,
    options: { fast: true },
    tags: ["hits,0 at /tags/0"],
  });
});

test("a missing or unknown input is a usage error", async () => {
  const text = `inputs:\n  diff:\n${input("text: x")}`;
  await expect(plan(text)).rejects.toMatchObject({
    code: "USAGE",
    message: expect.stringContaining("diff=@FILE"),
  });
  await expect(plan(text, { dif: "" })).rejects.toThrow('no input "dif". It takes: diff');
});
