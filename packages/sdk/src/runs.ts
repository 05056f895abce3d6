import { readTextFile } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import type { Control } from "@skapi/protocol/control-api";
import { SkapiError } from "@skapi/protocol/errors";
import { MIB } from "@skapi/protocol/units";
import { costFault } from "@skapi/workflow/cost";
import { executeRun } from "@skapi/workflow/execute";
import { parseWorkflow } from "@skapi/workflow/file";
import { type Plan, planRun } from "@skapi/workflow/plan";
import { judgeReview, parseReviewer, planReview } from "@skapi/workflow/review";
import { createRun, loadRun, type WorkflowRun } from "@skapi/workflow/store";
import type { Agent, PlanOptions } from "./agent.ts";
import type { Attachment } from "./attachment.ts";
import { fullPath, workspaceRequest } from "./calls.ts";

export function runMethods(attachment: Attachment, home: Home): Pick<Agent, "run" | "review"> {
  async function begin(
    planning: Promise<Plan>,
    { maxPrice, onRun }: PlanOptions,
  ): Promise<WorkflowRun> {
    const plan = await planning;
    const tooDear = costFault(plan.steps, maxPrice);
    if (tooDear) throw tooDear;
    const run = createRun(home, plan);
    onRun?.(run.id);
    return run;
  }
  return {
    run(workflow, options = {}) {
      const { inputs = {}, workspace, key } = options;
      function plan(control: Control, path: string, signal: AbortSignal): Promise<Plan> {
        const texts = Object.entries(inputs).map(
          ([name, value]) =>
            [name, typeof value === "string" ? value : JSON.stringify(value)] as const,
        );
        const given = { inputs: texts, files: workspaceRequest(workspace ?? {}), key, signal };
        return planRun(control, parseWorkflow(readTextFile(fullPath(path), MIB), path), given);
      }
      return attachment.run(async (control, signal) => {
        const run =
          typeof workflow === "string"
            ? await begin(plan(control, workflow, signal), options)
            : loadRun(home, workflow.resume);
        return executeRun(control, run, { signal });
      }, options.signal);
    },

    review(reviewers, options = {}) {
      const { dir = ".", base, chain, failOn, request, key } = options;
      return attachment.run(async (control, signal) => {
        function plan(names: readonly string[]): Promise<Plan> {
          const order = { dir: fullPath(dir), base, chain, failOn, request };
          return planReview(
            control,
            { ...order, reviewers: names.map(parseReviewer) },
            { key, signal },
          );
        }
        if (typeof reviewers === "string")
          throw new SkapiError(
            "USAGE",
            'Give the reviewers as a list, such as ["acme/code-review"].',
          );
        const run =
          "resume" in reviewers
            ? loadRun(home, reviewers.resume)
            : await begin(plan(reviewers), options);
        return judgeReview(control, run.plan, await executeRun(control, run, { signal }));
      }, options.signal);
    },
  };
}
