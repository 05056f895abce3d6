import type { Result } from "@skapi/protocol/result";
import type { RunResult } from "@skapi/skill/skill";
import { runSkill } from "@skapi/runner/run";
import type { Catalog } from "../catalog/catalog.ts";
import { JobPurse, type PurseParts } from "../costs/job-purse.ts";
import type { Hosted } from "../files/hosting.ts";
import type { ActiveCall, CallQueue } from "../requests/call-queue.ts";
import type { Refusal } from "../requests/replies.ts";
import { markStarted } from "../requests/requests.ts";
import type { Admission } from "./admit.ts";
import { CommandPauses, type MachineParts } from "./at-caller.ts";
import { confirmCharge } from "./charge.ts";
import { recordViolation } from "./containment.ts";
import { deliver, type DeliverParts, type Ran, stopped, usageKeyOf } from "./deliver.ts";
import { CallJournal, type JournalParts } from "./journal.ts";
import { emptyWorkspace, receiveFiles, stage, type StageParts } from "./stage.ts";

export type RunParts = StageParts &
  JournalParts &
  PurseParts &
  MachineParts &
  DeliverParts & {
    catalog: Pick<Catalog, "registry">;
    queue: Pick<CallQueue, "startClock" | "rest">;
  };

function endingOf(
  parts: RunParts,
  { trace, stop }: ActiveCall,
  { admitted: { peer, skill } }: Admission,
  result: RunResult,
): Ran["ending"] {
  switch (result.status) {
    case "done":
    case "declined":
      return { ok: true, value: result };
    case "cut": {
      const { code, reason } = result;
      return { ok: true, value: { status: "cut", otherwise: { code, reason, mayPass: true } } };
    }
    case "aborted":
      return { ok: false, error: stopped(stop.signal) };
    case "halted":
      recordViolation(parts, peer, skill, result, trace);
      return { ok: false, error: { code: "SKILL_FAILED", reason: result.reason } };
    case "failed": {
      const { code = "SKILL_FAILED", reason, mayPass } = result;
      return { ok: false, error: { code, reason, mayPass } };
    }
  }
}

/** Enters what a call uses up by starting. None of it counts again after a restart. Gives how to return a call of a grant. */
function countStart(parts: RunParts, { admitted }: Admission): (() => void) | undefined {
  const { head, peer, skill, skillId, recalled, job, price } = admitted;
  if (recalled?.how === "recovered") return undefined;
  const giveBack = recalled ? undefined : parts.peers.spendCall(peer, skillId);
  if (recalled === undefined) parts.catalog.registry.versions.note(skill);
  if (price === undefined) confirmCharge(parts, job);
  parts.usage.add(usageKeyOf(admitted), { calls: 1 }, skill.configured.model);
  markStarted(parts.store, head, peer.id);
  return job.terms.callsLeft === null ? undefined : giveBack;
}

/** Runs an admitted call that has its place, and gives its caller the outcome. */
export async function runCall(
  parts: RunParts,
  call: ActiveCall,
  admission: Admission,
  received: Result<Hosted | undefined, Refusal> = { ok: true, value: undefined },
): Promise<void> {
  const { skill, skillId, version, peer, job, input } = admission.admitted;
  const journal =
    skill.runner.type === "prompt" ? new CallJournal(parts, call, admission) : undefined;
  const began = performance.now() - (journal?.spentMs ?? 0);
  parts.queue.startClock(call, journal?.spentMs ?? 0);
  call.willResume = journal !== undefined;
  const giveBack = countStart(parts, admission);
  if (journal) {
    const { served } = parts.catalog.surroundings;
    const siblings = skill.permitted.skills.flatMap((name) => served.get(name) ?? []);
    await journal.pin([skill]);
    await journal.pin(siblings, true);
  }
  // P6: after a power cut, too, a call that has started must be known to have.
  await parts.store.synced();

  const spender = { job: job.id, peer, skill: skillId, version };
  /** False if it was cut off in the middle of a step, whose half-written files must not leave. */
  async function attempt(files: Result<Hosted | undefined, Refusal>): Promise<boolean> {
    using hosted = files.ok ? (files.value ?? emptyWorkspace(parts, call, admission)) : undefined;
    using purse = new JobPurse(parts, spender, () => parts.queue.rest(call));
    const callersMachine =
      journal && hosted && call.head.header.commands
        ? new CommandPauses(parts, call, admission, hosted)
        : undefined;
    const staged = stage(parts, call, admission, hosted, journal, { purse, callersMachine });
    using _ = staged.binding.guard;
    const result = files.ok ? await runSkill(staged.binding, input) : undefined;
    if (result?.status === "cut" && !result.isTidy) return false;
    const ending: Ran["ending"] = files.ok
      ? endingOf(parts, call, admission, result!)
      : { ok: false, error: { ...files.error, mayPass: files.error.code !== "CANCELLED" } };
    // The owner's outage uses up nothing. A job with steps keeps its call, and can be resumed.
    if (!ending.ok && ending.error.code === "UNAVAILABLE" && !(journal && call.steps)) {
      giveBack?.();
      if (giveBack) ending.error.mayPass = false;
    }
    await deliver(parts, admission, { ...staged, ending, journal, trace: call.trace, began });
    return true;
  }
  // As after a crash, the files are laid out anew and brought to the last step.
  let files = received;
  while (!(await attempt(files))) files = await receiveFiles(parts, call, admission);
  if (call.stop.signal.reason !== "INTERRUPTED") await journal?.tidy();
}
