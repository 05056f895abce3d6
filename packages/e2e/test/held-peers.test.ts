// Who gets a held result, and what a peer can make its owner store.
import { globSync } from "node:fs";
import { join } from "node:path";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { answering, insisting, serveTemplate } from "../src/holding.ts";
import { connect, Net } from "../src/net.ts";
import { RawPeer } from "../src/raw-peer.ts";
import { release } from "../src/release.ts";
import { waitFor } from "../src/wait.ts";
import { WireFiles } from "../src/wire-files.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const model = await startStubModel();
const net = new Net();
const peers = new WirePeers(net);
const PRICE = { amount: "2.50", currency: "USD" };
let owner;

beforeAll(async () => {
  const limits = { ...LIFTED_LIMITS, held_per_peer: 3 };
  owner = await net.agent("acme", { env: model.env, config: { limits } });
});
afterEach(async () => {
  for (const { id } of await listed()) await owner.control("held/discard", { job: id });
});
afterAll(async () => {
  await peers.close();
  await Promise.all([net.close(), model.stop()]);
});

const listed = async () => (await owner.control("held/list", {})).held;
const letGo = (job) => owner.control("held/release", { job });
const collect = (peer, pause, more = {}) => peer.ask(owner, "collect", { pause, ...more });
const codeOf = async (answer) => (await answer).header.code ?? "OK";
const call = (peer, { name }, more = {}) =>
  peer.ask(owner, "call", { skill: name, collects: true, ...more }, { request: "Draft." });

async function template(skapi) {
  const made = await serveTemplate(net, owner, { skapi });
  model.script = answering(made.clause);
  return made;
}

/** Gives the pause, which is also the owner's id for the result. */
async function held(peer, skill, more) {
  const { header, body } = await call(peer, skill, more);
  const { id, pause } = header;
  expect([header, body]).toEqual([{ skapi: 1, type: "error", id, code: "HELD", pause }, undefined]);
  return pause;
}

test("only the team member who called gets it, and a second copy costs nothing", async () => {
  const skill = await template();
  await owner.control("prices/set", { skill: skill.name, price: PRICE });
  const { invite } = await owner.control("invites/create", { name: "crew", team: true });
  const [member, mate] = await Promise.all([peers.add(), peers.add()]);
  for (const peer of [member, mate]) await peer.redeem(owner, invite);
  const pause = await held(member, skill, { job: "one", price: PRICE });
  expect(await codeOf(collect(member, pause))).toBe("HELD");
  await mate.ask(owner, "cancel", { pause });
  await letGo("one");

  expect(await codeOf(collect(mate, pause))).toBe("DISCARDED");
  const [first, second] = await Promise.all([collect(member, pause), collect(member, pause)]);
  const third = await collect(member, pause);
  expect(third).toMatchObject({
    body: { result: skill.clause },
    header: { charge: { job: "one" } },
  });
  for (const { header } of [first, second].filter((one) => one.header.type === "result"))
    expect(header.charge).toEqual(third.header.charge);
  const { lines } = await owner.control("statement", { peer: "crew", lines: true });
  expect(lines).toMatchObject([{ job: "one", ...PRICE }]);
});

test("a job's id that two results have had is an error, also after one was withdrawn", async () => {
  const skill = await template();
  const [ann, bob] = await Promise.all([peers.add(owner, "KNOWN"), peers.add(owner, "KNOWN")]);
  const anns = await held(ann, skill, { job: "same" });
  await owner.control("held/show", { job: "same" });
  const bobs = await held(bob, skill, { job: "same" });
  const doubt = await owner.cli(["held", "release", "same"]);
  expect(doubt.code).toBe(1);
  expect(doubt.stderr).toMatch(new RegExp(`${anns}.*${bobs}`));

  // The owner has read Ann's, and must not release Bob's unseen.
  await ann.ask(owner, "cancel", { pause: anns });
  await expect(letGo("same")).rejects.toMatchObject({ code: "CONFLICT" });
  expect(await listed()).toMatchObject([{ job: "same", ref: bobs }]);
  await letGo(bobs);
  expect([await codeOf(collect(ann, anns)), await codeOf(collect(bob, bobs))]).toEqual([
    "DISCARDED",
    "OK",
  ]);
});

test("a peer that has lost access gets nothing, before a release or after it", async () => {
  const skill = await template();
  const peer = await peers.add(owner, "KNOWN");
  const pause = await held(peer, skill);
  const about = { peer: peer.id, skill: skill.name };
  await owner.control("peers/block", { peer: peer.id, blocked: true });
  await expect(letGo(pause)).rejects.toThrow(/blocked/);
  await owner.control("peers/block", { peer: peer.id, blocked: false });
  await letGo(pause);

  await owner.control("trust/deny", about);
  expect(await codeOf(collect(peer, pause))).toBe("FORBIDDEN");
  await owner.control("trust/revoke", about);
  await owner.control("trust/demote", { peer: peer.id, to: "UNTRUSTED" });
  expect(await codeOf(collect(peer, pause))).toBe("FORBIDDEN");
  await owner.control("trust/grant", about);
  expect((await collect(peer, pause)).body).toEqual({ result: skill.clause });
});

test("the last call of a grant is collected, and one of a revoked grant is not", async () => {
  const skill = await template();
  const [last, revoked] = await Promise.all([peers.add(), peers.add()]);
  await owner.control("trust/grant", { peer: last.id, skill: skill.name, calls: 1 });
  await owner.control("trust/grant", { peer: revoked.id, skill: skill.name, calls: 2 });
  const pauses = [await held(last, skill), await held(revoked, skill)];
  await owner.control("trust/revoke", { peer: revoked.id, skill: skill.name });
  await expect(letGo(pauses[1])).rejects.toThrow(/access to the skill has ended/);
  await letGo(pauses[0]);
  expect(await collect(last, pauses[0])).toMatchObject({
    header: { type: "result", callsLeft: 0 },
  });
});

test("a stranger that has since redeemed an invite collects as its new account", async () => {
  const skill = await template({ min_tier: "UNTRUSTED" });
  await owner.control("prices/set", { skill: skill.name, price: PRICE });
  const peer = await peers.add();
  const pause = await held(peer, skill, { price: PRICE });
  await peer.redeem(owner, (await owner.control("invites/create", { name: "newcomer" })).invite);
  await letGo(pause);
  expect(await codeOf(collect(peer, pause))).toBe("OK");
  expect((await owner.control("statement", { peer: "newcomer", lines: true })).lines).toHaveLength(
    1,
  );
});

test("held files can be neither fetched nor named, and a purge deletes them", async () => {
  const skill = await template();
  const peer = await peers.add(owner, "KNOWN");
  model.script = answering("Written.", ...insisting("contract.md", skill.clause));
  const id = "the-held-call";
  const pause = await held(peer, skill, { id, workspace: {} });
  const guess = new WireFiles({ "contract.md": skill.clause });
  const want = { list: guess.listed.list.digest, of: "files", blocks: [0], done: 0, total: 1 };
  await peer.send(owner.id, wireLine({ type: "want", id }, want));

  // It knows the digest, and says that it has lost the bytes.
  peer.answer = (message) => {
    const { list, of, blocks } = message.body ?? {};
    return of === "files" ? [{ type: "piece" }, { list, of, blocks }] : guess.answer(message);
  };
  const { header } = await call(peer, skill, { workspace: { sent: guess.listed } });
  const outcome = waitFor(() =>
    peer.outcomesOf(header.id).find((one) => one.header.type !== "want"),
  );
  expect(await codeOf(outcome)).toBe("TRANSFER_FAILED");
  expect(peer.received.filter(({ header }) => header.type === "piece")).toEqual([]);

  const kept = () => globSync(join(owner.home.dir, "workspaces/*/held", pause, "*"));
  expect(kept()).toHaveLength(1);
  await owner.control("peers/remove", { peer: peer.id });
  expect(await listed()).toMatchObject([{ obstacle: "its caller has been removed" }]);
  await owner.control("peers/remove", { peer: peer.id, purge: true });
  expect([await listed(), kept()]).toEqual([[], []]);
});

test("one peer, and all strangers together, can have only so many held", async () => {
  const skill = await template({ min_tier: "UNTRUSTED" });
  const [known, ...strangers] = await Promise.all([
    peers.add(owner, "KNOWN"),
    peers.add(),
    peers.add(),
  ]);
  const codes = [];
  for (const peer of [...strangers, known, known, known, known])
    codes.push(await codeOf(call(peer, skill)));
  expect(codes).toEqual(["HELD", "NO_ROOM", "HELD", "HELD", "HELD", "NO_ROOM"]);
  expect(await listed()).toHaveLength(4);
});

test("a wait is answered at its deadline, or when another takes its place", async () => {
  const peer = await peers.add(owner, "KNOWN");
  const pause = await held(peer, await template());
  const first = requestHeader("collect", { pause, wait: true });
  await peer.send(owner.id, wireLine(first));
  const second = collect(peer, pause, { wait: true, deadline: Date.now() + 5000 });
  expect([await codeOf(peer.outcomeOf(first.id)), await codeOf(second)]).toEqual(["HELD", "HELD"]);
});

test("a receipt that gives the job up discards it", async () => {
  const peer = await peers.add(owner, "KNOWN");
  await held(peer, await template(), { job: "lost" });
  const answer = await peer.ask(owner, "receipt", {}, { received: [], missed: ["lost"] });
  expect([answer.body, await listed()]).toEqual([{ charges: [] }, []]);
});

test("release 2 and agent-coworker cannot collect, so they are told to upgrade", async () => {
  const skill = await template();
  const old = await net.agent("old", { launcher: await release(2) });
  await connect(old, owner);
  const { stderr } = await old.cli(["call", "acme", skill.name, "request=Draft."]);
  expect(stderr).toContain("a newer skapi");
  expect((await owner.control("logs", { limit: 1 })).entries[0].reason).toMatch(
    /newer skapi.*held/,
  );

  const coworker = await RawPeer.start(await net.relayUrl());
  await owner.control("trust/promote", { peer: coworker.id, to: "KNOWN" });
  const payload = { skill: skill.name, input: { request: "Draft." } };
  const timestamp = new Date().toISOString();
  await coworker.send(
    owner.id,
    JSON.stringify({ protocol: "coworker", type: "task_request", timestamp, payload }),
  );
  const { text } = await waitFor(() => coworker.messages[0]).finally(() => coworker.close());
  expect(JSON.parse(text).payload).toMatchObject({ success: false, error_code: "UNSUPPORTED" });
  expect(await listed()).toEqual([]);
});
