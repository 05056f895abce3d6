// The one way from a run to its caller: guard → (hold → release) → build the whole reply → charge → send.

import type { Stop } from "@skapi/guard/stop";
import { endsSoon } from "@skapi/protocol/ending";
import type { Result } from "@skapi/protocol/result";
import type { Charge } from "@skapi/protocol/wire/charges";
import { WAS_CHARGED } from "@skapi/protocol/wire/commands";
import { Extras } from "@skapi/protocol/wire/envelope";
import type { WantedCommand } from "@skapi/tools/binding";
import { NO_CHANGES } from "@skapi/workspace/manifest";
import type { SessionReport } from "@skapi/protocol/wire/sessions";
import { iso } from "../../shared/iso.ts";
import { access } from "../../shared/peers/access.ts";
import { callsLeft, closesAt } from "../../shared/peers/outlook.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { NewLogEntry } from "../../shared/records/owner-log.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Costs } from "../costs/costs.ts";
import type { StoredChanges } from "../files/stored-changes.ts";
import type { HeldResult, HeldResults } from "../jobs/held-results.ts";
import {
  addPause,
  endCutOffs,
  endPause,
  markCharged,
  newHostedId,
  type Pause,
} from "../jobs/pauses.ts";
import { noteWork } from "../jobs/job-keys.ts";
import type { Journals } from "../jobs/journals.ts";
import type { Usage, UsageKey } from "../records/usage.ts";
import type { ActiveCall, StopReason } from "../requests/call-queue.ts";
import type { OpenCommand } from "../requests/open-command.ts";
import { loggedSender, type Refusal, reply, type ReplyParts } from "../requests/replies.ts";
import { markDone, type RequestHead } from "../requests/requests.ts";
import type { Sendable, SendableBody } from "../requests/sendable.ts";
import type { HostedSessions } from "../sessions/hosted.ts";
import type { Admission, Entitlement } from "./admit.ts";
import { type ContainmentParts, recordStop } from "./containment.ts";
import type { HoldParts } from "./hold.ts";
import { answerCharge, chargeSoFar, noteUnfinished } from "./charge.ts";
import { type CallFailure, clear, failedFiles, type Leaving, type RunEnding } from "./leaving.ts";
import type { CallJournal } from "./journal.ts";
import type { Staged } from "./stage.ts";
import { isPassed, recordTurn } from "./turn.ts";

export type DeliverParts = ReplyParts &
  ContainmentParts &
  HoldParts & {
    catalog: Pick<Catalog, "find" | "nameOf">;
    held: HeldResults;
    journals: Pick<Journals, "noteDelivered">;
    usage: Pick<Usage, "add">;
    costs: Pick<Costs, "noteCharge" | "noteQuestion" | "noteStatus">;
    sessions: HostedSessions;
  };

export interface Ran extends Staged {
  ending: Result<RunEnding, CallFailure>;
  journal: CallJournal | undefined;
  trace: ActiveCall["trace"];
  /** By `performance.now()`. */
  began: number;
}

function enterTurn(
  parts: DeliverParts,
  entitled: Entitlement,
  { work: { turn, isQuestion, isResumable }, changes }: Leaving,
): SessionReport | undefined {
  if (turn === undefined) return undefined;
  const { session } = entitled;
  if (session && !isPassed(session, turn)) endCutOffs(parts.store, session.id);
  return recordTurn(parts.sessions, entitled, turn, changes, isQuestion || isResumable);
}

/** Leaves the job waiting for its caller, if `kind` says so. Gives whether it can be resumed. */
function pauseJob(
  { store, journals }: DeliverParts,
  { job, call }: Entitlement,
  kind: Exclude<Pause["kind"], "hold"> | undefined,
  session: string | null,
): boolean {
  if (kind === undefined && session === null) return false;
  const id = kind ? newHostedId() : null;
  const isResumable = journals.noteDelivered(job.id, call, id, session) && kind === "cut_off";
  if (id && kind && (kind === "question" || isResumable))
    addPause(store, job, { id, kind, session });
  return isResumable;
}

/** All that a result carries beside its output. It throws here, if at all, and not once charged. */
function extrasOf(
  parts: DeliverParts,
  entitled: Entitlement,
  leaving: Leaving,
): Extras | undefined {
  const { head, peer, skillId, call, price, job } = entitled;
  const { work } = leaving;
  // What is free carries no files. Those of a question stay in its session, for the job's result.
  const hasFiles = (leaving.changes ?? head.header.workspace?.sent) !== undefined;
  const changes = work.isWork ? leaving.changes : hasFiles && NO_CHANGES;
  const entry = parts.catalog.find(parts.catalog.nameOf(skillId));
  const left = entry && job.terms.callsLeft !== null ? callsLeft(peer.standing, entry) : null;
  const until = entry && access(peer.standing, entry).open ? closesAt(peer.standing, entry) : null;
  const next = enterTurn(parts, entitled, leaving);
  const kind = work.isResumable ? "cut_off" : work.isQuestion && next ? "question" : undefined;
  const resumable = pauseJob(parts, entitled, kind, next?.id ?? null);
  if (work.turn && entitled.session?.question) endPause(parts.store, entitled.session.question);
  const isKeyed = job.terms.key !== undefined;
  // Under a key, a held result may be collected for another call than the one that made it.
  const payer = (isKeyed && head.header.job) || call;
  // Its caller may have missed the command that it came with.
  const charged = job.chargedAs === payer ? chargeSoFar(parts.store, job, payer) : undefined;
  const charge = work.isWork && (price ? { ...price, job: payer, time: Date.now() } : charged);
  const paidAs = isKeyed && work.isWork && !charge && !head.header.resumes && job.chargedAs;
  const notes = charged && !charge ? [...work.notes, WAS_CHARGED] : work.notes;
  const extras = {
    ...(changes && { changes }),
    ...(notes.length > 0 && { notes }),
    ...(work.isQuestion && { question: true }),
    ...(next && { next }),
    ...(resumable && { resumable }),
    ...(left !== null && { callsLeft: left }),
    ...(until !== null && endsSoon(until, Date.now()) && { until: iso(until) }),
    ...(work.isUnanswered && { unanswered: true }),
    ...(charge && { charge }),
    ...(paidAs && { paidAs }),
  };
  return Object.keys(extras).length > 0 ? Extras.parse(extras) : undefined;
}

/** P10: the one place where a charge is made. A team is billed for each of its members. */
export function earn(
  { store, costs }: DeliverParts,
  { admitted: { head, peer, skillId, skillName, version, job } }: Admission<Entitlement>,
  charge: Charge,
): void {
  // Only a caller that has missed the earlier result is charged anew, whether or not its receipt has come.
  if (job.chargedAs !== null)
    answerCharge({ store, costs }, head.sender, job.chargedAs, "not_received");
  markCharged(store, job.id, charge.job);
  costs.noteCharge(job.id, { ...charge, account: peer.id, sender: head.sender });
  store.run(
    `INSERT INTO charges (side, peer, sender, job, skill, time, amount, currency, status, account, skill_id, version, part_of, key)
       VALUES ('earned', ?, ?, ?, ?, ?, ?, ?, 'unconfirmed', ?, ?, ?, ?, ?)`,
    loggedSender(head, peer).peer,
    head.sender,
    charge.job,
    skillName,
    charge.time,
    charge.amount,
    charge.currency,
    peer.id,
    skillId,
    version,
    job.id,
    job.terms.key ?? null,
  );
}

async function chargeAndSend(
  parts: DeliverParts,
  admission: Admission<Entitlement>,
  { body, work }: Leaving,
  extras: Extras | undefined,
): Promise<void> {
  const { head, peer, job, price } = admission.admitted;
  const result: Sendable = { type: "result", body, extras };
  // In one transaction, so that a crash keeps both or neither.
  markDone(parts.store, head, peer.id, result);
  if (extras?.charge && price) earn(parts, admission, extras.charge);
  const chargedAs = extras?.charge?.job ?? job.chargedAs;
  if (chargedAs === null && work.isQuestion && job.terms.price)
    parts.costs.noteQuestion(job.id, peer);
  if (work.isWork) noteWork(parts.store, { ...job, chargedAs }, head);
  if (!work.isQuestion && !work.notes.includes("declined"))
    noteUnfinished(parts.store, { ...job, chargedAs }, work.notes.includes("cut_off"));
  // Otherwise a power cut here could leave the caller with a charge that the owner has lost.
  if (extras?.charge) await parts.store.synced();
  reply(parts, head, result);
}

function logged({ head, peer, skillName, job, call }: Entitlement): Omit<NewLogEntry, "event"> {
  return {
    ...loggedSender(head, peer),
    skill: skillName,
    ...(job.name !== call && { partOf: job.name }),
  };
}

export function usageKeyOf({ peer, skillId, version }: Entitlement): UsageKey {
  return { peer: peer.id, skill: skillId, version };
}

export function stopped({ reason }: AbortSignal): CallFailure {
  return { code: reason as StopReason, mayPass: reason === "DEADLINE_EXCEEDED" };
}

export async function deliver(parts: DeliverParts, admission: Admission, ran: Ran): Promise<void> {
  const { admitted } = admission;
  const { head, peer, skill } = admitted;
  const { ending, trace, binding, journal } = ran;
  const leaving: Awaited<ReturnType<typeof clear>> = ending.ok
    ? await clear(parts, admission, ran, ending.value).catch((error: unknown) =>
        // A review can take as long as a step, and is stopped as one is.
        binding.signal.aborted ? { ok: false, error: stopped(binding.signal) } : failedFiles(error),
      )
    : ending;
  if (!leaving.ok && leaving.error.code === "INTERRUPTED" && journal) return journal.suspend();
  const { stop } = binding.guard;
  if (stop !== undefined) recordStop(parts, peer, skill, stop);

  journal?.end(
    leaving.ok
      ? { outcome: "OK", output: leaving.value.body, reason: leaving.value.remark }
      : { outcome: leaving.error.code, reason: leaving.error.reason },
  );
  if (leaving.ok) parts.peers.narrow(peer, { by: "success" }, "a call succeeded");
  const extras = leaving.ok ? extrasOf(parts, admitted, leaving.value) : undefined;
  if (leaving.ok || leaving.error.code !== "HELD") {
    // So that the owner's outage spends no daily budget of calls.
    const isOutage = !leaving.ok && leaving.error.code === "UNAVAILABLE";
    const counts = leaving.ok ? { succeeded: 1 } : isOutage ? { calls: -1 } : { failed: 1 };
    parts.usage.add(usageKeyOf(admitted), counts, skill.configured.model);
  }
  parts.ownerLog.record({
    event: "call",
    ...logged(admitted),
    version: skill.view.version,
    ms: Math.round(performance.now() - ran.began),
    ...(trace.length > 0 && { trace }),
    ...(leaving.ok
      ? { outcome: "OK", reason: leaving.value.remark, guardMs: leaving.value.guardMs }
      : { outcome: leaving.error.code, reason: leaving.error.reason }),
  });
  if (leaving.ok) return chargeAndSend(parts, admission, leaving.value, extras);

  const { code, pause, mayPass } = leaving.error;
  const canResume = mayPass === true && stop === undefined && journal?.canResume === true;
  const resumable = canResume && pauseJob(parts, admitted, "cut_off", admitted.session?.id ?? null);
  const outcome: Sendable = { type: "error", code, pause, resumable };
  markDone(parts.store, head, peer.id, outcome);
  // The caller is told that its job waits, so a power cut must not lose that.
  if (pause !== undefined || resumable) await parts.store.synced();
  reply(parts, head, outcome);
}

/**
 * The same way for a command, with the changes so far. Undefined if the guard would hold it: a run
 * does not wait for its owner, and its result is held if the cause is still there.
 */
export async function deliverCommand(
  parts: DeliverParts,
  admission: Admission,
  wanted: WantedCommand & { files: StoredChanges; isWork: boolean; known: ReadonlySet<string> },
): Promise<Result<Omit<OpenCommand, "pause" | "answered"> | undefined, Stop>> {
  const { words, guard, files, isWork } = wanted;
  // With a phrase withheld it would be another command.
  const cleared = await guard.clear({ output: { words }, fits: () => false, changes: files.files });
  if (!cleared.ok) return cleared;
  const { job, call, peer, price } = admission.admitted;
  if (cleared.value.hold) {
    const reason = `a command for its caller was not sent: ${cleared.value.hold.reason}`;
    parts.ownerLog.record({ event: "console", ...logged(admission.admitted), reason });
    return { ok: true, value: undefined };
  }
  const { changes, offer, enclosure } = await files.lend(wanted.known);
  const body = JSON.stringify({ words, ...enclosure }) as SendableBody<"guard">;
  wanted.signal.throwIfAborted();
  if (price && isWork) {
    earn(parts, admission, { ...price, job: call, time: Date.now() });
    admission.noteCharged();
    noteUnfinished(parts.store, admission.admitted.job, true);
    await parts.store.synced();
  } else if (price) parts.costs.noteQuestion(job.id, peer);
  const charge = isWork ? chargeSoFar(parts.store, job, call) : undefined;
  return { ok: true, value: { words, body, changes, offer: Promise.resolve(offer), charge } };
}

/** Puts a released result's files where its caller can fetch them. */
export async function publishReleased(
  { held: results }: DeliverParts,
  held: HeldResult,
  peer: Peer,
): Promise<Result<Leaving, Refusal>> {
  const { body, content } = results.released(held);
  try {
    const files = content.changes && (await results.filesOf(held, content.changes));
    const changes = await files?.publish(peer.id, held.job.sender);
    return { ok: true, value: { body, work: content, changes } };
  } catch (error) {
    return failedFiles(error);
  }
}

export async function deliverReleased(
  parts: DeliverParts,
  admission: Admission<Entitlement>,
  held: HeldResult,
  leaving: Leaving,
): Promise<void> {
  const { admitted } = admission;
  const { model } = held.terms;
  const extras = extrasOf(parts, admitted, leaving);
  parts.held.markDelivered(held, extras);
  const ownModel = model === undefined ? undefined : { name: model };
  parts.usage.add(usageKeyOf(admitted), { succeeded: 1 }, ownModel);
  parts.ownerLog.record({ event: "collected", ...logged(admitted), job: held.call, outcome: "OK" });
  await chargeAndSend(parts, admission, leaving, extras);
}

/** For a caller whose copy was lost: the same reply, and no second charge. */
export async function deliverAgain(
  parts: DeliverParts,
  head: RequestHead,
  peer: Peer,
  held: HeldResult,
): Promise<void> {
  const { body, extras } = parts.held.released(held);
  const result: Sendable = { type: "result", body, extras };
  markDone(parts.store, head, peer.id, result);
  await parts.store.synced();
  reply(parts, head, result);
}
