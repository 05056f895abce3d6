import type { ServerContext } from "@modelcontextprotocol/server";
import { oneLine } from "@skapi/client/words/printable";
import { progressText } from "@skapi/client/words/remarks";
import type { Job } from "@skapi/protocol/control/calls";
import { formatSize, SECOND } from "@skapi/protocol/units";
import type { Waiter } from "./calls.ts";
import type { ClientTraits } from "./clients.ts";
import type { ExactInput } from "./exact-input.ts";

const SIGN_OF_LIFE_MS = 5 * SECOND;
/** MCP wants each notification to show more progress than the last, and a step has no fraction. */
const NUDGE = 1e-6;
/** MCP has a client cancel at its time limit too, and only the reason tells that apart. */
const TIME_LIMIT = /time[d _-]*out|deadline/i;

/** A request that goes on after a form has the time that it had left. */
const patience = new WeakMap<AbortSignal, AbortSignal>();

function messageOf(job: Job): string {
  const { transfer, acceptedAt } = job;
  if (job.state === "held") return "Held until the skill's owner has looked at it";
  const running = job.commands?.find(({ ms }) => ms === undefined);
  if (running) return `Running here: ${oneLine(running.command)}`;
  if (transfer === undefined || job.silentSince) {
    const isRunning = acceptedAt && !job.queued && !job.silentSince;
    return `${isRunning ? "Running" : "Waiting for the peer"} (${progressText(job)})`;
  }
  const doing = transfer.direction === "sending" ? "Sending files" : "Receiving changes";
  return `${doing} (${formatSize(transfer.done)} of ${formatSize(transfer.total)})`;
}

/** One request's wait, with progress for a client that has asked for it. */
export function waiterOf(
  { mcpReq }: ServerContext,
  waitMs: number,
  gone: AbortSignal,
  { hidesTimeouts }: ClientTraits,
  input: Pick<ExactInput, "onLateCancel">,
): Waiter & Disposable {
  const progressToken = mcpReq._meta?.progressToken;
  let latest: Job | undefined;
  let told = -NUDGE;
  function tell(job: Job): void {
    if (progressToken === undefined) return;
    told = Math.max(job.progress ?? 0, told + NUDGE);
    const total = job.progress !== null && { total: Math.max(1, told) };
    const message = `${messageOf(job)}, as job ${job.job}`;
    const params = { progressToken, progress: told, ...total, message };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  }
  const timer = setInterval(() => latest && tell(latest), SIGN_OF_LIFE_MS);
  const impatient = patience.get(mcpReq.signal) ?? AbortSignal.timeout(waitMs);
  patience.set(mcpReq.signal, impatient);
  const isTimeLimit = (reason: unknown): boolean =>
    hidesTimeouts || TIME_LIMIT.test(String(reason));
  return {
    cancelled: mcpReq.signal,
    isCalledOff() {
      const { aborted, reason } = mcpReq.signal;
      return aborted && !gone.aborted && !isTimeLimit(reason);
    },
    ifTooLate(listener) {
      // Only at a time limit: a client may also cancel what it has had, as when its turn ends.
      input.onLateCancel(mcpReq.id, (reason) => {
        if (isTimeLimit(reason)) listener();
      });
    },
    impatient,
    onChange(job) {
      const isNews =
        job.progress !== (latest?.progress ?? null) ||
        job.steps !== latest?.steps ||
        job.commands?.length !== latest?.commands?.length;
      if (job.finishedAt === null && (isNews || job.transfer)) tell(job);
      latest = job;
    },
    [Symbol.dispose]: () => clearInterval(timer),
  };
}
