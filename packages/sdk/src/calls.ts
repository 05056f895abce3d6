import { randomUUID } from "node:crypto";
import { startJob, throughRestart, waitForJob } from "@skapi/client/jobs";
import type { CallRequest, Job } from "@skapi/protocol/control/calls";
import type { JsonObject } from "@skapi/protocol/json";
import type { CallOptions, JobOptions, WaitOptions } from "./agent.ts";
import type { Session } from "./session.ts";

/** Keys that share a start land side by side in the core's index. */
const KEY_PREFIX = randomUUID();
let keysMade = 0;

export function requestOf(
  peer: string,
  skill: string,
  input: object | undefined,
  { timeoutMs, version, idempotencyKey, unchecked }: JobOptions,
): CallRequest {
  return { peer, skill, input: input as JsonObject, timeoutMs, version, idempotencyKey, unchecked };
}

export function start(session: Session, request: CallRequest & { async?: true }): Promise<Job> {
  return session.run((control, signal) => startJob(control, request, signal));
}

export function wait(session: Session, job: Job, options: WaitOptions): Promise<JsonObject> {
  let told: number | null = null;
  function onChange({ progress }: Job): void {
    if (progress !== null && progress !== told) options.onProgress?.((told = progress));
  }
  return session.run(
    (control, signal) => waitForJob(control, job, { signal, onChange }),
    options.signal,
  );
}

/** One request to the core. The key makes it safe to repeat if the core restarts meanwhile. */
async function callDirectly(session: Session, request: CallRequest): Promise<JsonObject> {
  if (!session.restarts) return (await session.request("call", request)).output;
  const idempotencyKey = request.idempotencyKey ?? `${KEY_PREFIX} ${keysMade++}`;
  const { output } = await session.run((control, signal) =>
    throughRestart(() => control("call", { ...request, idempotencyKey }, signal), signal),
  );
  return output;
}

export async function call(
  session: Session,
  request: CallRequest,
  options: CallOptions,
): Promise<JsonObject> {
  const { signal, onProgress } = options;
  if (signal === undefined && onProgress === undefined) return callDirectly(session, request);
  signal?.throwIfAborted();
  const job = await start(session, request);
  try {
    return await wait(session, job, options);
  } catch (error) {
    // The caller wants to hear of its own abort, not that the core was too far gone to be told.
    if (signal?.aborted) await session.request("jobs/cancel", { job: job.job }).catch(() => {});
    throw error;
  }
}
