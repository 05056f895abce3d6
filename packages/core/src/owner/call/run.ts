import { runSkill } from "@skapi/runner/run";
import type { Catalog } from "../catalog/catalog.ts";
import type { Hosted } from "../files/hosting.ts";
import { recordTurn, type SessionParts, sessionTerms } from "./turn.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Admitted } from "./admit.ts";
import { bind, type BindParts } from "./stage.ts";
import { type FilesParts, hostedCallOf } from "./call-files.ts";
import type { ActiveCall, StopReason } from "../requests/call-queue.ts";
import { type ContainmentParts, recordStop, recordViolation } from "./containment.ts";
import { deliver, type DeliverParts } from "./deliver.ts";
import { type Ending, failed, failedChanges, outputEnding } from "./ending.ts";
import { takesWorkspace } from "../requests/facts.ts";
import { conclude, loggedSender } from "../requests/replies.ts";
import { markStarted } from "../requests/requests.ts";

export type RunParts = BindParts &
  ContainmentParts &
  FilesParts &
  SessionParts &
  DeliverParts & { catalog: Pick<Catalog, "registry"> };

/** Runs an admitted call that has its place, and gives its caller the outcome. */
export async function runCall(
  parts: RunParts,
  call: ActiveCall,
  peer: Peer,
  admitted: Admitted,
  received?: Hosted,
): Promise<void> {
  const { head, trace } = call;
  const { name } = admitted.skill.view;
  const { skillId } = admitted;
  const began = performance.now();

  const takesChanges = head.header.workspace !== undefined && takesWorkspace(admitted.skill, peer);
  using empty =
    takesChanges && !received ? parts.workspaces.hosting.empty(hostedCallOf(call)) : null;
  const hosted = received ?? empty ?? undefined;
  const session = sessionTerms(parts, head, admitted, hosted?.carried);
  const binding = bind(parts, call, peer, admitted.skill, { workspace: hosted?.folders, session });
  binding.guard.addCallerFiles(hosted?.callersFiles ?? []);
  parts.peers.narrow(peer, { by: "call", skill: skillId }, "its calls are used up");
  parts.usage.add(peer.id, skillId, { calls: 1 });
  parts.catalog.registry.versions.note(admitted.skill);
  markStarted(parts.store, head, peer.id);
  // P6: after a power cut, too, a call that has started must be known to have.
  await parts.store.synced();

  const result = await runSkill(binding, admitted.input);
  let ending: Ending;
  if (result.status === "done") {
    ending = await outputEnding(binding, result, hosted).catch(failedChanges);
  } else if (result.status === "aborted") {
    ending = { outcome: { type: "error", code: call.stop.signal.reason as StopReason } };
  } else if (result.status === "halted") {
    recordViolation(parts, peer, admitted.skill, result, trace);
    ending = failed(result.reason);
  } else {
    ending = failed(result.reason, result.code);
  }

  const { stop } = binding.guard;
  if (stop !== undefined) recordStop(parts, peer, admitted.skill, stop);

  const { outcome, finished, ...notes } = ending;
  const succeeded = outcome.type === "result";
  if (succeeded) parts.peers.narrow(peer, { by: "success" }, "a call succeeded");
  parts.usage.add(peer.id, skillId, succeeded ? { succeeded: 1 } : { failed: 1 });
  parts.ownerLog.record({
    event: "call",
    ...loggedSender(head, peer),
    skill: name,
    outcome: succeeded ? "OK" : outcome.code,
    ms: Math.round(performance.now() - began),
    ...(trace.length > 0 && { trace }),
    ...notes,
  });
  if (!succeeded || finished === undefined) return conclude(parts, head, peer.id, outcome);

  const { changes } = outcome.extras ?? {};
  const sent = head.header.workspace?.sent?.list.digest;
  const files = hosted && { sent, changes: changes?.list.size ? changes.list.digest : undefined };
  const holder = { sender: head.sender, peer: peer.id, skill: skillId };
  const next = recordTurn(parts, { holder, admitted, binding, finished, files });
  const told = next ? { ...outcome, extras: { ...outcome.extras, next } } : outcome;
  await deliver(parts, head, peer, admitted, told);
}
