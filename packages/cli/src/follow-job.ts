import { waitForJob } from "@skapi/client/jobs";
import { commandNews } from "@skapi/client/words/commands";
import { progressText } from "@skapi/client/words/remarks";
import type { Control } from "@skapi/protocol/control-api";
import type { Job, Outcome } from "@skapi/protocol/control/calls";
import { errorFrom, errorInfo, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { note, showLive } from "./terminal.ts";
import { transferBar } from "./views/files.ts";

/** A peer that is online may be silent for this long, as on a first call. */
const USUAL_SILENCE_MS = 5 * SECOND;

function stateOf(job: Job): string {
  const { state, peer, delayedBy, transfer, createdAt } = job;
  const doubt = Date.now() - Date.parse(createdAt) > USUAL_SILENCE_MS ? "; it may be offline" : "";
  if (state === "cancelling") return `Cancelling; ${peer.name} has not confirmed`;
  if (state === "held") return `The result is held until ${peer.name} has looked at it`;
  if (state === "checking") return `Fetching ${peer.name}'s card${doubt}`;
  if (job.silentSince) return `${peer.name} does not answer; the job stays open`;
  if (transfer?.direction === "sending") return "Sending files";
  if (transfer?.direction === "receiving") return "Receiving changes";
  if (job.commands?.some(({ ms }) => ms === undefined)) return "A command is running here";
  if (job.queued) return `${peer.name} has accepted the call, which waits its turn there`;
  if (state !== "sending") return `${peer.name} has accepted the call, and is running it`;
  if (delayedBy === "RATE_LIMITED") return `Held back by ${peer.name}'s rate limit; retrying`;
  if (delayedBy === "BUSY") return `${peer.name} is busy; retrying`;
  return `Sent, and ${peer.name} has not accepted it yet${doubt}`;
}

function liveLine(job: Job): string {
  if (job.state === "held") return stateOf(job);
  if (job.transfer && !job.silentSince) return `${stateOf(job)} ${transferBar(job.transfer)}`;
  return `${stateOf(job)} (${progressText(job)})`;
}

/** Waits for a job's output. After the first second it shows the job's state on stderr. */
export async function followJob(
  control: Control,
  started: Job,
  signal: AbortSignal,
  patient = false,
): Promise<Outcome> {
  let job = started;
  let noted = { state: "", at: 0 };
  const timer = setInterval(() => {
    if (process.stderr.isTTY) return showLive(liveLine(job));
    // A log gets each new state, and a sign of life twice a minute.
    const isQuiet = job.state === "held" || Date.now() - noted.at < 30 * SECOND;
    if (noted.state === stateOf(job) && isQuiet) return;
    noted = { state: stateOf(job), at: Date.now() };
    note(liveLine(job));
  }, SECOND);
  const newsOf = commandNews();
  function onChange(changed: Job): void {
    job = changed;
    const news = newsOf(job);
    if (news.length > 0) showLive("");
    note(...news);
    if (job.transfer) showLive(liveLine(job));
  }
  try {
    return await waitForJob(control, started, { signal, onChange, patient });
  } catch (error) {
    const { code, message } = errorInfo(error);
    if (code !== "DAEMON_DOWN") throw error;
    throw new SkapiError(
      code,
      `${message}\nThe call goes on from there: skapi jobs wait ${job.job}`,
    );
  } finally {
    clearInterval(timer);
    showLive("");
  }
}

/** Waits through a hold or an owner's silence too. `signal` and `timeoutMs` stop the waiting, and not the job. */
export async function collectJob(
  control: Control,
  started: Job,
  signal: AbortSignal,
  timeoutMs?: number,
): Promise<Outcome> {
  const { job } = started;
  const late = timeoutMs === undefined ? [] : [AbortSignal.timeout(timeoutMs)];
  const stop = AbortSignal.any([signal, ...late]);
  try {
    return await followJob(control, started, stop, true);
  } catch (error) {
    if (!stop.aborted) throw error;
    const goesOn = `The job goes on; end it with: skapi jobs cancel ${job}`;
    if (signal.aborted) throw new SkapiError("CANCELLED", `Stopped waiting. ${goesOn}`);
    const { state, error: cause } = await control("jobs/watch", { job });
    if (state === "done" || state === "failed") return control("jobs/wait", { job });
    if (cause) throw errorFrom(cause);
    throw new SkapiError("NO_ANSWER", `It has not ended yet. ${goesOn}`, { job });
  }
}
