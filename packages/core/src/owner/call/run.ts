import { runSkill } from "@skapi/runner/run";
import type { Catalog } from "../catalog/catalog.ts";
import type { Hosted } from "../files/hosting.ts";
import { CALLS_USED_UP } from "../jobs/obstacle.ts";
import type { ActiveCall, CallQueue, StopReason } from "../requests/call-queue.ts";
import { markStarted } from "../requests/requests.ts";
import type { Admission } from "./admit.ts";
import { recordViolation } from "./containment.ts";
import { deliver, type DeliverParts, type Ran } from "./deliver.ts";
import { emptyWorkspace, stage, type StageParts } from "./stage.ts";

export type RunParts = StageParts &
  DeliverParts & { catalog: Pick<Catalog, "registry">; queue: Pick<CallQueue, "startClock"> };

/** Runs an admitted call that has its place, and gives its caller the outcome. */
export async function runCall(
  parts: RunParts,
  call: ActiveCall,
  admission: Admission,
  received?: Hosted,
): Promise<void> {
  const { head, peer, skill, skillId, input } = admission.admitted;
  const { trace, stop } = call;
  const began = performance.now();
  parts.queue.startClock(call, 0);
  using empty = received ? undefined : emptyWorkspace(parts, call, admission);
  const staged = stage(parts, call, admission, received ?? empty);
  using _ = staged.binding.guard;

  parts.peers.narrow(peer, { by: "call", skill: skillId }, CALLS_USED_UP);
  parts.usage.add(peer.id, skillId, { calls: 1 }, skill.configured.model);
  parts.catalog.registry.versions.note(skill);
  markStarted(parts.store, head, peer.id);
  // P6: after a power cut, too, a call that has started must be known to have.
  await parts.store.synced();

  const result = await runSkill(staged.binding, input);
  let ending: Ran["ending"];
  if (result.status === "done") {
    ending = { ok: true, value: result };
  } else if (result.status === "aborted") {
    ending = { ok: false, error: { code: stop.signal.reason as StopReason } };
  } else if (result.status === "halted") {
    recordViolation(parts, peer, skill, result, trace);
    ending = { ok: false, error: { code: "SKILL_FAILED", reason: result.reason } };
  } else {
    ending = { ok: false, error: { code: result.code ?? "SKILL_FAILED", reason: result.reason } };
  }
  await deliver(parts, admission, { ...staged, ending, trace, began });
}
