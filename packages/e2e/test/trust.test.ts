import { rank, TIERS } from "@skapi/protocol/tier";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const net = new Net();
const peers = new WirePeers(net);
const INPUT = { request: "hi" };
let owner;

const newPeer = (tier) => peers.add(owner, tier);
const show = (peer) => owner.control("trust/show", { peer: peer.id });
const call = (peer, skill, input = INPUT) => peer.code(owner, "call", { skill }, input);
const invite = async (plan = {}) => (await owner.control("invites/create", plan)).invite;
const openTo = ({ access }) => access.filter(({ open }) => open).map(({ skill }) => skill);

beforeAll(async () => {
  owner = await net.agent("owner");
  const handler = `export default ({ request }) => { if (request === "throw") throw new Error(); return { result: request }; };`;
  const skills = [
    ...TIERS.map((tier) => net.skill(tier.toLowerCase(), { handler, skapi: { min_tier: tier } })),
    net.skill("hidden", { handler, skapi: { hidden: true } }),
  ];
  await owner.serve(skills, { unsandboxed: true });
});

afterAll(async () => {
  await peers.close();
  await net.close();
});

describe.concurrent("with one daemon", () => {
  test.for(TIERS)("every row of the gate table, for %s", async (tier) => {
    const peer = await newPeer(tier);
    const from = (least, passed) => (rank(tier) >= rank(least) ? passed : "FORBIDDEN");
    expect({
      ping: await peer.code(owner, "ping"),
      trust_request: await peer.code(owner, "trust_request"),
      cancel: await peer.code(owner, "cancel"),
      call: await call(peer, "untrusted"),
      discover: await peer.code(owner, "discover"),
      okr_done: await peer.code(owner, "okr_done"),
      collab_request: await peer.code(owner, "collab_request", {}, { name: "plan" }),
      other: await peer.code(owner, "shutdown"),
    }).toEqual({
      ping: "OK",
      trust_request: "OK",
      cancel: "CANCELLED",
      call: "OK",
      discover: from("KNOWN", "OK"),
      okr_done: from("KNOWN", "OK"),
      collab_request: from("INTERNAL", "OK"),
      other: from("PRIVILEGED", "UNSUPPORTED"),
    });
    for (const least of TIERS) {
      await owner.control("trust/promote", { peer: peer.id, to: tier });
      expect(await call(peer, least.toLowerCase())).toBe(
        rank(tier) >= rank(least) ? "OK" : "UNKNOWN_SKILL",
      );
    }
  });

  test("P3: each third failure in a row costs a tier and the grants, down to UNTRUSTED", async () => {
    const peer = await newPeer("PRIVILEGED");
    await owner.control("trust/grant", { peer: peer.id, skill: "hidden" });
    for (const tier of ["INTERNAL", "KNOWN", "UNTRUSTED", "UNTRUSTED"]) {
      await call(peer, "missing");
      await call(peer, "untrusted", { request: 1 });
      await peer.ask(owner, "ping");
      expect((await show(peer)).failures).toBe(2);
      await call(peer, "untrusted", "{");
      expect(await show(peer)).toMatchObject({ tier, failures: 0, grants: [] });
    }
    expect((await show(peer)).record.failures).toBe(12);
  });

  test("only the peer's own doing is a failure, and a good call resets the count", async () => {
    const peer = await newPeer("INTERNAL");
    await peer.ask(owner, "discover");
    await owner.control("trust/demote", { peer: peer.id });
    const probe = requestHeader("call", { skill: "missing" });
    for (let times = 0; times < 3; times++) {
      await peer.send(owner.id, wireLine({ type: "result", id: "stray-reply" }, {}));
      expect(await peer.code(owner, "call", probe, INPUT)).toBe("UNKNOWN_SKILL");
    }
    expect([
      await call(peer, "known", { request: "throw" }),
      await call(peer, "internal"),
      await peer.code(owner, "call", { skill: "known", hash: "0".repeat(32) }, INPUT),
      await peer.code(owner, "call", { skill: "known", version: "7" }, INPUT),
      await peer.code(owner, "collab_request", {}, { name: "plan" }),
      await peer.code(owner, "shutdown"),
    ]).toEqual([
      "SKILL_FAILED",
      "UNKNOWN_SKILL",
      "STALE_CARD",
      "VERSION_MISMATCH",
      "FORBIDDEN",
      "FORBIDDEN",
    ]);
    expect(await show(peer)).toMatchObject({ tier: "KNOWN", failures: 1 });
    await call(peer, "known");
    expect((await show(peer)).failures).toBe(0);
  });

  test("P3: okr-done costs one tier, and never KNOWN", async () => {
    const peer = await newPeer("PRIVILEGED");
    for (const tier of ["INTERNAL", "KNOWN", "KNOWN"]) {
      expect((await owner.control("trust/okr-done", { target: peer.id })).peers).toMatchObject([
        { tier },
      ]);
    }
  });

  test("an OKR ends once for each peer, with its grants and no others", async () => {
    const [leaver, stayer] = await Promise.all([newPeer("PRIVILEGED"), newPeer("PRIVILEGED")]);
    await owner.control("okr/open", { name: "audit", peers: [leaver.id, stayer.id] });
    await owner.control("trust/grant", { peer: stayer.id, skill: "hidden", okr: "audit" });
    await owner.control("trust/grant", { peer: stayer.id, skill: "privileged" });

    await leaver.ask(owner, "okr_done", {}, { okr: "audit", peer: stayer.id });
    await leaver.ask(owner, "okr_done");
    expect(await show(stayer)).toMatchObject({ tier: "PRIVILEGED", okr: "audit" });
    await owner.control("trust/okr-done", { target: "audit" });
    expect(await show(leaver)).toMatchObject({ tier: "INTERNAL", record: { finishedOkrs: 1 } });
    expect(await show(stayer)).toMatchObject({
      tier: "INTERNAL",
      okr: null,
      grants: ["privileged"],
    });
  });

  test("a proposal sets no directory, tier or grant", async () => {
    const peer = await newPeer("INTERNAL");
    const before = await show(peer);
    await peer.ask(
      owner,
      "collab_request",
      {},
      { name: "joint", dir: "/", tier: "PRIVILEGED", skills: ["hidden"] },
    );
    expect((await show(peer)).okr).toBeNull();
    expect(await owner.control("okr/accept", { name: "joint" })).toMatchObject({
      state: "open",
      dir: null,
    });
    expect(await show(peer)).toMatchObject({
      tier: "INTERNAL",
      okr: "joint",
      entries: before.entries,
    });
  });

  test("an invite works once, in time, and not for a peer that was demoted after it was made", async () => {
    const [first, second] = await Promise.all([newPeer(), newPeer()]);
    const [single, spare, revoked, brief] = [
      await invite(),
      await invite(),
      await invite(),
      await invite({ expiresMs: 1 }),
    ];
    await owner.control("invites/revoke", { invite: revoked });
    expect([await first.redeem(owner, single), await first.redeem(owner, single)]).toEqual([
      "OK",
      "OK",
    ]);
    for (const bad of [single, revoked, brief])
      expect(await second.redeem(owner, bad)).toBe("INVALID_INVITE");

    await owner.control("trust/demote", { peer: first.id });
    await owner.control("peers/remove", { peer: first.id });
    for (const old of [single, spare])
      expect(await first.redeem(owner, old)).toBe("INVALID_INVITE");
    expect([(await show(first)).tier, (await show(second)).tier]).toEqual([
      "UNTRUSTED",
      "UNTRUSTED",
    ]);
    expect(await first.redeem(owner, await invite())).toBe("OK");
  });

  test("a peer cannot take the name that an open invite keeps for another", async () => {
    const [squatter, client] = await Promise.all([newPeer(), newPeer()]);
    const meant = await invite({ name: "globex" });
    await squatter.redeem(owner, await invite(), "Globex");
    await client.redeem(owner, meant, "anything");
    expect([(await show(squatter)).name, (await show(client)).name]).toEqual([
      "Globex-2",
      "globex",
    ]);
  });

  test("a peer cannot take the strangers' name, or a removed peer's", async () => {
    const [removed, ...squatters] = await Promise.all([newPeer(), newPeer(), newPeer()]);
    await removed.redeem(owner, await invite({ name: "initech" }));
    await owner.control("peers/remove", { peer: "initech" });
    await squatters[0].redeem(owner, await invite(), "initech");
    await squatters[1].redeem(owner, await invite(), "strangers");
    const names = (await Promise.all(squatters.map(show))).map(({ name }) => name);
    expect(names).toEqual(["initech-2", `peer-${squatters[1].id.slice(0, 6)}`]);
    expect(await owner.control("invites/create", { name: "initech-2" })).toMatchObject({
      nameTaken: true,
    });
  });

  test("a team is no way round a denial, and works again once it is promoted back", async () => {
    const [denied, first, later] = await Promise.all([newPeer("KNOWN"), newPeer(), newPeer()]);
    await owner.control("trust/deny", { peer: denied.id, skill: "known" });
    const team = await invite({ name: "umbrella-ci", team: true });
    expect([await denied.redeem(owner, team), await first.redeem(owner, team)]).toEqual([
      "INVALID_INVITE",
      "OK",
    ]);
    await owner.control("trust/demote", { peer: "umbrella-ci" });
    expect([await later.redeem(owner, team), await call(later, "known")]).toEqual([
      "OK",
      "UNKNOWN_SKILL",
    ]);
    await owner.control("trust/promote", { peer: "umbrella-ci" });
    expect(await call(later, "known")).toBe("OK");
  });

  test("a blocked peer gets no answer at all, even after it is removed", async () => {
    const [peer, witness] = await Promise.all([newPeer("KNOWN"), newPeer()]);
    await owner.control("peers/block", { peer: peer.id, blocked: true });
    await owner.control("peers/remove", { peer: peer.id });
    const tap = await owner.tap();
    const ignored = requestHeader("ping");
    await peer.send(owner.id, wireLine(ignored));
    await waitFor(() => tap.messages.some(({ text }) => text.includes(ignored.id)));
    await witness.ask(owner, "ping");
    await owner.control("peers/block", { peer: peer.id, blocked: false });
    await peer.ask(owner, "ping");
    expect(peer.outcomesOf(ignored.id)).toEqual([]);
  });

  test.for([1, 2, 3])(
    "P3: no sequence of a peer's own messages widens its access (seed %i)",
    async (seed) => {
      const [peer, other] = await Promise.all([newPeer(), newPeer("INTERNAL")]);
      const okr = `seeded-${seed}`;
      const plan = [
        { uses: 5 },
        { uses: 5, skills: ["hidden", "privileged"] },
        { team: true, accessMs: 600_000 },
      ][seed - 1];
      const [used, stale] = [await invite(plan), await invite({ skills: ["hidden"] })];
      await peer.redeem(owner, used);
      await owner.control("okr/open", { name: okr, peers: [other.id] });
      await owner.control("trust/promote", {
        peer: peer.id,
        to: "PRIVILEGED",
        okr,
        forMs: 600_000,
      });
      await owner.control("trust/grant", { peer: peer.id, skill: "internal", calls: 2, okr });
      await owner.control("trust/demote", { peer: peer.id, to: "INTERNAL" });
      const bystander = await show(other);

      const messages = fc.constantFrom(
        ...["known", "internal", "privileged", "hidden", "missing"].map(
          (skill) => () => call(peer, skill),
        ),
        ...[1, 2, 3].map(() => () => call(peer, "untrusted", {})),
        ...["ping", "discover", "okr_done", "cancel", "trust_grant"].map(
          (type) => () => peer.ask(owner, type),
        ),
        () => peer.ask(owner, "trust_request", {}, { tier: "PRIVILEGED" }),
        () => peer.ask(owner, "collab_request", {}, { name: okr }),
        () => peer.redeem(owner, used),
        ...(plan.team ? [] : [() => peer.redeem(owner, stale)]),
      );
      const first = await show(peer);
      let before = first;
      for (const send of fc.sample(messages, { seed, numRuns: 50 })) {
        await send();
        const after = await show(peer);
        expect(rank(after.tier)).toBeLessThanOrEqual(rank(before.tier));
        expect(openTo(before)).toEqual(expect.arrayContaining(openTo(after)));
        before = after;
      }
      expect(rank(before.tier)).toBeLessThan(rank(first.tier));
      expect(await show(other)).toEqual(bystander);
    },
  );
});

test("P3: tiers and failures survive a crash, and what ended meanwhile applies before any call", async () => {
  const [steady, termed, member] = await Promise.all([
    newPeer("INTERNAL"),
    newPeer("KNOWN"),
    newPeer("KNOWN"),
  ]);
  await call(steady, "missing");
  await call(steady, "missing");
  const ends = Date.now() + 3000;
  await owner.control("okr/open", { name: "brief", deadline: new Date(ends).toISOString() });
  await owner.control("trust/promote", { peer: member.id, okr: "brief" });
  const { until } = await owner.control("trust/promote", { peer: termed.id, forMs: 3000 });
  await owner.kill("daemon");

  const early = requestHeader("call", { skill: "internal" });
  await waitFor(() => Date.now() > Date.parse(until));
  for (const peer of [termed, member]) await peer.send(owner.id, wireLine(early, INPUT));
  await owner.start();
  for (const peer of [termed, member]) {
    expect((await peer.outcomeOf(early.id)).header.code).toBe("UNKNOWN_SKILL");
    expect((await show(peer)).tier).toBe("KNOWN");
  }
  const { changes } = await owner.control("trust/history", { peer: termed.id });
  expect(changes.at(-1)).toMatchObject({
    change: "INTERNAL -> KNOWN",
    time: until,
    cause: "its term ended",
  });

  expect(await show(steady)).toMatchObject({ tier: "INTERNAL", failures: 2 });
  await call(steady, "missing");
  expect((await show(steady)).tier).toBe("KNOWN");
});
