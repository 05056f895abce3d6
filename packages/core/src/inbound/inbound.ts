// An inbound call, from top to bottom in the order that it is handled.

import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { DAY, MINUTE, SECOND } from "@skapi/protocol/units";
import { type Outcome, PROTOCOL_VERSION } from "@skapi/protocol/wire/envelope";
import { formatPayload, parsePayload } from "@skapi/protocol/wire/payload";
import { roundNumbers } from "@skapi/guard/round";
import { runSkill } from "@skapi/skills/run";
import type { Skill } from "@skapi/skills/skill";
import type { Core } from "../core.ts";
import { access, gate } from "../trust/access.ts";
import { type Peer, STRANGERS } from "../trust/peers.ts";
import { spend, succeed } from "../trust/standing.ts";
import { bind } from "./binding.ts";
import type { ActiveCall, StopReason } from "./call-queue.ts";
import { guardReply, quarantineSkill } from "./containment.ts";
import { answerMessage, inviteIn } from "./messages.ts";
import {
  answerRepeat,
  conclude,
  keepCallerInformed,
  loggedSender,
  postpone,
  type Refusal,
  refuse,
  reply,
} from "./replies.ts";
import {
  headOf,
  isKnown,
  markQueued,
  markStarted,
  MEMORY_MS,
  queuedInput,
  type Request,
  type RequestHead,
  unfinished,
} from "./requests.ts";
import { markShown, wasShown } from "./shown.ts";

/** A day, and a little for a caller whose clock is ahead. */
const LONGEST_DEADLINE_MS = DAY + 5 * MINUTE;

interface Admitted {
  skill: Skill;
  input: JsonObject;
}

interface Ending {
  outcome: Outcome;
  reason?: string;
  guardMs?: number;
}

/** Up to the gate, a reply depends only on the peer and the envelope: never on a skill. */
export function receiveRequest(core: Core, request: Request): void {
  const { sender, header, deadline, bytes } = request;
  const now = Date.now();
  core.okrs.settle(now);

  const peer = core.peers.ofSender(sender);
  if (peer.standing.blocked || deadline + MEMORY_MS < now) return;

  if (isKnown(core.store, request)) {
    const call = header.type === "cancel" ? core.queue.find(request) : undefined;
    return call ? call.stop.abort("CANCELLED") : answerRepeat(core, request, peer);
  }
  if (header.followUp) {
    if (core.limits.mayAnswerFreely(peer, now)) reply(core, request, { type: "missing" });
    return;
  }

  const wait = core.limits.request(peer, sender, header.type, inviteIn(core, request)?.id, now);
  if (wait > 0) return postpone(core, request, peer, "RATE_LIMITED", wait);
  if (peer.id !== STRANGERS) core.peers.seen(peer, sender, now);

  const no = (refusal: Refusal): void => refuse(core, request, peer, refusal);
  if (deadline > now + LONGEST_DEADLINE_MS) {
    const head = { ...request, deadline: now };
    return refuse(core, head, peer, { code: "BAD_REQUEST", reason: "a deadline past 24 hours" });
  }
  if (header.skapi !== PROTOCOL_VERSION)
    return no({ code: "UNSUPPORTED", reason: "protocol version" });
  if (deadline <= now)
    return no({ code: "DEADLINE_EXCEEDED", reason: "it came after its deadline" });
  if (bytes > core.limits.largestRequest(peer.standing)) {
    return no({ code: "TOO_LARGE", reason: `a request of ${bytes} bytes` });
  }

  const verdict = gate(peer.standing, header.type);
  if (!verdict.pass) return no({ ...verdict, reason: `its tier does not allow ${header.type}` });
  if (verdict.type !== "call") return answerMessage(core, request, peer, verdict.type);

  const admitted = admit(core, request, peer);
  if (!admitted.ok) return no(admitted.error);
  if (core.queue.isFull(peer.id, bytes)) return postpone(core, request, peer, "BUSY", SECOND);

  const call = core.queue.add(headOf(request), peer.id);
  if (core.queue.tryStart(call)) return attend(core, call, run(core, call, peer, admitted.value));
  markQueued(core.store, request, peer.id);
  attend(core, call, runInTurn(core, call));
}

/** Access first: every later answer would tell the peer that the skill exists. */
function admit(core: Core, { header, body }: Request, peer: Peer): Result<Admitted, Refusal> {
  const no = (error: Refusal): Result<Admitted, Refusal> => ({ ok: false, error });
  const { skill: name = "", version, hash } = header;

  const entry = core.catalog.find(name);
  const verdict = entry && access(peer.standing, entry);
  if (entry?.skill === undefined || verdict?.open !== true) {
    const failure = !wasShown(core.store, peer, name);
    return no({ code: "UNKNOWN_SKILL", reason: verdict?.why ?? "nonexistent", failure });
  }
  const { skill } = entry;
  // With the right hash, it has the name from a card.
  if (hash !== skill.view.hash) markShown(core.store, peer, name);

  if (version !== undefined && version !== skill.view.version) {
    return no({ code: "VERSION_MISMATCH", reason: `asked for version ${version}` });
  }
  if (hash !== undefined && hash !== skill.view.hash) {
    return no({ code: "STALE_CARD", reason: "built for an older card" });
  }

  const parsed = parsePayload(body, core.config.limits);
  if (!parsed.ok) return no({ ...parsed.error, failure: true });
  const input = skill.input.check(parsed.value);
  if (!input.ok) return no({ code: "INVALID_INPUT", reason: input.error, failure: true });

  const spent = core.usage.spentBudget(peer, name);
  if (spent !== undefined) return no({ code: "BUDGET_EXHAUSTED", reason: spent });
  return { ok: true, value: { skill, input: input.value } };
}

/** While a call waited, its peer may have lost access or its skill may have changed. */
async function runInTurn(core: Core, call: ActiveCall): Promise<void> {
  await core.queue.turn(call);
  const { head, stop } = call;
  core.okrs.settle(Date.now());
  const peer = core.peers.ofSender(head.sender);
  if (Date.now() >= head.deadline) stop.abort("DEADLINE_EXCEEDED");
  if (stop.signal.aborted) {
    const code = stop.signal.reason as StopReason;
    return refuse(core, head, peer, { code, reason: "it ended while it waited to run" });
  }
  const admitted = admit(core, { ...head, body: queuedInput(core.store, head) }, peer);
  if (!admitted.ok) return refuse(core, head, peer, { ...admitted.error, failure: false });
  return run(core, call, peer, admitted.value);
}

async function run(core: Core, call: ActiveCall, peer: Peer, admitted: Admitted): Promise<void> {
  const { head, trace } = call;
  const { name } = admitted.skill.view;
  const began = performance.now();

  const binding = bind(core, call, peer, admitted.skill);
  core.peers.change(peer, spend(peer.standing, name), "its calls are used up");
  core.usage.add(peer.id, name, { calls: 1 });
  markStarted(core.store, head, peer.id);
  await core.store.synced();

  const result = await runSkill(binding, admitted.input);
  let ending: Ending;
  if (result.status === "done") {
    ending = await release(core, peer, admitted, result.output, result.ran);
  } else if (result.status === "aborted") {
    ending = { outcome: { type: "error", code: call.stop.signal.reason as StopReason } };
  } else {
    if (result.status === "halted") quarantineSkill(core, peer, name, result.reason, trace);
    ending = failed(result.reason);
  }

  const { outcome, ...notes } = ending;
  const succeeded = outcome.type === "result";
  if (succeeded) core.peers.change(peer, succeed(peer.standing), "a call succeeded");
  core.usage.add(peer.id, name, succeeded ? { succeeded: 1 } : { failed: 1 });
  core.audit.record({
    event: "call",
    ...loggedSender(head, peer),
    skill: name,
    outcome: succeeded ? "OK" : outcome.code,
    ms: Math.round(performance.now() - began),
    ...(trace.length > 0 && { trace }),
    ...notes,
  });
  conclude(core, head, peer.id, outcome);
}

/** What may leave of a skill's output. */
async function release(
  core: Core,
  peer: Peer,
  { skill, input }: Admitted,
  raw: JsonObject,
  ran: readonly Skill[],
): Promise<Ending> {
  const decimals = core.config.skills.get(skill.view.name)?.round;
  const output = skill.output.check(decimals === undefined ? raw : roundNumbers(raw, decimals));
  if (!output.ok) return failed(`the output misses its schema: ${output.error}`);
  const body = formatPayload(output.value, core.config.limits);
  if (!body.ok) return failed(`the output is ${body.error}`);

  const began = performance.now();
  const leak = await guardReply(core, peer, { ran, input, output: output.value });
  const guardMs = Number((performance.now() - began).toFixed(2));
  if (leak !== undefined) return { ...failed(`leak guard: ${leak}`), guardMs };
  return { outcome: { type: "result", body: body.value }, guardMs };
}

function failed(reason: string): Ending {
  return { outcome: { type: "error", code: "SKILL_FAILED" }, reason };
}

/** Whatever goes wrong in `work`, the caller gets an outcome and the call's place is freed. */
function attend(core: Core, call: ActiveCall, work: Promise<void>): void {
  const stopInforming = keepCallerInformed(core, call);
  void work
    .catch((error: unknown) => {
      console.error(error);
      conclude(core, call.head, call.peer, { type: "error", code: "SKILL_FAILED" });
    })
    .finally(() => {
      stopInforming();
      core.queue.remove(call);
    });
}

/** After a restart: a call that had started never runs again, and one that was waiting runs. */
export function recoverCalls(core: Core): void {
  for (const { head, peer, state } of unfinished(core.store)) {
    if (state === "started") {
      interrupt(core, head, core.peers.get(peer));
    } else {
      const call = core.queue.add(head, peer);
      attend(core, call, runInTurn(core, call));
    }
  }
}

function interrupt(core: Core, head: RequestHead, peer: Peer): void {
  const { skill = "" } = head.header;
  const reason = "the daemon stopped while it ran";
  core.usage.add(peer.id, skill, { failed: 1 });
  core.audit.record({
    event: "call",
    ...loggedSender(head, peer),
    skill,
    outcome: "INTERRUPTED",
    reason,
  });
  conclude(core, head, peer.id, { type: "error", code: "INTERRUPTED" });
}
