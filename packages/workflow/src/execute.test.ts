import { expect, test } from "vitest";
import { executeRun } from "./execute.ts";
import { parseWorkflow } from "./file.ts";
import { planRun } from "./plan.ts";

test("a run says which step's answer was cut off or withheld, and what each cost", async () => {
  const charged = { amount: "0.35", currency: "USD" };
  const skills = [{ name: "scan", inputSchema: {}, outputSchema: {} }];
  const none = { changes: [], refused: [], facts: [], prices: [], access: [] };
  const answers = {
    discover: { peer: { id: "1", name: "acme" }, skills, ...none },
    "jobs/start": { job: "j", state: "done" },
    "jobs/wait": { job: "j", output: {}, notes: ["withheld", "cut_off"], charged },
  };
  const control = async (route) => answers[route];
  const workflow = parseWorkflow("steps:\n  a: { peer: acme, skill: scan }", "w.yaml");
  const plan = await planRun(control, workflow, { inputs: [] });

  const report = await executeRun(control, {
    id: "r",
    plan,
    once: (_, work) => work(),
    recorded() {},
  });
  expect(report.steps).toMatchObject([{ notes: ["withheld", "cut_off"], charged }]);
  expect(report.warnings).toEqual([
    expect.stringMatching(/^Step a: .* withheld/),
    expect.stringMatching(/^Step a: .* cut off/),
  ]);
});
