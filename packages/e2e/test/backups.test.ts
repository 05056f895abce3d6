// A home that has gone back in time, or runs twice, serves nothing until its owner has acted.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { removeDatabase } from "@skapi/bridge/paths";
import { loopbackClient } from "@skapi/host/loopback/client";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, describe, test } from "vitest";
import { backUp, haltOf, openShop, pullPlug, restore } from "../src/backups.ts";
import { launchBrowser } from "../src/browser.ts";
import { openConsole } from "../src/console-page.ts";
import { FaultProxy } from "../src/fault-proxy.ts";
import { findBrowser } from "../src/find-browser.ts";
import { answering, serveTemplate } from "../src/holding.ts";
import { connect, Net } from "../src/net.ts";
import { release } from "../src/release.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
afterAll(() => net.close());

const recover = (agent, ...more) => agent.succeed(["recover", "--yes", ...more]);
const halted = (agent) => waitFor(() => haltOf(agent));
const stopAll = (...agents) => Promise.all(agents.map((agent) => agent.stop()));
const statementOf = (agent) => agent.control("statement", { since: "2000-01-01", lines: true });

async function coldBackup(agent) {
  await agent.stop();
  const backup = backUp(agent);
  await agent.start();
  return backup;
}

describe.concurrent("a home that is not current", () => {
  test("P6: a restored owner runs no old call again, and says what to do", async ({ expect }) => {
    const { owner, caller, say, runs, order } = await openShop(net, "restored");
    await say("before");
    const backup = await coldBackup(owner);
    for (const word of ["one", "two", "three"]) expect(await say(word)).toBe(word);
    await owner.control("trust/deny", { peer: caller.name, skill: order("").skill });
    expect(await say("refused")).toBe("UNKNOWN_SKILL");

    await restore(owner, backup);
    await owner.succeed(["serve", "--detach"]);
    expect(await halted(owner)).toBe("earlier_copy");
    await owner.restart();
    const fix = /has gone back in time.*skapi recover/;
    const [status, doctor, ping, unasked] = await Promise.all(
      [["status"], ["doctor"], ["ping", caller.name], ["recover"]].map((args) => owner.cli(args)),
    );
    expect([status.code, status.stdout]).toEqual([4, expect.stringMatching(fix)]);
    expect([doctor.code, doctor.stdout]).toEqual([1, expect.stringMatching(fix)]);
    expect(ping.stderr).toMatch(fix);
    expect(unasked.stderr).toMatch(/restored-caller is KNOWN[^]*add --yes/);
    expect(await haltOf(owner)).toBe("earlier_copy");
    if (findBrowser() !== undefined) {
      await using browser = await launchBrowser(findBrowser());
      await (await openConsole(browser, owner)).says(fix);
    }

    await recover(owner);
    await caller.control("discover", { peer: owner.name, accept: true, timeoutMs: 120_000 });
    expect(await say("after")).toBe("after");
    expect(runs()).toBe("before one two three after");
    const { earned, gaps } = await statementOf(owner);
    expect([earned[0].calls, gaps.length]).toEqual([2, 1]);
    for (const flags of [[], ["--html"], ["--csv"]]) {
      const args = ["statement", caller.name, "--since", "2000-01-01", ...flags];
      expect((await owner.succeed(args)).stdout).toMatch(/Gap: charges from|,gap_ends/);
    }
    expect((await owner.control("statement", { until: "2000-01-01" })).gaps).toBeUndefined();

    await owner.restart();
    expect([await say("again"), await haltOf(owner)]).toEqual(["again", null]);
    await expect(owner.control("recover", {})).rejects.toMatchObject({ code: "CONFLICT" });
    await stopAll(owner, caller);
  });

  test("P3: after a reinstall too, and with a backup of release 2", async ({ expect }) => {
    const shop = await openShop(net, "reinstalled", { launcher: await release(2) });
    const { owner, caller, say, runs, order } = shop;
    const { invite } = await owner.control("invites/create", { name: "late" });
    await owner.stop();
    const backup = backUp(owner);
    await owner.upgrade();
    expect([await say("upgraded"), await haltOf(owner)]).toEqual(["upgraded", null]);
    await owner.control("invites/revoke", { invite });
    const denial = { peer: caller.name, skill: order("").skill };
    await owner.control("trust/deny", denial);

    await restore(owner, backup);
    await owner.succeed(["identity", "reinstall"]);
    await owner.start();
    expect(await halted(owner)).toBe("earlier_copy");
    const waiting = say("halted");
    const { invites } = await owner.control("invites/list", {});
    expect(invites.map(({ state }) => state)).toEqual(["used", "revoked"]);

    const shown = await owner.control("changes/preview", { route: "recover", input: {} });
    expect(shown.peers).toMatchObject([{ outlook: { open: [{ skill: denial.skill }] } }]);
    await owner.control("trust/deny", denial);
    const stale = owner.control("changes/commit", { preview: shown.id });
    await expect(stale).rejects.toMatchObject({ code: "CONFLICT" });
    await recover(owner);
    expect([await waiting, await say("denied")]).toEqual(["OUTCOME_UNKNOWN", "UNKNOWN_SKILL"]);
    const redeeming = caller.control("connect", { invite, timeoutMs: 120_000 });
    await expect(redeeming).rejects.toMatchObject({ code: "INVALID_INVITE" });
    expect(runs()).toBe("upgraded");
    await stopAll(owner, caller);
  });

  test("P10: a restored caller passes no cap, even if it starts offline", async ({ expect }) => {
    await using proxy = await FaultProxy.start(await net.relayUrl());
    const { owner, caller, say, runs, order } = await openShop(net, "cap", { network: proxy.url });
    const cap = (amount) =>
      caller.control("peers/cap", { peer: owner.name, cap: { amount, currency: "USD" } });
    await cap("2");
    const backup = await coldBackup(caller);
    for (const word of ["one", "two"]) await say(word);
    expect(await say("three")).toBe("PRICE_NOT_ACCEPTED");

    await restore(caller, backup);
    expect((await caller.cli(["doctor"])).stdout).toMatch(/fault +home .*skapi recover/);
    await restore(caller, backup);
    proxy.refuse();
    await caller.start();
    const { job } = await caller.control("jobs/start", order("offline"));
    await proxy.heal();
    await expect(caller.control("jobs/wait", { job })).rejects.toMatchObject({
      code: "INTERRUPTED",
      message: expect.stringContaining("skapi recover"),
    });
    expect(await say("halted")).toBe("HALTED");
    expect((await recover(caller)).stderr).toContain("skapi peers cap cap");
    await expect(caller.control("call", order("doubted"))).rejects.toMatchObject({
      code: "PRICE_NOT_ACCEPTED",
      message: expect.stringContaining("have a gap"),
    });
    await cap("1");
    expect([await say("raised"), runs()]).toEqual(["raised", "one two raised"]);
    await stopAll(owner, caller);
  });

  test("P6: two copies that run both halt, and the one that is kept serves", async ({ expect }) => {
    const { owner, caller, say, runs, letGo } = await openShop(net, "twin");
    const copy = net.home("twin-copy");
    const slow = say("slow");
    await waitFor(runs);
    backUp(owner, copy.home.dir);
    await say("since");
    await copy.start();
    // On a slow machine the owner has left a mark meanwhile, and the copy halts alone.
    if ((await halted(copy)) === "second_copy") await halted(owner);
    await recover(copy);
    expect(await halted(owner)).toBe("second_copy");
    letGo();
    expect([await slow, await say("after")]).toEqual(["INTERRUPTED", "after"]);
    await owner.restart();
    expect([await haltOf(owner), await haltOf(copy)]).toEqual(["second_copy", null]);

    await stopAll(owner, copy);
    backUp(copy, owner.home.dir);
    await Promise.all([owner.start(), copy.start()]);
    await waitFor(async () => (await haltOf(owner)) ?? haltOf(copy));
    expect(runs()).toBe("slow since after");
    await stopAll(owner, copy, caller);
  });

  test("a core.db that is lost, or alone put back, is noticed with no network", async ({
    expect,
  }) => {
    await using proxy = await FaultProxy.start(await net.relayUrl());
    const { owner, caller, say, runs } = await openShop(net, "lost", { network: proxy.url });
    const earlier = await coldBackup(owner);
    await say("one");
    await owner.stop();
    const current = backUp(owner, join(net.dir, "lost-current"));
    async function startWith(backup) {
      await owner.stop();
      removeDatabase(owner.home.coreDatabase);
      if (backup) cpSync(join(backup, "core.db"), owner.home.coreDatabase);
      return haltOf(await owner.start());
    }
    proxy.refuse();
    expect(await startWith(undefined)).toBe("lost_records");
    expect(await startWith(earlier)).toBe("earlier_copy");
    await expect(owner.control("recover", {})).rejects.toMatchObject({ code: "NETWORK_DOWN" });
    expect(await haltOf(owner)).toBe("earlier_copy");
    await proxy.heal();
    expect([await startWith(current), await say("two")]).toEqual([null, "two"]);

    await owner.stop();
    rmSync(owner.home.inbox);
    await startWith(undefined);
    expect(await halted(owner)).toBe("lost_records");
    expect((await recover(owner)).stderr).toContain("No peer has access");
    expect((await statementOf(owner)).gaps).toEqual([{ since: null, until: expect.any(String) }]);
    expect([await say("stranger"), runs()]).toEqual([
      expect.stringMatching(/^[A-Z_]+$/),
      "one two",
    ]);
    await stopAll(owner, caller);
  });

  test("P6: a copy whose source left no later mark still repeats no call", async ({ expect }) => {
    const shop = await openShop(net, "unmarked", { launcher: await release(2) });
    const { owner, caller, say, runs } = shop;
    await say("before");
    const backup = await coldBackup(owner);
    await say("since");
    await pullPlug(owner);
    await restore(owner, backup);
    await owner.upgrade();
    expect([await say("after"), runs()]).toEqual(["after", "before since after"]);

    await recover(owner, "--backup-of", "2020-02-02");
    expect((await statementOf(owner)).gaps).toMatchObject([{ since: "2020-02-02T00:00:00.000Z" }]);

    // A change of the owner's is marked at once, so a snapshot from just before it halts.
    const marks = async () =>
      (await loopbackClient(owner.home, "bridge")("marks/read", { waitMs: 0 })).marks;
    const snapshot = backUp(owner);
    const changedAt = Date.now();
    await owner.control("peers/block", { peer: caller.name, blocked: true });
    await waitFor(async () => (await marks()).some(({ serial }) => serial >= changedAt));
    await pullPlug(owner);
    await restore(owner, snapshot);
    expect(await halted(await owner.start())).toBe("earlier_copy");
    await stopAll(owner, caller);
  });

  test("P6, P10: no stored run or question goes on, and a held result is paid for once", async ({
    expect,
  }) => {
    await using model = await startStubModel();
    const [owner, caller] = await Promise.all([
      net.agent("holder", { env: model.env }),
      net.agent("holder-caller"),
    ]);
    const { name: skill, clause } = await serveTemplate(net, owner);
    await owner.control("prices/set", { skill, price: { amount: "3", currency: "USD" } });
    await connect(caller, owner);
    await caller.control("discover", { peer: "holder", accept: true });
    const call = (more) =>
      caller.control("call", { peer: "holder", skill, input: { request: "Draft." }, ...more });
    model.script = answering(clause);
    const { job } = await call().catch((error) => error);
    await owner.control("held/release", { job });
    model.script = answering("", { name: "AskUserQuestion", input: { question: "For whom?" } });
    const { session } = await call({ session: true });
    let asked = 0;
    model.script = () => (asked++, new Promise(() => {}));
    const restored = call({ timeoutMs: 170_000 }).catch(({ code }) => code);
    await waitFor(() => asked === 1);
    const backup = await coldBackup(owner);
    await waitFor(() => asked === 2);

    await restore(owner, backup);
    await owner.start();
    await halted(owner);
    await recover(owner);
    expect([await restored, asked]).toEqual(["INTERRUPTED", 2]);

    const running = call({ timeoutMs: 170_000 }).catch(({ code }) => code);
    await waitFor(() => asked === 3);
    await recover(owner, "--backup-of", "2020-02-02");
    expect([await running, asked]).toEqual(["INTERRUPTED", 3]);
    await expect(call({ session })).rejects.toMatchObject({ code: "NO_SESSION" });
    await owner.control("held/release", { job });
    expect((await caller.control("jobs/wait", { job })).charged).toMatchObject({ amount: "3.00" });
    for (const { lines } of await Promise.all([owner, caller].map(statementOf)))
      expect(lines.filter((line) => line.job === job)).toHaveLength(1);
    await stopAll(owner, caller);
  });
});
