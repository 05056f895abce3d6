import { isLeftOpen, resumeJob, startJob, waitForJob } from "@skapi/client/jobs";
import { noteSentences, unfinishedError } from "@skapi/client/words/remarks";
import type { Control } from "@skapi/protocol/control-api";
import type { Job, Remarks } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import type { Change, LeftOut, WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { errorFrom, type ErrorInfo, errorInfo, SkapiError } from "@skapi/protocol/errors";
import type { Json, JsonObject } from "@skapi/protocol/json";
import type { Money } from "@skapi/protocol/money";
import { formatSize } from "@skapi/protocol/units";
import { type RunAttempt, attemptName, nextAttempt } from "./attempts.ts";
import { gateFault } from "./gate.ts";
import { forward } from "./forward.ts";
import { type FinishedOkr, finishRunsOkr, nameIfOpen, type OpenedOkr, openOkr } from "./okr.ts";
import type { Plan, Step } from "./plan.ts";
import type { WorkflowRun } from "./store.ts";
import { describeReference, fill, type Reference, valueAt } from "./template.ts";

export interface StepReport {
  name: string;
  peer: PeerName;
  skill: string;
  /** A step that is `held`, and those that need it, are tried again when the run is resumed. */
  state: "done" | "failed" | "held" | "skipped";
  ms: number;
  /** What the step was sent of earlier outputs. */
  forwarded: { pointer: string; from: string; removed: number; cut: boolean }[];
  /** For a step that is held, or has a workspace. The changes include those of the steps that it took files from. */
  job?: string;
  changes?: Change[];
  /** What its history lacks. */
  leftOut?: LeftOut[];
  notes?: Remarks["notes"];
  ending?: Remarks["ending"];
  charged?: Money;
  /** In place of `charged`, if its key names a job that was paid for: that job. */
  paidAs?: string;
  error?: ErrorInfo;
}

export interface RunReport {
  run: string;
  ok: boolean;
  /** Why `ok` is false. */
  reason: string | null;
  steps: StepReport[];
  outputs: JsonObject;
  /** For a workflow that works on files: what to apply, and the job that keeps it. */
  job?: string;
  changes?: Change[];
  okr: FinishedOkr | null;
  warnings: string[];
}

const MOST_LEFT_OUT = 10;

function leftOutSentences({ leftOut = [] }: StepReport): string[] {
  const more = leftOut.length - MOST_LEFT_OUT;
  // The last is the one that says where a history was cut.
  const last = leftOut
    .slice(-MOST_LEFT_OUT)
    .map(({ path, reason }) => `Left out ${path}: ${reason}`);
  return more > 0 ? [...last, `Left out ${more} more, which skapi call --dry-run lists.`] : last;
}

export interface RunObserver {
  /** Stops the waiting. Calls that were sent go on, and the OKR stays open, for a resume. */
  signal?: AbortSignal | undefined;
  /** The steps wait for it. */
  onOkr?(okr: OpenedOkr): void | Promise<void>;
  onJob?(step: Step, job: Job): void;
  onStep?(step: StepReport): void;
}

type OpenRun = WorkflowRun & { okr: OpenedOkr | undefined };

interface EndedStep {
  report: StepReport;
  output?: JsonObject;
  /** What a later step asks for, to go on with this one's files. */
  handsOn?: WorkspaceRequest;
}

/** Trouble on this machine, or a silent owner, says nothing about the call, so it interrupts the run instead. */
function isOutcome(error: unknown): boolean {
  if (isLeftOpen(error)) return false;
  return (
    error instanceof SkapiError &&
    !["DAEMON_DOWN", "HALTED", "STORAGE", "INTERNAL"].includes(error.code)
  );
}

/** Its owner has gone silent. A resumed run waits for the same job. */
export function isStillOpen({ error }: StepReport): boolean {
  return error !== undefined && isLeftOpen(errorFrom(error));
}

function lookUp(
  outcomes: readonly EndedStep[],
  { step, path }: Reference,
): { value: Json; peer: PeerName } | undefined {
  const source = outcomes.find(({ report }) => report.name === step);
  const value = valueAt(source?.output, path);
  return source === undefined || value === undefined
    ? undefined
    : { value, peer: source.report.peer };
}

function workspaceOf(
  { plan }: WorkflowRun,
  { files }: Step,
  earlier: EndedStep[],
): WorkspaceRequest | undefined {
  if (files === undefined) return undefined;
  if (files === "given") return plan.files;
  if (files === "empty") return { root: plan.files?.dir ?? plan.files?.root };
  return earlier.find(({ report }) => report.name === files.step)?.handsOn;
}

async function runStep(
  control: Control,
  run: OpenRun,
  step: Step,
  earlier: EndedStep[],
  attempt: RunAttempt<EndedStep>,
  observer: RunObserver,
): Promise<EndedStep> {
  const { name, peer, skill, version, hash, answer, key, timeoutMs } = step;
  const report: StepReport = { name, peer, skill, state: "skipped", ms: 0, forwarded: [] };
  if (earlier.some((outcome) => outcome.report.state !== "done")) return { report };
  if (step.output) return { report: { ...report, state: "done" }, output: step.output };

  const origins: Record<string, string> = {};
  const input = fill(step.input, (from, pointer) => {
    const found = lookUp(earlier, from);
    if (found === undefined) return undefined;
    const { value, removed, cut } = forward(found.value, step.forwardLimit);
    origins[pointer] = found.peer.id;
    report.forwarded.push({ pointer, from: describeReference(from), removed, cut });
    return value;
  }) as JsonObject;

  const { signal } = observer;
  const start = performance.now();
  const took = (): number => Math.round(performance.now() - start);
  let latest: Job | undefined;
  try {
    const workspace = workspaceOf(run, step, earlier);
    const request = {
      peer: peer.id,
      skill,
      version,
      hash,
      answer,
      key,
      timeoutMs,
      input,
      origins,
      maxPrice: { amount: step.price?.amount ?? "0", currency: step.price?.currency },
      workspace,
      okr: await nameIfOpen(control, run.okr),
      idempotencyKey: `${run.id}:${attemptName(name, attempt.number)}`,
    };
    const { resumable, job: cutOff } = attempt.last?.report.error ?? {};
    const job =
      resumable && cutOff
        ? await resumeJob(control, { job: cutOff, timeoutMs }, signal)
        : await startJob(control, request, signal);
    const outcome = await waitForJob(control, job, {
      signal,
      onChange: (now) => observer.onJob?.(step, (latest = now)),
    });
    const { output, changes, notes, ending, charged, paidAs } = outcome;
    const isGated = (run.plan.failIf ?? run.plan.failOn) !== undefined;
    if (outcome.unanswered || (isGated && notes?.includes("cut_off"))) {
      const error = errorInfo(unfinishedError(outcome));
      const failed = { state: "failed", ms: took(), error } as const;
      return { report: { ...report, ...failed, ...(charged && { charged }) } };
    }
    const leftOut = job.leftOut?.filter(({ ofHistory }) => ofHistory) ?? [];
    const done: StepReport = {
      ...report,
      ...(leftOut.length > 0 && { leftOut }),
      state: "done",
      ms: took(),
      ...(notes && { notes }),
      ...(ending && { ending }),
      ...(charged && { charged }),
      ...(paidAs && { paidAs }),
    };
    if (workspace === undefined) return { report: done, output };
    const handsOn = changes === undefined ? workspace : { job: job.job };
    return { report: { ...done, job: job.job, changes: changes ?? [] }, output, handsOn };
  } catch (error) {
    // A review still gives what the other reviewers have found.
    if (!isOutcome(error) && !(isLeftOpen(error) && run.plan.failOn)) throw error;
    const held = latest?.state === "held" && ({ state: "held", job: latest.job } as const);
    return { report: { ...report, state: "failed", ...held, ms: took(), error: errorInfo(error) } };
  }
}

function attemptAt(run: WorkflowRun, index: number): RunAttempt<EndedStep> {
  return nextAttempt<EndedStep>(run, `step-${index}`, ({ report }) => report.state === "failed");
}

/** Each step starts as soon as those that it needs have ended. */
async function runSteps(
  control: Control,
  run: OpenRun,
  observer: RunObserver,
): Promise<EndedStep[]> {
  const started = new Map<string, Promise<EndedStep>>();
  for (const [index, step] of run.plan.steps.entries()) {
    const needed = Promise.all(step.needs.flatMap((name) => started.get(name) ?? []));
    const outcome = needed.then(async (earlier) => {
      const attempt = attemptAt(run, index);
      const ended = await run.once(
        attempt.name,
        () => runStep(control, run, step, earlier, attempt, observer),
        ({ report }) =>
          report.state === "done" || (report.state === "failed" && !isStillOpen(report)),
      );
      observer.onStep?.(ended.report);
      return ended;
    });
    started.set(step.name, outcome);
  }
  // One step's silent owner does not keep the others from ending.
  await Promise.allSettled(started.values());
  return Promise.all(started.values());
}

function stepsThatAre(state: StepReport["state"], outcomes: EndedStep[]): string | undefined {
  const names = outcomes.flatMap(({ report }) => (report.state === state ? report.name : []));
  return names.length > 0
    ? `${names.length > 1 ? "steps" : "step"} ${names.join(", ")}`
    : undefined;
}

function reasonToFail(outcomes: EndedStep[], { failIf, failIfAbsent }: Plan): string | null {
  const [failed, held] = [stepsThatAre("failed", outcomes), stepsThatAre("held", outcomes)];
  if (failed) return `${failed} failed`;
  if (held) return `the result of ${held} is held`;
  return (failIf && gateFault(failIf, lookUp(outcomes, failIf)?.value, failIfAbsent)) ?? null;
}

function forwardingWarnings(
  { name, forwardLimit }: Step,
  outcome: EndedStep | undefined,
): string[] {
  return (outcome?.report.forwarded ?? []).flatMap(({ from, removed, cut }) => [
    ...(removed > 0
      ? [
          `Hidden characters or chat markers were removed from ${from} for step ${name}: ${removed} in all.`,
        ]
      : []),
    ...(cut
      ? [
          `Step ${name} got only the first ${formatSize(forwardLimit)} of ${from}. To send more, raise its forward_limit.`,
        ]
      : []),
  ]);
}

/** Runs, or resumes, to the end. Rejects only when it is interrupted or its OKR cannot be opened. */
export async function executeRun(
  control: Control,
  run: WorkflowRun,
  observer: RunObserver = {},
): Promise<RunReport> {
  const { plan } = run;
  const { okr } = plan;
  // Steps that are tried again need the OKR again, which their failure has finished.
  const hasWork = plan.steps.some((_, index) => !run.recorded(attemptAt(run, index).name));
  const spent = nextAttempt(run, "okr-finished", () => true).number;
  const round = hasWork
    ? spent
    : Math.max(spent - Number(!run.recorded(attemptName("okr-opened", spent))), 0);
  const opened =
    okr &&
    (await run.once(attemptName("okr-opened", round), () =>
      openOkr(control, attemptName(run.id, round), { ...plan, okr }),
    ));
  if (opened) await observer.onOkr?.(opened);
  const outcomes = await runSteps(control, { ...run, okr: opened }, observer);
  const reason = reasonToFail(outcomes, plan);
  // As after an interruption, the OKR stays open for a resume, until its deadline.
  const isOver = stepsThatAre("held", outcomes) === undefined;
  const { job, changes } =
    outcomes.find(({ report }) => report.name === plan.changesFrom)?.report ?? {};
  return {
    run: run.id,
    ok: reason === null,
    reason,
    steps: outcomes.map(({ report }) => report),
    outputs: fill(plan.outputs, (from) => lookUp(outcomes, from)?.value) as JsonObject,
    ...(job && changes && { job, changes }),
    okr:
      opened && !opened.isJoined && isOver
        ? await run.once(attemptName("okr-finished", round), () => finishRunsOkr(control, opened))
        : null,
    warnings: [
      ...plan.warnings,
      ...outcomes.flatMap(({ report }) =>
        [...noteSentences(report), ...leftOutSentences(report)].map(
          (sentence) => `Step ${report.name}: ${sentence}`,
        ),
      ),
      ...plan.steps.flatMap((step, index) => forwardingWarnings(step, outcomes[index])),
    ],
  };
}
