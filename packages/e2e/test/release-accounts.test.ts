// The peers and teams of releases 1 and 2 become accounts, with the same access, prices and totals.
import { readFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { DAY, HOUR } from "@skapi/protocol/units";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Firm } from "../src/firm.ts";
import { connect, Net } from "../src/net.ts";
import { release } from "../src/release.ts";

const SKILLS = ["public", "known", "internal", "hidden"];
const ALL_TIME = { since: "2000-01-01", lines: true };
const usd = (amount) => ({ amount, currency: "USD" });

describe.for([1, 2])("a home of release %i", (number) => {
  const hasPrices = number > 1;
  const people = {};
  const invites = {};
  let net, firm, owner, before;

  const invite = async (plan) => (await owner.control("invites/create", plan)).invite;
  const price = (skill, amount, peer) =>
    hasPrices && owner.control("prices/set", { skill, peer, price: usd(amount) });

  async function join(name, plan = {}) {
    people[name] = await firm.identity((invites[name] = await invite({ name, ...plan })));
    await firm.call(people[name], plan.skills?.[0] ?? "known");
  }

  async function singles() {
    await join("plain");
    await price("known", "2", "plain");
    await firm.call(people.plain, "known");
    await owner.control("trust/deny", { peer: "plain", skill: "public" });

    await join("termed", { accessMs: DAY });
    await owner.control("trust/promote", { peer: "termed", to: "PRIVILEGED", forMs: HOUR });
    await owner.control("trust/grant", { peer: "termed", skill: "hidden", calls: 2 });
    await people.termed.redeem(owner, await invite({ skills: ["hidden"], accessMs: HOUR }));

    await join("working");
    await owner.control("okr/open", {
      name: "work",
      deadline: new Date(Date.now() + DAY).toJSON(),
    });
    await owner.control("trust/promote", { peer: "working", okr: "work" });
    await owner.control("trust/grant", { peer: "working", skill: "hidden", okr: "work" });

    await join("contained");
    await firm.call(people.contained, "public", "stray");
    await join("barred");
    await owner.control("peers/block", { peer: "barred", blocked: true });

    await join("former");
    await price("known", "3", "former");
    await firm.call(people.former, "known");
    await owner.control("peers/remove", { peer: "former" });
    people.namesake = await firm.identity(await invite({ name: "former" }));
    await firm.call(people.namesake, "known");
  }

  async function teams() {
    await join("ci", { team: true, skills: ["hidden"], accessMs: 30 * DAY });
    await price("hidden", "1", "ci");
    people.member = await firm.identity(invites.ci);
    await firm.call(people.member, "hidden");
    people.twin = await firm.identity(await invite({ name: "ci", team: true }));
    await join("disbanded", { team: true });
    await owner.control("invites/revoke", { invite: "disbanded" });
    await join("benched", { team: true });
    await owner.control("trust/demote", { peer: "benched" });
  }

  /** All that the owner can read about each peer, by the ids that the records have. */
  async function books() {
    const { changes } = await owner.control("trust/history", {});
    const ids = [...new Set(changes.map(({ peerId }) => peerId))];
    const each = (route, more) =>
      Promise.all(ids.map((peer) => owner.control(route, { peer, ...more })));
    return {
      changes,
      peers: (await owner.control("peers/list", {})).peers,
      shown: (await each("trust/show")).map((peer) => ({ ...peer, revision: undefined })),
      cards: await each("trust/card"),
      invites: (await owner.control("invites/list", {})).invites,
      usage: await owner.control("usage", { by: ["peer", "skill"] }),
      ...(hasPrices && {
        prices: await owner.control("prices/list", {}),
        totals: await owner.control("statement", ALL_TIME),
        statements: await each("statement", ALL_TIME),
      }),
    };
  }

  beforeAll(async () => {
    net = new Net({ launcher: await release(number) });
    ({ owner } = firm = new Firm(net));
    await firm.start();
    for (const skill of ["known", "hidden"]) await price(skill, "5");
    await singles();
    await teams();
    for (const plan of [{ name: "awaited" }, { name: "awaited-ci", team: true }, { name: "plain" }])
      invites[`unused ${plan.name}`] = await invite(plan);
    before = await books();
    await owner.upgrade();
  });
  afterAll(async () => {
    await firm?.close();
    await net?.close();
  });

  test("has the same access, prices and totals for every peer and team, removed ones too", async () => {
    expect(before.shown.map(({ name }) => name)).toEqual(
      "plain termed working contained barred former former ci ci-2 disbanded benched".split(" "),
    );
    if (hasPrices) expect(before.totals.earned).toHaveLength(10);
    // An invite is now listed under the name that its team has.
    before.invites.findLast(({ name }) => name === "ci").name = "ci-2";
    expect(await books()).toMatchObject(before);
  });

  test("answers each identity as it did", async () => {
    const open = {};
    for (const name of [
      "plain",
      "termed",
      "working",
      "contained",
      "former",
      "member",
      "disbanded",
    ]) {
      open[name] = [];
      for (const skill of SKILLS)
        if ((await firm.call(people[name], skill)) === "OK") open[name].push(skill);
    }
    expect(open).toEqual({
      plain: ["known"],
      termed: SKILLS,
      working: SKILLS,
      contained: ["known"],
      former: ["public"],
      member: ["public", "hidden"],
      disbanded: ["public"],
    });
  });

  test("ends an OKR from before as it would have", async () => {
    await firm.run("trust okr-done work");
    expect(await firm.show("working")).toMatchObject({ tier: "KNOWN", until: null, grants: [] });
  });

  test("has invites that give what they did, and accounts that can be priced before their use", async () => {
    for (const name of ["awaited", "awaited-ci"]) {
      await owner.control("prices/set", { skill: "known", peer: name, price: usd("0.5") });
      await firm.call(await firm.identity(invites[`unused ${name}`]), "known");
      expect(await firm.bill(name)).toEqual(["1 calls: 0.50 USD"]);
    }
    const other = await firm.identity(invites["unused plain"]);
    expect((await firm.show(other.id)).name).toBe("plain-2");
    await firm.identity(invites.benched);
  });

  test("has teams that take a new secret, and lose their members with the old one", async () => {
    const fresh = await firm.identity(await firm.invite("--for ci --team"));
    await owner.control("invites/revoke", { invite: invites.ci });
    expect([await firm.call(fresh, "hidden"), await firm.call(people.member, "hidden")]).toEqual([
      "OK",
      "UNKNOWN_SKILL",
    ]);
  });
});

test("a denial that release 2 stored under a name that waits holds once that name is approved", async () => {
  await using net = new Net();
  const owner = await net.agent("owner", { launcher: await release(2) });
  const caller = await net.agent("caller");
  const folder = net.skill("before", { handler: 'export default () => ({ result: "Ran." })' });
  await owner.serve([folder]);
  await connect(caller, owner);
  const file = joinPath(folder, "SKILL.md");
  writeFileSync(file, readFileSync(file, "utf8").replace("name: before", "name: after"));
  const names = async () => (await owner.control("skills/list", {})).skills.map(({ name }) => name);
  await expect.poll(names).toContain("after");
  await owner.control("trust/deny", { peer: "caller", skill: "after" });

  await owner.upgrade();
  expect((await owner.cli(["skill", "approve", "after", "--yes"])).code).toBe(0);
  const call = () =>
    caller.control("call", { peer: "owner", skill: "after", input: { request: "x" } });
  await expect(call()).rejects.toMatchObject({ code: "UNKNOWN_SKILL" });
  await owner.control("trust/revoke", { peer: "caller", skill: "after" });
  expect((await call()).output).toEqual({ result: "Ran." });
});
