import { errorInfo, resumableError, type SkapiError } from "@skapi/protocol/errors";
import type { Answer } from "../exchanges/exchange.ts";
import type { JobChanges } from "../files/job-changes.ts";
import { type BillParts, closeBill } from "./job-bill.ts";
import { commandsIn, type JobRecord } from "./job-store.ts";
import { pausedAfter } from "./paused-job.ts";
import { withWorkSoFar } from "./result.ts";

/** Closes a job's bill, and gives what its record is to say. `answer` is the owner's last, if one came. */
export function endJob(
  parts: BillParts & { workspaces: { changes: Pick<JobChanges, "read"> } },
  record: JobRecord,
  answer: Answer,
  failure: SkapiError | undefined,
): Partial<JobRecord> {
  const { id, plan, remarks } = record;
  const chargedAs = closeBill(parts, record, answer, failure === undefined);
  const commands = commandsIn(plan);
  const hasChanges = commands !== undefined && parts.workspaces.changes.read(record) !== undefined;
  const paused = pausedAfter(record, answer, failure?.code, chargedAs, hasChanges);
  const isKept = paused?.kind === "cut_off" && (answer ?? plan.follows?.resumes);
  const error = failure ? errorInfo(isKept ? resumableError(failure, id) : failure) : null;
  if (error && plan.requestId !== undefined) error.job = id;
  if (error && hasChanges) error.message = withWorkSoFar(parts.store, record, error.message);
  const { suggested = [] } = plan.files?.run?.jail ?? {};
  return {
    state: failure ? "failed" : "done",
    plan: { ...plan, paused },
    finished_at: Date.now(),
    error,
    remarks: commands
      ? { ...remarks, commands, ...(suggested.length > 0 && { suggested }) }
      : remarks,
  };
}
