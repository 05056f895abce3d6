// After the fix: both firms review the project's files, as `skapi review` would before a merge.

import { executeRun } from "@skapi/workflow/execute";
import { judgeReview, parseReviewer, planReview, type ReviewReport } from "@skapi/workflow/review";
import { createRun } from "@skapi/workflow/store";
import type { Cast } from "./cast.ts";

export const REVIEWERS: string[] = ["quality/loose-ends", "security/sql-audit"];

export async function reviewBeforeMerge(
  cast: Cast,
  dir: string,
  signal: AbortSignal,
): Promise<ReviewReport> {
  const { control, home } = cast.orchestrator;
  const order = { reviewers: REVIEWERS.map(parseReviewer), dir };
  const plan = await planReview(control, order, { signal });
  return judgeReview(control, plan, await executeRun(control, createRun(home, plan), { signal }));
}
