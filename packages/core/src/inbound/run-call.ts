import { roundNumbers } from "@skapi/guard/round";
import { messageOf, type PeerErrorCode } from "@skapi/protocol/errors";
import type { Extras } from "@skapi/protocol/wire/envelope";
import type { Binding } from "@skapi/skills/binding";
import { runSkill } from "@skapi/skills/run";
import type { Finished } from "@skapi/skills/skill";
import type { Catalog } from "../catalog/catalog.ts";
import type { Hosted } from "../files/hosting.ts";
import { holderOf, recordTurn, type SessionParts, sessionTerms } from "../sessions/turn.ts";
import type { Peer } from "../trust/peers.ts";
import type { Admitted } from "./admit.ts";
import { bind, type BindParts } from "./binding.ts";
import { type FilesParts, hostedCallOf, isDiskFull } from "./call-files.ts";
import type { ActiveCall, StopReason } from "./call-queue.ts";
import { clearOutput, type ContainmentParts, recordStop, recordViolation } from "./containment.ts";
import { deliver, type DeliverParts } from "./deliver.ts";
import { takesWorkspace } from "./facts.ts";
import { conclude, loggedSender } from "./replies.ts";
import { markStarted } from "./requests.ts";
import type { Sendable } from "./sendable.ts";

export type RunParts = BindParts &
  ContainmentParts &
  FilesParts &
  SessionParts &
  DeliverParts & { catalog: Pick<Catalog, "registry"> };

interface Ending {
  outcome: Sendable;
  reason?: string;
  guardMs?: number;
  /** Of a result: what the caller is sent, for its session to keep. */
  finished?: Finished;
}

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
  const began = performance.now();

  const takesChanges = head.header.workspace !== undefined && takesWorkspace(admitted.skill, peer);
  using empty =
    takesChanges && !received ? parts.workspaces.hosting.empty(hostedCallOf(call)) : null;
  const hosted = received ?? empty ?? undefined;
  const session = sessionTerms(parts, head, admitted, hosted?.carried);
  const binding = bind(parts, call, peer, admitted.skill, { workspace: hosted?.folders, session });
  binding.guard.addCallerFiles(hosted?.sentFiles ?? []);
  parts.peers.narrow(peer, { by: "call", skill: name }, "its calls are used up");
  parts.usage.add(peer.id, name, { calls: 1 });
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
  parts.usage.add(peer.id, name, succeeded ? { succeeded: 1 } : { failed: 1 });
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
  const holder = { ...holderOf(head, peer.id), skill: parts.catalog.nameOf(admitted.skill) };
  const next = recordTurn(parts, { holder, admitted, binding, finished, files });
  const told = next ? { ...outcome, extras: { ...outcome.extras, next } } : outcome;
  await deliver(parts, head, peer, admitted, told);
}

/** What may leave of a skill's output. */
async function outputEnding(
  binding: Binding,
  finished: Finished,
  hosted: Hosted | undefined,
): Promise<Ending> {
  const { skill, guard } = binding;
  const { output: raw, isQuestion, isCutOff } = finished;
  const decimals = skill.configured.round;
  const output = isQuestion
    ? { ok: true as const, value: raw }
    : skill.output.check(decimals === undefined ? raw : roundNumbers(raw, decimals));
  if (!output.ok) return failed(`the output misses its schema: ${output.error}`);

  const found = await hosted?.findChanges();
  const began = performance.now();
  const leaving = await clearOutput(
    binding,
    { output: output.value, isQuestion },
    found?.files ?? [],
  );
  const guardMs = Number((performance.now() - began).toFixed(2));
  if (!leaving.ok) return { ...failed(leaving.error), guardMs };
  const { body, cleared } = leaving.value;
  const changes = await found?.publish(cleared);
  const notes = [...(cleared.withheld ? ["withheld"] : []), ...(isCutOff ? ["cut_off"] : [])];
  const extras: Extras = {
    ...(changes && { changes }),
    ...(notes.length > 0 && { notes }),
    ...(isQuestion && { question: true }),
  };
  return {
    outcome: { type: "result", body, extras: Object.keys(extras).length > 0 ? extras : undefined },
    finished: { ...finished, output: cleared.output },
    ...(guard.remarks !== undefined && { reason: guard.remarks }),
    guardMs,
  };
}

function failedChanges(error: unknown): Ending {
  const code = isDiskFull(error) ? "NO_ROOM" : "SKILL_FAILED";
  return { outcome: { type: "error", code }, reason: messageOf(error) };
}

function failed(reason: string, code: PeerErrorCode = "SKILL_FAILED"): Ending {
  return { outcome: { type: "error", code }, reason };
}
