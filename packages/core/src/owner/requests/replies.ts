import { randomInt } from "node:crypto";
import { MAX_MESSAGE_BYTES } from "@skapi/protocol/bridge-api";
import type { PeerErrorCode, RefusalNote } from "@skapi/protocol/errors";
import { MINUTE, SECOND } from "@skapi/protocol/units";
import { MEMORY_MS } from "@skapi/protocol/wire/clocks";
import { type CallNews, type Reply, replyEnvelope } from "@skapi/protocol/wire/envelope";
import type { BridgeLink } from "../../shared/link/bridge-link.ts";
import { toCoworker } from "./coworker.ts";
import { sendEnvelope, waitingKey } from "../../shared/link/send.ts";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import { countTally } from "../records/tallies.ts";
import type { Store } from "../../shared/store/store.ts";
import { type Peer, STRANGERS } from "../../shared/peers/peer.ts";
import type { PeerGate } from "../../shared/peers/peers.ts";
import { hasEnded } from "../../shared/peers/standing.ts";
import { type ActiveCall, type CallQueue, ranMs } from "./call-queue.ts";
import type { RateLimits } from "./rate-limits.ts";
import {
  headOf,
  isStarted,
  markDone,
  type RequestHead,
  storedBytes,
  storedOutcome,
} from "./requests.ts";
import type { Sendable, SendableBody } from "./sendable.ts";

/** Far longer, and more varied, than any difference in the work behind two refusals. */
const REFUSAL_DELAY_MS = [10, 50] as const;
/** A quicker call needs no acknowledgement, and costs two network writes in all. */
const ACKNOWLEDGE_AFTER_MS = SECOND / 2;
/** News of a call is spaced by a share of its age, so an hour's job costs under 200 writes. */
const NEWS_SPACING = 0.1;
const LONGEST_NEWS_SPACING_MS = 30 * SECOND;
/** An answer in several messages is not repeated while the last may still be on its way. */
const LARGE_REPEATS_PER_MINUTE = 2;

/** The bridge repeats a failed send until it expires, and a stranger can make its sends fail. */
const STRANGERS_REPLY_MS = MINUTE;

export interface ReplyParts {
  agent: Parameters<typeof toCoworker>[2];
  store: Store;
  link: BridgeLink;
  ownerLog: Pick<OwnerLog, "record">;
  peers: PeerGate;
  limits: RateLimits;
  queue: Pick<CallQueue, "find">;
}

export interface Refusal {
  code: PeerErrorCode;
  /** For the owner's log alone. */
  reason: string;
  /** The peer's own doing, which counts towards losing a tier. */
  failure?: boolean;
  note?: RefusalNote;
}

/** Empty if the result has been purged while it waited to leave. */
function storedBody(store: Store, head: RequestHead): () => string {
  return () => {
    const outcome = storedOutcome(store, head);
    return outcome.type === "result" ? outcome.body : "";
  };
}

export function reply(
  parts: ReplyParts,
  head: RequestHead,
  answer:
    | Sendable
    | Exclude<Reply, { type: "result" | "command" }>
    | (Extract<Reply, { type: "command" }> & { body: SendableBody<"guard"> }),
  resend = false,
): void {
  const { sender: to, header, coworker } = head;
  const stranger = parts.peers.ofSender(to).id === STRANGERS;
  const now = Date.now();
  const expiresAt = stranger ? now + STRANGERS_REPLY_MS : Math.max(head.deadline, now) + MEMORY_MS;
  if (coworker === undefined) {
    const rebuild = header.type === "discover" ? undefined : storedBody(parts.store, headOf(head));
    const envelope = replyEnvelope(header.id, answer);
    return sendEnvelope(parts.link, to, envelope, { expiresAt, resend, rebuild });
  }
  const text = toCoworker(coworker, answer, parts.agent);
  if (text === undefined) return;
  // Their protocol has no parts.
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES) {
    return reply(parts, head, { type: "error", code: "TOO_LARGE" });
  }
  parts.link.send({ to, text, key: header.id, expiresAt, alone: true });
}

function onRefusalSchedule(send: () => void): void {
  setTimeout(send, randomInt(...REFUSAL_DELAY_MS));
}

/** Stores the outcome for repeats, and sends it. */
export function conclude(
  parts: ReplyParts,
  head: RequestHead,
  peer: string,
  outcome: Sendable,
): void {
  markDone(parts.store, head, peer, outcome);
  reply(parts, head, outcome);
}

function logRefusal(parts: ReplyParts, head: RequestHead, peer: Peer, refusal: Refusal): void {
  const { code: outcome, reason } = refusal;
  const { skill } = head.header;
  parts.ownerLog.record({ event: "refused", ...loggedSender(head, peer), skill, reason, outcome });
}

export function refuse(parts: ReplyParts, head: RequestHead, peer: Peer, refusal: Refusal): void {
  const { code, failure = false } = refusal;
  const { type } = head.header;
  // P2: it depends on the peer alone, so it is the same for every name that the peer may try.
  const isOver = (code === "FORBIDDEN" || code === "UNKNOWN_SKILL") && hasEnded(peer.standing);
  const note = refusal.note ?? (isOver ? "access_ended" : undefined);
  const outcome: Sendable = { type: "error", code, note };
  onRefusalSchedule(() => reply(parts, head, outcome));
  markDone(parts.store, head, peer.id, outcome);
  logRefusal(parts, head, peer, refusal);
  if (failure && peer.id !== STRANGERS) {
    countTally(parts.store, peer.id, "failures");
    parts.peers.narrow(peer, { by: "failure" }, `three failures, the last in a ${type}`);
  }
}

/** Not stored, since a caller that learns that its clock is behind sends the request again. */
export function refuseLate(parts: ReplyParts, head: RequestHead, peer: Peer): void {
  const code = "DEADLINE_EXCEEDED";
  onRefusalSchedule(() => reply(parts, head, { type: "error", code, retryAfterMs: 0 }));
  if (head.header.type !== "cancel")
    logRefusal(parts, head, peer, { code, reason: "it came after its deadline" });
}

/** Not an outcome: nothing is stored, and the caller asks again. */
export function postpone(
  parts: ReplyParts,
  head: RequestHead,
  peer: Peer,
  code: "RATE_LIMITED" | "BUSY",
  retryAfterMs: number,
): void {
  const now = Date.now();
  if (parts.limits.mayAnswerFreely(peer, now))
    reply(parts, head, { type: "error", code, retryAfterMs });
  if (parts.limits.atMostPerMinute(1, `log ${code} ${peer.id}`, now)) {
    const reason = `${code === "BUSY" ? "its queue is full" : "too many requests"}; logged once a minute`;
    parts.ownerLog.record({ event: "limited", ...loggedSender(head, peer), reason, outcome: code });
  }
}

export function answerRepeat(parts: ReplyParts, head: RequestHead, peer: Peer): void {
  const now = Date.now();
  if (!parts.limits.mayAnswerFreely(peer, now)) return;
  const call = parts.queue.find(head);
  if (call !== undefined) {
    const { command, onCallersWord } = call.follows ?? call;
    onCallersWord?.();
    const lacksCommand = command !== undefined && command.pause === head.header.pause;
    const maySend = lacksCommand && parts.limits.mayRepeat(peer, command.body.length, now);
    return maySend ? sendCommand(parts, call, true) : acknowledge(parts, call);
  }
  if (isStarted(parts.store, head)) return;

  if (parts.link.large.isOnItsWay(head.sender, waitingKey({ id: head.header.id, type: "result" })))
    return reply(parts, head, { type: "accepted" });

  const bytes = storedBytes(parts.store, head);
  const key = `repeat ${head.sender} ${head.header.id}`;
  if (
    bytes > MAX_MESSAGE_BYTES &&
    !parts.limits.atMostPerMinute(LARGE_REPEATS_PER_MINUTE, key, now)
  )
    return;
  if (!parts.limits.mayRepeat(peer, bytes, now)) return;
  const outcome = storedOutcome(parts.store, head);
  if (outcome.type === "error") onRefusalSchedule(() => reply(parts, head, outcome, true));
  else reply(parts, head, outcome, true);
}

function newsOf(call: ActiveCall): CallNews {
  const { progress, steps, endsAt, workingSince } = call.follows ?? call;
  const workedMs = workingSince === undefined ? undefined : Math.max(0, Date.now() - workingSince);
  const leftMs = Math.max(0, endsAt - Date.now());
  return { progress, steps, ranMs: workedMs, leftMs, keptMs: call.head.keptMs };
}

function acknowledge(parts: ReplyParts, call: ActiveCall): void {
  const { pause } = (call.follows ?? call).command ?? {};
  reply(parts, call.head, { type: "accepted", pause, ...newsOf(call) });
}

/** A call that only waits for its key's job pays nothing. */
export function sendCommand(parts: ReplyParts, call: ActiveCall, resend = false): void {
  const { pause, body, changes, charge } = (call.follows ?? call).command!;
  const extras = { changes, charge: call.follows ? undefined : charge };
  reply(parts, call.head, { type: "command", pause, body, extras, ...newsOf(call) }, resend);
}

/** Tells the caller that a slow call was accepted, and then of its progress. Returns how to stop. */
export function keepCallerInformed(parts: ReplyParts, call: ActiveCall): () => void {
  let told = { news: "", at: -Infinity };
  let timer = setTimeout(tell, ACKNOWLEDGE_AFTER_MS).unref();
  function tell(): void {
    // All calls keep one beat, so that their news shares one message.
    timer = setTimeout(tell, ACKNOWLEDGE_AFTER_MS - (Date.now() % ACKNOWLEDGE_AFTER_MS)).unref();
    const now = performance.now();
    const worker = call.follows ?? call;
    const news = `${worker.runningSince} ${worker.progress} ${worker.steps}`;
    const spacing = Math.min(NEWS_SPACING * (ranMs(worker) ?? 0), LONGEST_NEWS_SPACING_MS);
    if (news === told.news || now - told.at < spacing) return;
    acknowledge(parts, call);
    told = { news, at: now };
  }
  return () => clearTimeout(timer);
}

export function loggedSender(
  head: RequestHead,
  peer: Peer,
): { peer: string; stranger: boolean; job?: string } {
  const { job } = head.header;
  return {
    peer: peer.id === STRANGERS ? head.sender : peer.id,
    stranger: peer.standing.entries.length === 0,
    ...(job && { job }),
  };
}
