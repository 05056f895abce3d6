import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { startJob, throughRestart, waitForJob } from "@skapi/client/jobs";
import { commandNews } from "@skapi/client/words/commands";
import { unfinishedError } from "@skapi/client/words/remarks";
import type { CallRequest, Job, Outcome } from "@skapi/protocol/control/calls";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { toolchainVariables } from "@skapi/protocol/toolchain-variables";
import type { CallOptions, JobOptions, WaitOptions, Workspace } from "./agent.ts";
import type { Attachment } from "./attachment.ts";

/** Keys that share a start land side by side in the core's index. */
const KEY_PREFIX = randomUUID();
let keysMade = 0;

/** The daemon has another working folder. An empty path is most likely an unset variable. */
export function fullPath(path: string): string {
  if (typeof path === "string" && path !== "") return resolve(path);
  throw new SkapiError(
    "USAGE",
    `Expected the path of a file or folder, and got ${JSON.stringify(path)}.`,
  );
}

export function workspaceRequest({
  dir,
  files,
  run,
  runWith,
  ...rest
}: Workspace): WorkspaceRequest {
  const paths = (given: Workspace["files"]): string[] | undefined =>
    given && [given].flat().map(fullPath);
  const commands = [run ?? []].flat();
  const running = { commands, with: paths(runWith), env: toolchainVariables(process.env) };
  const named = { ...rest, files: paths(files), ...(commands.length > 0 && { run: running }) };
  if (dir !== undefined) return { ...named, dir: fullPath(dir) };
  return rest.job === undefined ? { ...named, root: process.cwd() } : named;
}

export function requestOf(
  peer: string,
  skill: string,
  input: object | undefined,
  { timeoutMs, version, idempotencyKey, key, unchecked, maxPrice, workspace, session }: JobOptions,
): CallRequest {
  return {
    peer,
    skill,
    input: input as JsonObject,
    timeoutMs,
    version,
    idempotencyKey,
    key,
    unchecked,
    maxPrice,
    session,
    workspace: workspace && workspaceRequest(workspace),
  };
}

export function start(
  attachment: Attachment,
  request: CallRequest & { async?: true },
): Promise<Job> {
  return attachment.run((control, signal) => startJob(control, request, signal));
}

export function wait(
  attachment: Attachment,
  job: Job,
  options: WaitOptions,
  patient = false,
): Promise<Outcome> {
  let told: number | null = null;
  let counted = 0;
  const newsOf = commandNews();
  function onChange(changed: Job): void {
    const { progress, steps = 0 } = changed;
    if (newsOf(changed).length > 0) options.onCommand?.(changed);
    if (steps > counted) options.onStep?.((counted = steps));
    if (progress !== null && progress !== told) options.onProgress?.((told = progress));
  }
  return attachment.run(
    (control, signal) => waitForJob(control, job, { signal, onChange, patient }),
    options.signal,
  );
}

export function answeredOutput(outcome: Outcome): JsonObject {
  if (outcome.unanswered) throw unfinishedError(outcome);
  return outcome.output;
}

/** One request to the core. The key makes it safe to repeat if the core restarts meanwhile. */
function callDirectly(attachment: Attachment, request: CallRequest): Promise<Outcome> {
  if (!attachment.restarts) return attachment.request("call", request);
  const idempotencyKey = request.idempotencyKey ?? `${KEY_PREFIX} ${keysMade++}`;
  return attachment.run((control, signal) =>
    throughRestart(() => control("call", { ...request, idempotencyKey }, signal), signal),
  );
}

export async function call(
  attachment: Attachment,
  request: CallRequest,
  options: CallOptions,
): Promise<Outcome> {
  const { signal, onProgress, onStep, onCommand } = options;
  if ((signal ?? onProgress ?? onStep ?? onCommand) === undefined)
    return callDirectly(attachment, request);
  signal?.throwIfAborted();
  const job = await start(attachment, request);
  try {
    const { leftOut } = job;
    return { ...(await wait(attachment, job, options)), ...(leftOut && { leftOut }) };
  } catch (error) {
    // The caller wants to hear of its own abort, not that the core was too far gone to be told.
    if (signal?.aborted) await attachment.request("jobs/cancel", { job: job.job }).catch(() => {});
    throw error;
  }
}
