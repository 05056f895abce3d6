// The one way from a run to its caller: guard → build the whole reply → charge → send.

import type { Cleared } from "@skapi/guard/call-guard";
import { isDiskFull } from "@skapi/host/files";
import { endsSoon } from "@skapi/protocol/ending";
import { messageOf, type PeerErrorCode } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import type { Charge } from "@skapi/protocol/wire/charges";
import { Extras } from "@skapi/protocol/wire/envelope";
import type { Listed } from "@skapi/protocol/wire/files";
import { clearOutput } from "@skapi/runner/output";
import type { Finished } from "@skapi/skill/skill";
import { iso } from "../../shared/iso.ts";
import { access } from "../../shared/peers/access.ts";
import { callsLeft, closesAt } from "../../shared/peers/outlook.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Usage } from "../records/usage.ts";
import type { ActiveCall } from "../requests/call-queue.ts";
import { conclude, loggedSender, reply, type ReplyParts } from "../requests/replies.ts";
import { markDone } from "../requests/requests.ts";
import type { Sendable, SendableBody } from "../requests/sendable.ts";
import type { HostedSessions } from "../sessions/hosted.ts";
import type { Admission } from "./admit.ts";
import { type ContainmentParts, recordStop } from "./containment.ts";
import type { Staged } from "./stage.ts";
import { recordTurn } from "./turn.ts";

export type DeliverParts = ReplyParts &
  ContainmentParts & {
    catalog: Pick<Catalog, "find">;
    usage: Pick<Usage, "add">;
    sessions: HostedSessions;
  };

interface CallFailure {
  code: PeerErrorCode;
  /** For the owner's log alone. */
  reason?: string | undefined;
}

export interface Ran extends Staged {
  ending: Result<Finished, CallFailure>;
  trace: ActiveCall["trace"];
  /** By `performance.now()`. */
  began: number;
}

/** What the guard has passed. */
interface Leaving {
  body: SendableBody<"guard">;
  finished: Finished;
  cleared: Cleared;
  changes: Listed | undefined;
  guardMs: number;
}

/** The one way for a skill's output to become sendable. */
async function clear(staged: Staged, raw: Finished): Promise<Result<Leaving, CallFailure>> {
  const found = await staged.hosted?.findChanges();
  const began = performance.now();
  const leaving = await clearOutput(staged.binding, raw, found?.files ?? []);
  if (!leaving.ok) return { ok: false, error: { code: "SKILL_FAILED", reason: leaving.error } };
  const guardMs = Number((performance.now() - began).toFixed(2));
  const { cleared } = leaving.value;
  const body = leaving.value.body as SendableBody<"guard">;
  const [finished, changes] = [{ ...raw, output: cleared.output }, await found?.publish(cleared)];
  return { ok: true, value: { body, finished, cleared, changes, guardMs } };
}

function failedFiles(error: unknown): Result<never, CallFailure> {
  const code = isDiskFull(error) ? "NO_ROOM" : "SKILL_FAILED";
  return { ok: false, error: { code, reason: messageOf(error) } };
}

/** All that a result carries beside its output. It throws here, if at all, and not once charged. */
function extrasOf(
  parts: DeliverParts,
  admission: Admission,
  { binding, hosted }: Staged,
  { finished, cleared, changes }: Leaving,
): Extras | undefined {
  const { head, peer, skill, price, callsLeft: leftBefore } = admission.admitted;
  const { id, job = id, workspace } = head.header;
  const entry = parts.catalog.find(skill.view.name);
  const left = entry && leftBefore !== null ? callsLeft(peer.standing, entry) : null;
  const until = entry && access(peer.standing, entry).open ? closesAt(peer.standing, entry) : null;
  const notes = [cleared.withheld && "withheld", finished.isCutOff && "cut_off"].filter(Boolean);
  const files = hosted && {
    sent: workspace?.sent?.list.digest,
    changes: changes?.list.size ? changes.list.digest : undefined,
  };
  const next = recordTurn(parts.sessions, admission, binding, finished, files);
  const extras = {
    ...(changes && { changes }),
    ...(notes.length > 0 && { notes }),
    ...(finished.isQuestion && { question: true }),
    ...(next && { next }),
    ...(left !== null && { callsLeft: left }),
    ...(until !== null && endsSoon(until, Date.now()) && { until: iso(until) }),
    ...(price && { charge: { ...price, job, time: Date.now() } }),
  };
  return Object.keys(extras).length > 0 ? Extras.parse(extras) : undefined;
}

/** P10: the one place where a charge is made. A team is billed for each of its members. */
function earn(
  tables: Tables,
  { admitted: { head, peer, skill } }: Admission,
  charge: Charge,
): void {
  tables.run(
    `INSERT INTO charges (side, peer, sender, job, skill, time, amount, currency, status)
       VALUES ('earned', ?, ?, ?, ?, ?, ?, ?, 'unconfirmed')`,
    loggedSender(head, peer).peer,
    head.sender,
    charge.job,
    skill.view.name,
    charge.time,
    charge.amount,
    charge.currency,
  );
}

export async function deliver(parts: DeliverParts, admission: Admission, ran: Ran): Promise<void> {
  const { head, peer, skill, skillId } = admission.admitted;
  const { ending, trace, binding } = ran;
  const leaving = ending.ok ? await clear(ran, ending.value).catch(failedFiles) : ending;
  const { stop, remarks } = binding.guard;
  if (stop !== undefined) recordStop(parts, peer, skill, stop);

  if (leaving.ok) parts.peers.narrow(peer, { by: "success" }, "a call succeeded");
  const extras = leaving.ok ? extrasOf(parts, admission, ran, leaving.value) : undefined;
  parts.usage.add(
    peer.id,
    skillId,
    leaving.ok ? { succeeded: 1 } : { failed: 1 },
    skill.configured.model,
  );
  parts.ownerLog.record({
    event: "call",
    ...loggedSender(head, peer),
    skill: skill.view.name,
    ms: Math.round(performance.now() - ran.began),
    ...(trace.length > 0 && { trace }),
    ...(leaving.ok
      ? { outcome: "OK", reason: remarks, guardMs: leaving.value.guardMs }
      : { outcome: leaving.error.code, reason: leaving.error.reason }),
  });
  if (!leaving.ok)
    return conclude(parts, head, peer.id, { type: "error", code: leaving.error.code });

  const result: Sendable = { type: "result", body: leaving.value.body, extras };
  // In one transaction, so that a crash keeps both or neither.
  markDone(parts.store, head, peer.id, result);
  if (extras?.charge) {
    earn(parts.store, admission, extras.charge);
    // Otherwise a power cut here could leave the caller with a charge that the owner has lost.
    await parts.store.synced();
  }
  reply(parts, head, result);
}
