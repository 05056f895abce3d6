import { isLeftOpen, startJob } from "@skapi/client/jobs";
import type { Control } from "@skapi/protocol/control-api";
import type { Job, Outcome } from "@skapi/protocol/control/calls";
import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { followJob } from "./follow-job.ts";
import { wasShutDown } from "./interrupt.ts";
import { note, showLive, styled, whileWaiting } from "./terminal.ts";
import { leftOutLines, suggestedLines } from "./views/files.ts";
import { ignoredLines } from "./views/value.ts";

/** A quicker call prints nothing but its answer. */
const NAME_JOB_AFTER_MS = SECOND;

/** Says what is not sent, but for the files that are `named` already. */
export async function startCall(
  control: Control,
  request: Parameters<typeof startJob>[1],
  named: Set<string> = new Set(),
): Promise<Job> {
  const { dir, files } = request.workspace ?? {};
  const starting = startJob(control, request);
  const started = await ((dir ?? files) ? whileWaiting("Reading the files", starting) : starting);
  const leftOut = started.leftOut?.filter(({ path }) => !named.has(path) && named.add(path));
  if (started.rejoined)
    note(
      `The same call left job ${started.job} behind, so this waits for that and starts no other.`,
    );
  const suggested = started.suggested?.filter(({ path }) => !named.has(path) && named.add(path));
  note(...ignoredLines(started.ignored), ...leftOutLines(leftOut), ...suggestedLines(suggested));
  return started;
}

/** Ctrl-C cancels the call. After any other `signal` it goes on, if anyone is left to collect it. */
export async function finishCall(
  control: Control,
  started: Job,
  signal: AbortSignal,
  isGuest = false,
): Promise<Outcome> {
  const { job, leftOut } = started;
  const wait = `skapi jobs wait ${job}`;
  using _ = setTimeout(() => {
    showLive("");
    note(styled("dim", isGuest ? `Job ${job}.` : `If this command is closed, go on with: ${wait}`));
  }, NAME_JOB_AFTER_MS);
  const outcome = await followJob(control, started, signal).catch(async (error: unknown) => {
    if (isGuest && isLeftOpen(error)) await control("jobs/cancel", { job });
    if (!signal.aborted) throw isGuest ? wordedForGuest(error, started) : error;
    if (wasShutDown() && !isGuest)
      throw new SkapiError("NO_ANSWER", `The job goes on. Wait for it with: ${wait}`, { job });
    if (started.key === undefined) note("Cancelling the call.");
    const { state, peer } = await control("jobs/cancel", { job });
    if (state === "done" || state === "failed") return control("jobs/wait", { job });
    const message = `The call is cancelled, but ${peer.name} has not confirmed, so it may still run.`;
    throw new SkapiError("CANCELLED", message);
  });
  return { ...outcome, ...(leftOut && { leftOut }) };
}

/** A throwaway identity is gone by the time that the owner has looked, or is back. */
export function wordedForGuest(
  error: unknown,
  { job, peer, key }: Pick<Job, "job" | "peer" | "key">,
): unknown {
  if (isLeftOpen(error)) {
    const next = key
      ? "To get its result, run this again with the same key."
      : `A throwaway identity cannot come back for job ${job}, so it is cancelled.`;
    const silent = `${peer.name} took the call, and has since gone silent. ${next}`;
    return new SkapiError("NO_ANSWER", silent);
  }
  if (errorInfo(error).code !== "HELD") return error;
  const again = key
    ? "Ask its owner to look at what is held, and then run this again with the same key."
    : `Ask its owner to look at job ${job}, and then run this again.`;
  return new SkapiError(
    "HELD",
    `The leak guard holds the result until ${peer.name} has looked at it, and a throwaway identity cannot collect it. Nothing was charged. ${again}`,
  );
}
