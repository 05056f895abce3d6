import { retry } from "@skapi/host/retry";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest, Job, Outcome } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";

/** Longer than a supervisor takes to bring a core back. */
const RESTART_PATIENCE_MS = 30 * SECOND;
const RETRY_MS = 100;

export interface Watching {
  /** Stops the waiting, not the job. */
  signal?: AbortSignal | undefined;
  onChange?: ((job: Job) => void) | undefined;
}

/** Repeats a request, which must be safe to repeat, while the core restarts. */
export function throughRestart<Value>(
  request: () => Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  let giveUpAt: number | undefined;
  function pauseAfter(error: unknown): number | undefined {
    giveUpAt ??= Date.now() + RESTART_PATIENCE_MS;
    const isDown = error instanceof SkapiError && error.code === "DAEMON_DOWN";
    return isDown && Date.now() <= giveUpAt ? RETRY_MS : undefined;
  }
  return retry(request, { pauseAfter, signal });
}

/** Starts one job, however often the request has to be repeated. */
export function startJob(
  control: Control,
  request: CallRequest & { async?: boolean | undefined },
  signal?: AbortSignal,
): Promise<Job> {
  const keyed = { ...request, idempotencyKey: request.idempotencyKey ?? crypto.randomUUID() };
  return throughRestart(() => control("jobs/start", keyed, signal), signal);
}

/** Resolves with the job's outcome or rejects with its error, even if the core restarts meanwhile. */
export async function waitForJob(
  control: Control,
  started: Job,
  { signal, onChange }: Watching = {},
): Promise<Outcome> {
  const { job } = started;
  let latest = started;
  onChange?.(latest);
  while (latest.state !== "done" && latest.state !== "failed") {
    const { revision } = latest;
    latest = await throughRestart(() => control("jobs/watch", { job, revision }, signal), signal);
    onChange?.(latest);
  }
  return throughRestart(() => control("jobs/wait", { job }, signal), signal);
}
