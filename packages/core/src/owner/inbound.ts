// An inbound call, from top to bottom in the order that it is handled.

import { DAY, SECOND } from "@skapi/protocol/units";
import { MEMORY_MS, MOST_CLOCK_CORRECTION_MS } from "@skapi/protocol/wire/clocks";
import { PROTOCOL_VERSION } from "@skapi/protocol/wire/envelope";
import { upgradeCaller } from "../shared/upgrade.ts";
import { checkType } from "../shared/peers/access.ts";
import { expire } from "./access/expiry.ts";
import { type Peer, STRANGERS } from "../shared/peers/peer.ts";
import { admit } from "./call/admit.ts";
import { collect, withdrawHold } from "./call/collect.ts";
import { repeatsByKey, sendersJob } from "./call/key-claim.ts";
import { type KeyedParts, runKeyed } from "./call/keyed.ts";
import { earlierJob, MOST_STALLS } from "./call/recall.ts";
import { awaitsReceipts, runQueued } from "./call/queued.ts";
import type { ActiveCall, CallQueue } from "./requests/call-queue.ts";
import { answerMessage, inviteIn, type MessageParts } from "./messages.ts";
import { answerReceipt } from "./receipt.ts";
import {
  answerRepeat,
  conclude,
  keepCallerInformed,
  loggedSender,
  postpone,
  type Refusal,
  refuse,
  refuseLate,
  reply,
} from "./requests/replies.ts";
import {
  headOf,
  isKnown,
  markQueued,
  type Request,
  type RequestHead,
  unfinished,
} from "./requests/requests.ts";
import { runCall } from "./call/run.ts";

/** A day, and more for a caller that has yet to learn that its clock is ahead. */
const LONGEST_DEADLINE_MS = DAY + MOST_CLOCK_CORRECTION_MS;

export type InboundParts = KeyedParts & MessageParts & { queue: CallQueue };

/**
 * Up to the gate, a reply depends only on the peer and the envelope: never on a skill. A call that
 * lasts is in time if its first part was, at `beganAt`.
 */
export function receiveRequest(parts: InboundParts, request: Request, beganAt?: number): void {
  const { sender, header, deadline, bytes } = request;
  const now = Date.now();
  expire(parts, now);

  const peer = parts.peers.ofSender(sender);
  // A caller may ask after a call, or cancel it, for as long as the call lasts and its result waits.
  const asksAfter = header.followUp === true || header.type === "cancel";
  const isOld = deadline + MEMORY_MS < now;
  if (peer.standing.blocked || (isOld && !asksAfter && !isKnown(parts.store, request))) return;

  if (header.type === "receipt") return answerReceipt(parts, request, peer);
  if (header.type === "cancel" && header.pause !== undefined) withdrawHold(parts, request);
  if (isKnown(parts.store, request)) {
    const call = header.type === "cancel" ? parts.queue.find(request) : undefined;
    return call ? call.stop.abort("CANCELLED") : answerRepeat(parts, request, peer);
  }
  if (header.followUp) {
    if (parts.limits.mayAnswerFreely(peer, now)) reply(parts, request, { type: "missing" });
    return;
  }

  const wait = parts.limits.request(peer, sender, header.type, inviteIn(parts, request)?.id, now);
  if (wait > 0) return postpone(parts, request, peer, "RATE_LIMITED", wait);
  if (peer.id !== STRANGERS) parts.peers.seen(peer, sender, now);

  const no = (refusal: Refusal): void => refuse(parts, request, peer, refusal);
  if (deadline > now + LONGEST_DEADLINE_MS) {
    const head = { ...request, deadline: now };
    return refuse(parts, head, peer, { code: "BAD_REQUEST", reason: "a deadline past 24 hours" });
  }
  if (header.skapi !== PROTOCOL_VERSION)
    return no(upgradeCaller(`speak version ${PROTOCOL_VERSION} of the protocol`));
  const cameAt = header.type === "call" && header.lasts ? (beganAt ?? now) : now;
  if (deadline <= cameAt) return refuseLate(parts, request, peer);
  if (bytes > parts.limits.largestRequest(peer.standing)) {
    return no({ code: "TOO_LARGE", reason: `a request of ${bytes} bytes` });
  }

  const verdict = checkType(peer.standing, header.type);
  if (!verdict.pass) return no({ ...verdict, reason: `its tier does not allow ${header.type}` });
  if (verdict.type === "collect") {
    markQueued(parts.store, { ...request, body: "" }, peer.id);
    return attendCollect(parts, headOf(request), peer.id);
  }
  if (verdict.type !== "call") return answerMessage(parts, request, peer, verdict.type);

  const keptMs = Math.min(parts.config.retention.payloads, peer.id === STRANGERS ? DAY : Infinity);
  const taken = { ...request, keptMs };
  // A job that goes on is admitted once its skill has been recalled.
  const isRepeat = repeatsByKey(taken) && sendersJob(parts, sender, header.key) !== undefined;
  const goesOn = isRepeat || earlierJob(parts, taken, false) !== undefined;
  const admission = goesOn ? undefined : admit(parts, taken, peer);
  if (admission?.ok === false) return no(admission.error);
  const hasFiles = header.workspace?.sent !== undefined;
  const isLaterTurn = admission === undefined || admission.value.admitted.session !== undefined;
  const isModelJob = namesPrompt(parts, request);
  const isFull =
    parts.queue.isFull(peer.id, bytes, isModelJob) ||
    (hasFiles && parts.workspaces.hosting.isFull(peer.id)) ||
    (isLaterTurn && parts.turns.isFull(peer.id));
  if (isFull) return postpone(parts, request, peer, "BUSY", SECOND);

  const call = parts.queue.add(headOf(taken), peer.id, isModelJob);
  if (
    !hasFiles &&
    !isLaterTurn &&
    header.key === undefined &&
    !awaitsReceipts(parts, admission.value) &&
    parts.queue.tryStart(call)
  )
    return attend(parts, call, runCall(parts, call, admission.value));
  markQueued(parts.store, taken, peer.id);
  attendQueued(parts, call);
}

function namesPrompt({ catalog }: InboundParts, { header }: RequestHead): boolean {
  return catalog.find(header.skill ?? "")?.skill?.runner.type === "prompt";
}

function attendQueued(parts: InboundParts, call: ActiveCall): void {
  attend(parts, call, repeatsByKey(call.head) ? runKeyed(parts, call) : runQueued(parts, call));
}

/** It waits like a queued call, and never takes a place. */
function attendCollect(parts: InboundParts, head: RequestHead, peer: string): void {
  const call = parts.queue.add(head, peer);
  attend(parts, call, collect(parts, call));
}

/** Whatever goes wrong in `work`, the caller gets an outcome and the call's place is freed. */
function attend(parts: InboundParts, call: ActiveCall, work: Promise<unknown>): void {
  const stopInforming = keepCallerInformed(parts, call);
  void work
    .catch((error: unknown) => {
      console.error(error);
      conclude(parts, call.head, call.peer, { type: "error", code: "SKILL_FAILED" });
    })
    .finally(() => {
      stopInforming();
      parts.queue.remove(call);
    });
}

/** After a restart: a prompt skill's call goes on, a handler's never runs again, and one that was waiting runs. */
export function recoverCalls(parts: InboundParts): void {
  for (const { head, peer, state } of unfinished(parts.store)) {
    const journal =
      state === "started" ? parts.journals.ofRequest(head.sender, head.header.id) : undefined;
    // An older call with the same id may have left one.
    if (journal && journal.stalls < MOST_STALLS && !parts.journals.last(journal, "ending")) {
      const call = parts.queue.add(head, peer, true);
      call.steps = journal.steps;
      attend(parts, call, runQueued(parts, call, true));
    } else if (state === "started") {
      interrupt(parts, head, parts.peers.get(peer), "the daemon stopped while it ran");
    } else if (head.header.type === "collect") {
      attendCollect(parts, head, peer);
    } else {
      attendQueued(parts, parts.queue.add(head, peer, namesPrompt(parts, head)));
    }
  }
}

export function interrupt(
  parts: InboundParts,
  head: RequestHead,
  peer: Peer,
  reason: string,
): void {
  const { skill = "" } = head.header;
  const version = parts.catalog.find(skill)?.skill?.view.version ?? "";
  const key = { peer: peer.id, skill: parts.catalog.registry.ties.idOf(skill), version };
  parts.usage.add(key, { failed: 1 });
  parts.ownerLog.record({
    event: "call",
    ...loggedSender(head, peer),
    skill,
    outcome: "INTERRUPTED",
    reason,
  });
  conclude(parts, head, peer.id, { type: "error", code: "INTERRUPTED" });
}
