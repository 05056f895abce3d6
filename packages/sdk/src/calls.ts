import { randomUUID } from "node:crypto";
import { startJob, throughRestart, waitForJob } from "@skapi/client/jobs";
import type { CallRequest, Job } from "@skapi/protocol/control/calls";
import type { JsonObject } from "@skapi/protocol/json";
import type { CallOptions, JobOptions, WaitOptions } from "./agent.ts";
import type { Attachment } from "./attachment.ts";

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

export function start(
  attachment: Attachment,
  request: CallRequest & { async?: true },
): Promise<Job> {
  return attachment.run((control, signal) => startJob(control, request, signal));
}

export function wait(attachment: Attachment, job: Job, options: WaitOptions): Promise<JsonObject> {
  let told: number | null = null;
  function onChange({ progress }: Job): void {
    if (progress !== null && progress !== told) options.onProgress?.((told = progress));
  }
  return attachment.run(
    async (control, signal) => (await waitForJob(control, job, { signal, onChange })).output,
    options.signal,
  );
}

/** One request to the core. The key makes it safe to repeat if the core restarts meanwhile. */
async function callDirectly(attachment: Attachment, request: CallRequest): Promise<JsonObject> {
  if (!attachment.restarts) return (await attachment.request("call", request)).output;
  const idempotencyKey = request.idempotencyKey ?? `${KEY_PREFIX} ${keysMade++}`;
  const { output } = await attachment.run((control, signal) =>
    throughRestart(() => control("call", { ...request, idempotencyKey }, signal), signal),
  );
  return output;
}

export async function call(
  attachment: Attachment,
  request: CallRequest,
  options: CallOptions,
): Promise<JsonObject> {
  const { signal, onProgress } = options;
  if (signal === undefined && onProgress === undefined) return callDirectly(attachment, request);
  signal?.throwIfAborted();
  const job = await start(attachment, request);
  try {
    return await wait(attachment, job, options);
  } catch (error) {
    // The caller wants to hear of its own abort, not that the core was too far gone to be told.
    if (signal?.aborted) await attachment.request("jobs/cancel", { job: job.job }).catch(() => {});
    throw error;
  }
}
