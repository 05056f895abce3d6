// A clock that is far ahead ends nothing for good, and time that really passes ends access.
import { DAY } from "@skapi/protocol/units";
import { describe, test } from "vitest";
import { fakeClock, HAS_FAKETIME } from "../src/fake-clock.ts";
import { connect, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

const handler = "export default async ({ request }) => ({ result: request });";
const ECHO = { peer: "owner", skill: "echo", input: { request: "Hi." } };
const codes = async (agent) => (await agent.control("status", {})).faults.map(({ code }) => code);
const outcome = (client, more = {}) =>
  client.control("call", { ...ECHO, ...more }).then(
    ({ output }) => output.result,
    ({ code }) => code,
  );

async function grantFor14Days(owner, client) {
  const terms = { name: client.name, skills: ["echo"], accessMs: 14 * DAY };
  const { invite } = await owner.control("invites/create", terms);
  await client.control("connect", { invite, name: "owner", timeoutMs: 120_000 });
}

describe.skipIf(!HAS_FAKETIME).concurrent("a clock", () => {
  test("that is 40 days ahead for a start is reported, and costs nothing", async ({ expect }) => {
    await using net = new Net();
    const network = await net.relayUrl();
    const clock = fakeClock(net, "owner");
    const [owner, client, late] = await Promise.all([
      net.agent("owner", { network, env: clock.env }),
      net.agent("client", { network }),
      net.agent("late", { network }),
    ]);
    await owner.serve([net.skill("echo", { handler, skapi: { sessions: true } })]);
    await grantFor14Days(owner, client);
    const { session } = await client.control("call", { ...ECHO, session: true });
    const { invite } = await owner.control("invites/create", { name: "late" });
    for (const name of ["partner", "dropped", "revoked", "by-id", "done"])
      await owner.control("invites/create", { name });
    const deadline = new Date(Date.now() + 20 * DAY).toISOString();
    await owner.control("okr/open", { name: "launch", deadline, peers: ["partner"] });
    await owner.control("trust/promote", { peer: "partner", to: "INTERNAL", okr: "launch" });
    await owner.control("trust/grant", { peer: "dropped", skill: "echo", forMs: DAY });
    for (const peer of ["revoked", "by-id"])
      await owner.control("trust/grant", { peer, skill: "echo", forMs: DAY });
    await owner.control("okr/open", { name: "trial", deadline, peers: ["done"] });
    await owner.control("trust/grant", { peer: "done", skill: "echo", okr: "trial" });
    const show = (peer) => owner.control("trust/show", { peer });
    const records = async () => {
      const { tier, okrs, record } = await show("partner");
      const { okrs: all } = await owner.control("okr/list", {});
      return { tier, okrs, record, state: all[0].state };
    };
    const [before, log] = [await records(), (await owner.control("logs", {})).entries];

    await owner.stop();
    clock.set("+40d");
    await owner.start();
    await waitFor(async () => (await codes(owner)).includes("network_clock"));
    expect(await owner.cli(["status"])).toMatchObject({
      code: 4,
      stdout: expect.stringMatching(/unwell[^]*40 days ahead of the node's.*set-ntp/),
    });
    expect((await records()).tier).toBe("UNTRUSTED");
    // What the owner decides meanwhile stands.
    await owner.control("peers/remove", { peer: "dropped" });
    await owner.control("trust/revoke", { peer: "revoked", skill: "echo" });
    await owner.control("trust/revoke", { peer: "by-id", skill: "echo", grant: 1 });
    await owner.control("trust/okr-done", { target: "trial" });
    // A second start must not take the first for the truth.
    await owner.restart();

    await owner.stop();
    clock.set("+0");
    await owner.start();
    expect(await records()).toEqual(before);
    const { entries } = await owner.control("logs", {});
    expect(entries).toEqual(expect.arrayContaining(log));
    const undone = entries.filter(({ reason }) => reason?.includes("the clock was ahead"));
    expect(new Set(undone.map(({ peer }) => peer))).toEqual(new Set(["client", "partner"]));
    for (const peer of ["revoked", "by-id", "done"])
      expect((await show(peer)).access).toMatchObject([{ open: false }]);
    expect(await outcome(client, { session })).toBe("Hi.");
    await late.control("connect", { invite, name: "owner", timeoutMs: 120_000 });
    expect(await outcome(late)).toBe("Hi.");
    expect(await codes(owner)).toEqual([]);
  });

  test("that the relay shares ends access after 40 days off, until it goes back", async ({
    expect,
  }) => {
    await using net = new Net();
    const clock = fakeClock(net, "machine");
    const start = (name) => net.agent(name, { env: clock.env });
    const [owner, client] = await Promise.all(["owner", "client"].map(start));
    await owner.serve([net.skill("echo", { handler })]);
    await grantFor14Days(owner, client);
    async function bootAt(offset) {
      await Promise.all([owner.stop(), client.stop()]);
      await net.killRelay();
      clock.set(offset);
      await Promise.all([owner.start(), client.start()]);
    }

    await bootAt("+40d");
    expect(await outcome(client)).toBe("UNKNOWN_SKILL");
    expect(await codes(owner)).toEqual([]);

    await bootAt("+0");
    expect(await outcome(client)).toBe("Hi.");
    const late = await start("late");
    await connect(late, owner);
    expect(await outcome(late)).toBe("Hi.");
  });

  test("that is 2 hours ahead at the first start can be set while it runs", async ({ expect }) => {
    await using net = new Net();
    const network = await net.relayUrl();
    const clock = fakeClock(net, "owner", "+2h");
    const [owner, client] = await Promise.all([
      net.agent("owner", { network, env: clock.env }),
      net.agent("client", { network }),
    ]);
    await owner.serve([net.skill("echo", { handler })]);
    await waitFor(async () => (await codes(owner)).includes("network_clock"));
    clock.set("+0");
    await connect(client, owner);
    expect(await outcome(client)).toBe("Hi.");
    await waitFor(async () => (await codes(owner)).length === 0);
  });
});
