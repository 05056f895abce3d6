import { startJob } from "@skapi/client/jobs";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest, Job, Outcome } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import { followJob } from "./follow-job.ts";
import { note, whileWaiting } from "./terminal.ts";
import { leftOutLines } from "./views/files.ts";
import { ignoredLines } from "./views/value.ts";

/** Says what is not sent, but for the files that are `named` already. */
export async function startCall(
  control: Control,
  request: CallRequest & { async?: true },
  named: Set<string> = new Set(),
): Promise<Job> {
  const { dir, files } = request.workspace ?? {};
  const starting = startJob(control, request);
  const started = await ((dir ?? files) ? whileWaiting("Reading the files", starting) : starting);
  const leftOut = started.leftOut?.filter(({ path }) => !named.has(path) && named.add(path));
  note(...ignoredLines(started.ignored), ...leftOutLines(leftOut));
  return started;
}

/** Waits for a call's outcome. `signal` cancels the call. */
export async function finishCall(
  control: Control,
  started: Job,
  signal: AbortSignal,
): Promise<Outcome> {
  const { job, leftOut } = started;
  const outcome = await followJob(control, started, signal).catch(async (error: unknown) => {
    if (!signal.aborted) throw error;
    note("Cancelling the call.");
    const { state, peer } = await control("jobs/cancel", { job });
    if (state === "done" || state === "failed") return control("jobs/wait", { job });
    const message = `The call is cancelled, but ${peer.name} has not confirmed, so it may still run.`;
    throw new SkapiError("CANCELLED", message);
  });
  return { ...outcome, ...(leftOut && { leftOut }) };
}

/** A throwaway identity is gone by the time that the owner has looked. */
export function heldForGuest({ job, peer }: Pick<Job, "job" | "peer">): SkapiError {
  return new SkapiError(
    "HELD",
    `The leak guard holds the result until ${peer.name} has looked at it, and a throwaway identity cannot collect it. Nothing was charged. Ask its owner to look at job ${job}, and then run this again.`,
  );
}
