import { OutOfReach } from "@skapi/host/loopback/client";
import { retry } from "@skapi/host/retry";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest, Job, Outcome, Rejoin } from "@skapi/protocol/control/calls";
import { errorFrom, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";

/** Longer than a supervisor takes to bring a core back. */
const RESTART_PATIENCE_MS = 30 * SECOND;
const RETRY_MS = 100;
/** A request that was open for this long had reached a core, so its failure is another restart. */
const RECOVERED_MS = 5 * SECOND;

export interface Watching {
  /** Stops the waiting, not the job. */
  signal?: AbortSignal | undefined;
  onChange?: ((job: Job) => void) | undefined;
  /** Waits through a hold and an owner's long silence, which otherwise reject with the job's id. */
  patient?: boolean | undefined;
}

/** Repeats a request, which must be safe to repeat, while the core restarts. */
export function throughRestart<Value>(
  request: () => Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  let [giveUpAt, failedAt] = [0, -Infinity];
  function pauseAfter(error: unknown): number | undefined {
    if (error instanceof OutOfReach) return undefined;
    if (Date.now() - failedAt > RECOVERED_MS) giveUpAt = Date.now() + RESTART_PATIENCE_MS;
    failedAt = Date.now();
    const isDown = error instanceof SkapiError && error.code === "DAEMON_DOWN";
    return isDown && Date.now() <= giveUpAt ? RETRY_MS : undefined;
  }
  return retry(request, { pauseAfter, signal });
}

/** Starts one job, however often the request has to be repeated. */
export function startJob(
  control: Control,
  request: CallRequest & { async?: boolean | undefined; rejoin?: Rejoin | undefined },
  signal?: AbortSignal,
): Promise<Job> {
  const keyed = { ...request, idempotencyKey: request.idempotencyKey ?? crypto.randomUUID() };
  return throughRestart(() => control("jobs/start", keyed, signal), signal);
}

/** Like `startJob`, for the call that carries on a job that was cut off. */
export function resumeJob(
  control: Control,
  { job, timeoutMs }: { job: string; timeoutMs?: number | undefined },
  signal?: AbortSignal,
): Promise<Job> {
  const keyed = { job, timeoutMs, idempotencyKey: crypto.randomUUID() };
  return throughRestart(() => control("jobs/resume", keyed, signal), signal);
}

/** A job gets a new id with each answer or resumption, and a model may hold on to an earlier one. */
export async function currentCall(control: Control, job: Job): Promise<Job> {
  const { goesOnAs } = job;
  return goesOnAs ? throughRestart(() => control("jobs/watch", { job: goesOnAs })) : job;
}

/** An earlier call's changes would pass for the job's. A user has seen neither, so none is chosen for them. */
export async function refuseOutdated(control: Control, job: Job): Promise<void> {
  const latest = await currentCall(control, job);
  if (latest !== job && latest.state !== "failed")
    throw new SkapiError(
      "CONFLICT",
      `Job ${job.job} went on as job ${latest.job}, which has its later work. Use that id.`,
    );
}

/** The wait has ended because the job's owner is silent, and the job has not. */
export function isLeftOpen(error: unknown): boolean {
  return error instanceof SkapiError && error.code === "NO_ANSWER" && error.job !== undefined;
}

function hasEnded({ state }: Job): boolean {
  return state === "done" || state === "failed";
}

/** Resolves with the job's outcome or rejects with its error, even if the core restarts meanwhile. */
export async function waitForJob(
  control: Control,
  started: Job,
  { signal, onChange, patient }: Watching = {},
): Promise<Outcome> {
  const { job } = started;
  let latest = started;
  async function watchUntil(isOver: (now: Job) => boolean, stop = signal): Promise<void> {
    while (!isOver(latest)) {
      const { revision } = latest;
      latest = await throughRestart(() => control("jobs/watch", { job, revision }, stop), stop);
      onChange?.(latest);
    }
  }
  const outcome = (): Promise<Outcome> =>
    throughRestart(() => control("jobs/wait", { job }, signal), signal);

  onChange?.(latest);
  const isOverdue = ({ error }: Job): boolean => !patient && error?.code === "NO_ANSWER";
  await watchUntil((now) => hasEnded(now) || now.state === "held" || isOverdue(now));
  if (hasEnded(latest)) return outcome();
  if (!patient && latest.error) throw errorFrom(latest.error);
  // The core asks for a held result only while `jobs/wait` is open.
  const over = new AbortController();
  watchUntil(hasEnded, over.signal).catch(() => {});
  return outcome().finally(() => over.abort());
}
