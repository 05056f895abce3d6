import { count, fromNow } from "@skapi/client/words/format";
import { progressText, runText } from "@skapi/client/words/remarks";
import type { Job } from "@skapi/protocol/control/calls";
import type { Underway } from "@skapi/protocol/control/records";
import { table } from "../table.ts";
import { type Line, oneLine, styled } from "../terminal.ts";

const MOST_SHOWN = 20;

function stateText(job: Job): string {
  const { state, error, delayedBy, transfer, queued, finishedAt } = job;
  if (error?.code === "HELD") return state;
  if (job.goesOnAs) return `went on as ${job.goesOnAs}`;
  if (job.asks) return `${state} (asks a question)`;
  const details =
    state === "accepted" || (state === "cancelling" && job.silentSince)
      ? [transfer ? `${transfer.direction} files` : queued && "queued", progressText(job)]
      : [error?.code ?? (finishedAt === null && delayedBy), job.resumable && "can be resumed"];
  const detail = details.filter(Boolean).join(", ");
  return detail ? `${state} (${detail})` : state;
}

export function jobTable(jobs: Job[]): Line[] {
  return table(jobs, {
    JOB: (job) => job.job,
    OWNER: (job) => job.peer.name,
    SKILL: (job) => job.skill,
    STATE: stateText,
    STARTED: (job) => fromNow(job.createdAt),
    DEADLINE: (job) => (job.finishedAt === null ? fromNow(job.deadline) : null),
  });
}

export function cancelText({ job, state, peer, error }: Job): string {
  if (state === "done")
    return `It had already finished. Get its output with: skapi jobs wait ${job}`;
  if (error?.code === "CANCELLED") return "Cancelled.";
  if (state === "failed") return `It had already failed: ${error?.message}`;
  return `${peer.name} has not confirmed yet. skapi keeps asking; watch with: skapi jobs wait ${job}`;
}

function restLines(all: unknown[], advice = ""): Line[] {
  return all.length > MOST_SHOWN ? [`And ${all.length - MOST_SHOWN} more.${advice}`] : [];
}

export function underwayLines({ running, queued, jobs }: Underway): Line[] {
  const theirs = [
    "",
    styled("bold", "Running here:"),
    ...table(running.slice(0, MOST_SHOWN), {
      JOB: (call) => call.job,
      CLIENT: (call) => call.peer.name,
      SKILL: (call) => call.skill,
      "SO FAR": (call) => runText(call.ranMs, call),
    }),
    ...restLines(running),
  ];
  const own = [
    "",
    styled("bold", "Your open jobs:"),
    ...jobTable(jobs.slice(0, MOST_SHOWN)),
    ...restLines(jobs, " See: skapi jobs list"),
  ];
  return [
    ...(running.length > 0 ? theirs : []),
    ...(queued > 0 ? ["", `Waiting to run here: ${count(queued, "job")}.`] : []),
    ...(jobs.length > 0 ? own : []),
  ];
}

/** What becomes of the work that was under way when the daemon was told to stop. */
export function afterStopLines({ running, queued, jobs }: Underway): Line[] {
  const section = <Item>(heading: string, items: Item[], text: (item: Item) => string): Line[] =>
    items.length === 0
      ? []
      : [
          heading,
          ...items.slice(0, MOST_SHOWN).map((item) => `  ${oneLine(text(item))}`),
          ...restLines(items),
        ];
  const calls = (heading: string, resumes: boolean): Line[] =>
    section(
      heading,
      running.filter(({ willResume }) => willResume === resumes),
      (call) => `${call.job}: ${call.skill} for ${call.peer.name} (${runText(call.ranMs, call)})`,
    );
  return [
    ...calls("These will resume at the next start:", true),
    ...calls("These cannot resume, and were interrupted unless they finished in time:", false),
    ...(queued > 0 ? [`${count(queued, "waiting call")} will run after the next start.`] : []),
    ...section(
      "Your own jobs stay open, and are taken up again at the next start:",
      jobs,
      ({ job, skill, peer }) => `${job}: ${skill} at ${peer.name}`,
    ),
  ];
}
