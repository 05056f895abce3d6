// The messages are written from agent-coworker's format, and sent by a bare XMTP client.
import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";
import { RawPeer } from "../src/raw-peer.ts";
import { repeatUntil, waitFor } from "../src/wait.ts";

const net = new Net();
let owner, friend, stranger;

function message(peer, type, payload = {}, fields = {}) {
  return {
    protocol: "coworker",
    version: "1.0",
    type,
    payload,
    // As Python writes it.
    timestamp: new Date().toISOString().replace("Z", "123+00:00"),
    ttl: 3600,
    sender_id: "pybot",
    correlation_id: randomUUID().slice(0, 8),
    sender_wallet: peer.address,
    ...fields,
  };
}

/** Their client reads each XMTP message as one JSON object. */
function answersTo(peer, { correlation_id }) {
  const answers = peer.messages.map(({ text }) => JSON.parse(text));
  return answers.filter((answer) => answer.correlation_id === correlation_id);
}

async function send(peer, sent) {
  await peer.send(owner.id, JSON.stringify(sent));
  return sent;
}

async function ask(peer, type, payload, fields) {
  const sent = await send(peer, message(peer, type, payload, fields));
  return waitFor(() => answersTo(peer, sent)[0]);
}

const task = async (peer, skill, input, fields) =>
  (await ask(peer, "task_request", { skill, input }, fields)).payload;
const UNKNOWN = { success: false, error: "Unknown skill", error_code: "UNKNOWN_SKILL" };

beforeAll(async () => {
  const url = await net.relayUrl();
  [owner, friend, stranger] = await Promise.all([
    net.agent("owner"),
    RawPeer.start(url),
    RawPeer.start(url),
  ]);
  const handler = "export default (input) => ({ result: input.request.toUpperCase() });";
  await owner.serve([
    net.skill("shout", { handler, front: { version: "2", when_to_use: "To be heard." } }),
    net.skill("payroll", { handler, skapi: { hidden: true } }),
    net.skill("faulty", { handler: 'export default () => { throw new Error("the secret"); };' }),
    net.skill("long", { handler: 'export default () => ({ result: "-".repeat(2 ** 21) });' }),
  ]);
  await owner.control("trust/promote", { peer: friend.address });
});

afterAll(async () => {
  await Promise.all([friend?.close(), stranger?.close()]);
  await net.close();
});

test("a stranger may ping and ask for trust, and gets it only from the owner", async () => {
  await using peer = await RawPeer.start(await net.relayUrl());
  const { address } = await owner.control("status", {});
  expect(await ask(peer, "ping")).toMatchObject({
    protocol: "coworker",
    type: "pong",
    sender_wallet: address,
  });
  expect(await ask(peer, "discover")).toMatchObject({
    type: "error",
    payload: { code: "FORBIDDEN" },
  });

  const request = { requested_tier: 1, reason: "let us work together" };
  expect((await ask(peer, "trust_request", request)).type).toBe("trust_deny");
  expect((await owner.control("status", {})).waiting).toMatchObject([
    { kind: "trust_request", tier: "KNOWN", evidence: expect.stringContaining(request.reason) },
  ]);

  expect((await owner.control("trust/promote", { peer: peer.id })).name).toBe("pybot");
  expect(await ask(peer, "trust_request", { requested_tier: 1, reason: null })).toMatchObject({
    type: "trust_grant",
    payload: { granted: true, granted_tier: 1 },
  });
  expect((await ask(peer, "trust_request", { requested_tier: 3 })).type).toBe("trust_deny");
});

test.for(["discover", "agent_card_query"])("%s lists what is open, flatly", async (type) => {
  const { type: answered, payload } = await ask(friend, type);
  expect(answered).toBe("capabilities");
  expect(payload.skills.map(({ name }) => name)).toEqual(["faulty", "long", "shout"]);
  expect(payload.skills[2]).toEqual({
    name: "shout",
    description: "The shout skill.",
    input_schema: { request: "str" },
    output_schema: { result: "str" },
    min_trust_tier: 1,
    version: "2",
    when_to_use: "To be heard.",
  });
});

test("P6: a task that is sent twice runs once", async () => {
  const sent = message(friend, "task_request", { skill: "shout", input: { request: "hi" } });
  await send(friend, sent);
  await waitFor(() => answersTo(friend, sent)[0]);
  await repeatUntil(
    () => send(friend, sent),
    () => answersTo(friend, sent)[1],
  );
  const answer = { type: "task_response", payload: { success: true, result: { result: "HI" } } };
  expect(answersTo(friend, sent).slice(0, 2)).toMatchObject([answer, answer]);
  const { entries } = await owner.control("logs", { skill: "shout" });
  expect(entries.filter(({ event }) => event === "call")).toHaveLength(1);
});

test("a task meets the same checks as a call", async () => {
  const codeOf = async (...given) => (await task(friend, ...given)).error_code;
  const request = { request: "hi" };
  expect(await codeOf("shout", { request: 7 })).toBe("INVALID_INPUT");
  expect(await codeOf("shout", request, { timestamp: new Date(Date.now() - 9000), ttl: 1 })).toBe(
    "DEADLINE_EXCEEDED",
  );
  expect(await codeOf("long", request)).toBe("TOO_LARGE");
  const pinned = await ask(friend, "task_request", { skill: "shout", skill_version: "1" });
  expect(pinned.payload.error_code).toBe("VERSION_MISMATCH");
});

test("P1: a failure says nothing of its cause", async () => {
  expect(await task(friend, "faulty", { request: "hi" })).toEqual({
    success: false,
    error: "The skill failed",
    error_code: "SKILL_FAILED",
  });
});

test("P2: a hidden skill answers like a missing one", async () => {
  expect((await task(friend, "shout", { request: "hi" })).success).toBe(true);
  expect(await task(friend, "payroll", { request: "hi" })).toEqual(UNKNOWN);
  expect(await task(friend, "absent", { request: "hi" })).toEqual(UNKNOWN);
});

test("P7: claiming another's sender_wallet gets none of its access", async () => {
  const before = await owner.control("trust/show", { peer: friend.id });
  const heard = friend.messages.length;
  for (const claim of [friend.address, friend.id]) {
    const forged = { sender_wallet: claim, sender_id: before.name, _xmtp_sender: friend.id };
    expect(await task(stranger, "shout", { request: "hi" }, forged)).toEqual(UNKNOWN);
    expect((await ask(stranger, "discover", { wallet: claim }, forged)).type).toBe("error");
    expect((await ask(stranger, "trust_request", {}, forged)).type).toBe("trust_deny");
  }
  expect(await owner.control("trust/show", { peer: friend.id })).toEqual(before);
  expect(friend.messages).toHaveLength(heard);

  const promoted = await owner.control("trust/promote", { peer: stranger.id });
  expect(promoted.name).not.toBe(before.name);
});

test("other requests meet the gate, and answers are never answered", async () => {
  const answers = [];
  for (const type of ["error", "pong", "task_response", "capabilities", "group_task_error"]) {
    answers.push(await send(friend, message(friend, type)));
  }
  for (const type of ["plan_propose", "okr_done"]) {
    expect((await ask(friend, type)).payload.code).toBe("FORBIDDEN");
  }
  expect(answers.flatMap((sent) => answersTo(friend, sent))).toEqual([]);
});
