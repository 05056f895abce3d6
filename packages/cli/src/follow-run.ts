import { formatTime } from "@skapi/client/words/format";
import { progressText } from "@skapi/client/words/remarks";
import type { Control } from "@skapi/protocol/control-api";
import type { Job } from "@skapi/protocol/control/calls";
import { errorFrom, errorInfo, messageOf, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { executeRun, isStillOpen, type RunReport, type StepReport } from "@skapi/workflow/execute";
import type { WorkflowRun } from "@skapi/workflow/store";
import { Option } from "commander";
import { asJobKey } from "./values.ts";
import { lessHomeAdvice } from "./guest-advice.ts";
import { interruption } from "./interrupt.ts";
import { wordedForGuest } from "./make-call.ts";
import { type Line, note, showLive, styled } from "./terminal.ts";
import { leftOutLines, transferBar } from "./views/files.ts";
import { stepResult } from "./views/run.ts";

/** The one that resumes a run. A throwaway identity's has none. */
export type RunCommand = "run" | "review" | undefined;

const HELD_FOR_GUEST =
  "A throwaway identity cannot collect a held result. Ask its owner to look at it, and then run this again.";
const HELD_WITH_KEY =
  "Once its owner has released the held result, run this again with the same key.";
const STEP_STYLES = { done: "green", failed: "red", held: "yellow", skipped: "yellow" } as const;

function liveText([name, job]: [string, Job]): string {
  const { state, delayedBy, transfer } = job;
  if (transfer && !job.silentSince)
    return `${name}: ${transfer.direction} ${transferBar(transfer)}`;
  const waiting = delayedBy === null ? "sent" : "held back by the peer";
  return `${name}: ${job.queued ? "queued" : state === "accepted" ? "running" : waiting}, ${progressText(job)}`;
}

export function keyOption(): Option {
  const text =
    "name the jobs, so that a run with the same key and input gets them and pays nothing more";
  return new Option("--key <key>", text).argParser(asJobKey).conflicts("resume");
}

function forGuest(step: StepReport, job: Job | undefined): StepReport {
  const { error } = step;
  if (error === undefined) return step;
  if (job && isStillOpen(step))
    return { ...step, error: errorInfo(wordedForGuest(errorFrom(error), job)) };
  return { ...step, error: { code: error.code, message: lessHomeAdvice(error) } };
}

/** What is left to do about a run that has not succeeded. */
export function runAdvice(
  { id, plan }: WorkflowRun,
  steps: StepReport[],
  command: RunCommand,
): string[] {
  const has = (state: StepReport["state"]): boolean => steps.some((step) => step.state === state);
  if (command === undefined)
    return has("held") ? [plan.steps.some(({ key }) => key) ? HELD_WITH_KEY : HELD_FOR_GUEST] : [];
  const resume = `skapi ${command} --resume ${id}`;
  const open = plan.okr ? " The OKR stays open until its deadline." : "";
  if (has("held"))
    return [
      `A held result costs nothing until you get it.${open} Once it is released, continue with: ${resume}`,
    ];
  return has("failed") ? [`To try again only what failed: ${resume}`] : [];
}

/** Each start and end is a line on stderr, and a terminal also shows what is running. */
export async function followRun(
  control: Control,
  run: WorkflowRun,
  command: RunCommand,
): Promise<RunReport> {
  const resumable = command !== undefined;
  const signal = interruption();
  const live = new Map<string, Job>();
  const leftOpen = new Map<string, Job>();
  const isReview = run.plan.failOn !== undefined;
  // Nobody has named a review's steps.
  const labelOf = ({ name, peer, skill }: Pick<StepReport, "name" | "peer" | "skill">): string =>
    isReview ? `${peer.name}/${skill}` : name;
  const worded = (step: StepReport): StepReport =>
    resumable ? step : forGuest(step, leftOpen.get(labelOf(step)));
  const timer = setInterval(() => showLive([...live].map(liveText).join(" | ")), SECOND / 2);
  const tell = (line: Line): void => {
    showLive("");
    note(line);
  };
  const resume = `skapi ${command} --resume ${run.id}`;
  note(styled("dim", `Run ${run.id}.${resumable ? ` If it is interrupted: ${resume}` : ""}`));
  try {
    const report = await executeRun(control, run, {
      signal,
      onOkr: ({ name, deadline, isJoined }) =>
        tell(
          isJoined
            ? `It counts for the OKR ${name}.`
            : `OKR ${name} ends with the run${deadline ? `, or at ${formatTime(deadline)}` : ""}.`,
        ),
      onJob(step, job) {
        const [name, { skill, peer }] = [labelOf(step), step];
        if (!live.has(name)) tell(`${name}: calling${isReview ? "" : ` ${skill} at ${peer.name}`}`);
        if (job.silentSince && !live.get(name)?.silentSince)
          tell(`${name}: ${peer.name} does not answer; job ${job.job} stays open`);
        leftOutLines(job.leftOut).forEach(tell);
        live.set(name, job);
      },
      onStep(step) {
        const name = labelOf(step);
        if (live.has(name) && isStillOpen(step)) leftOpen.set(name, live.get(name)!);
        live.delete(name);
        tell(styled(STEP_STYLES[step.state], `${name}: ${stepResult(worded(step))}`));
      },
    });
    return { ...report, steps: report.steps.map(worded) };
  } catch (error) {
    if (!resumable) {
      const silent = live.values().find(({ job }) => job === errorInfo(error).job);
      throw silent ? wordedForGuest(error, silent) : error;
    }
    const code = error instanceof SkapiError ? error.code : "INTERNAL";
    const open = run.plan.okr ? ", and the OKR stays open until its deadline" : "";
    const cause = signal.aborted
      ? `Interrupted. Calls that were sent go on${open}.`
      : messageOf(error);
    throw new SkapiError(signal.aborted ? "CANCELLED" : code, `${cause}\nContinue with: ${resume}`);
  } finally {
    clearInterval(timer);
    showLive("");
    // Nobody will collect these, so their owners should not go on paying for them.
    const abandoned = resumable ? [] : [...live.values(), ...leftOpen.values()];
    await Promise.allSettled(
      abandoned.filter(({ key }) => !key).map(({ job }) => control("jobs/cancel", { job })),
    );
  }
}
