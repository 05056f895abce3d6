// An account, its identities, its invites and its name are four things.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeInvite } from "@skapi/protocol/invite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { ECHO, Firm } from "../src/firm.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const firm = new Firm(net);
const { owner } = firm;
const inviteOf = async (name) =>
  (await owner.control("invites/list", {})).invites.findLast((one) => one.name === name);
const pricesFor = async (name) =>
  (await owner.control("prices/list", {})).prices.filter(({ peer }) => peer?.name === name);
const knock = async (peer, invite) =>
  (await peer.ask(owner, "trust_request", {}, { invite: decodeInvite(invite).secret })).header;

beforeAll(async () => {
  await firm.start();
  for (const skill of ["known", "hidden"]) await firm.run(`skill price ${skill} 5USD`);
});
afterAll(async () => {
  await firm.close();
  await net.close();
});

test.for(["kept", "revoked"])(
  "a second invite for a team, with the first %s, has the same access, price and bill",
  async (fate) => {
    const team = `ci-${fate}`;
    const first = await firm.identity(
      await firm.invite(`--for ${team} --team --skills hidden --calls 9`),
    );
    await firm.run(`skill price hidden 2 --peer ${team}`);
    await firm.call(first, "hidden");
    if (fate === "revoked") await firm.run(`invite revoke ${team}`);
    const second = await firm.identity(await firm.invite(`--for ${team} --team`));
    expect([await firm.call(second, "hidden"), await firm.call(second, "known")]).toEqual([
      "OK",
      "UNKNOWN_SKILL",
    ]);
    expect(await firm.bill(team)).toEqual(["2 calls: 4.00 USD"]);
    expect(await firm.accessOf(team, "hidden")).toMatchObject({ callsLeft: 7 });
    expect(await firm.call(first, "hidden")).toBe(fate === "kept" ? "OK" : "UNKNOWN_SKILL");
  },
);

test("revoking one secret removes only those who have not moved to another", async () => {
  const old = await firm.invite("--for rotated --team --skills hidden");
  const [stayed, moved] = [await firm.identity(old), await firm.identity(old)];
  await moved.redeem(owner, await firm.invite("--for rotated --team"));
  expect(await firm.run(`invite revoke ${old}`)).toContain("become strangers (1 of 2)");
  expect([await firm.call(stayed, "hidden"), await firm.call(moved, "hidden")]).toEqual([
    "UNKNOWN_SKILL",
    "OK",
  ]);
});

test("new terms for a team that has nobody left replace those of its old invites", async () => {
  await firm.identity(await firm.invite("--for anew --team --skills hidden"));
  await firm.run("invite revoke anew");
  const member = await firm.identity(await firm.invite("--for anew --team --skills internal"));
  expect([await firm.call(member, "hidden"), await firm.call(member, "internal")]).toEqual([
    "UNKNOWN_SKILL",
    "OK",
  ]);
});

test.for(["early", "early-team --team"])(
  "%s is priced and named before it connects",
  async (words) => {
    const [name] = words.split(" ");
    const invite = await firm.invite(`--for ${words}`);
    await firm.run(`skill price known 1 --peer ${name}`);
    await firm.run(`trust grant ${name} internal --calls 1`);
    await firm.run(`peers rename ${name} ${name}-ltd`);
    expect(await firm.run("peers")).toMatch(new RegExp(`${name}-ltd .*not connected yet`));
    const client = await firm.identity(invite);
    expect([await firm.call(client, "known"), await firm.call(client, "internal")]).toEqual([
      "OK",
      "OK",
    ]);
    expect(await firm.bill(`${name}-ltd`)).toEqual(["1 calls: 1.00 USD"]);
    const { changes } = await owner.control("trust/history", { peer: client.id });
    expect(changes[0]).toMatchObject({ peer: `${name}-ltd`, change: "granted 1 calls" });
  },
);

test("a client's second machine joins its account by a second invite, as the owner is told", async () => {
  const desk = await firm.identity(await firm.invite("--for twin"));
  await firm.run("skill price known 1 --peer twin");
  const { json, stderr } = await owner.succeed("invite --for twin --json".split(" "));
  expect(stderr).toContain("Whoever redeems this counts as twin");
  const laptop = await firm.identity(json.invite);
  for (const machine of [desk, laptop]) await firm.call(machine, "known");
  expect(await firm.bill("twin")).toEqual(["2 calls: 2.00 USD"]);
  await firm.run("peers remove twin");
  expect(await firm.call(laptop, "known")).toBe("UNKNOWN_SKILL");
});

test("each use of an ordinary invite is a peer of its own, at the price set for that invite", async () => {
  const invite = await firm.invite("--for class --uses 2");
  await firm.run("skill price known 1 --peer class");
  for (const _ of [1, 2]) await firm.call(await firm.identity(invite), "known");
  for (const name of ["class", "class-2"])
    expect(await firm.bill(name)).toEqual(["1 calls: 1.00 USD"]);
});

test("a client that is removed and joins a team keeps its own bill, and loses its own price", async () => {
  const client = await firm.identity(await firm.invite("--for solo"));
  await firm.run("skill price known 3 --peer solo");
  await firm.call(client, "known");
  await firm.run("peers remove solo");
  const team = await firm.invite("--for crew --team");
  await client.redeem(owner, team);
  for (const member of [client, await firm.identity(team)]) await firm.call(member, "known");
  for (const ref of ["solo", client.id])
    expect(await firm.bill(ref)).toEqual(["1 calls: 3.00 USD"]);
  expect(await firm.bill("crew")).toEqual(["2 calls: 10.00 USD"]);
  expect(await pricesFor("solo")).toEqual([]);
  expect(await firm.refusal(`skill price known 1 --peer ${client.id}`)).toContain("counts as crew");
});

test("two clients that had one name are told apart, and the ids that are shown work", async () => {
  const former = await firm.identity(await firm.invite("--for namesake"));
  await firm.call(former, "known");
  await firm.run("peers remove namesake");
  const latter = await firm.identity(await firm.invite("--for namesake"));
  for (const _ of [1, 2]) await firm.call(latter, "known");
  const [one, two] = [former, latter].map(({ id }) => id.slice(0, 8));
  expect(await firm.run("statement")).toContain(`namesake (${one})`);
  const doubt = `${one} (removed) or ${two} (a peer now)`;
  expect(await firm.refusal("statement namesake")).toContain(doubt);
  await expect(owner.control("usage", { peer: "namesake" })).rejects.toThrow(doubt);
  expect(await firm.bill(one)).toEqual(["1 calls: 5.00 USD"]);
  expect(await firm.bill(`namesake (${two})`)).toEqual(["2 calls: 10.00 USD"]);
  expect((await firm.show("namesake")).id).toBe(latter.id);
});

test("a client cannot rename itself, by its own invite or by coming back", async () => {
  const client = await net.agent("client");
  await connect(client, owner);
  const { invite } = await client.control("invites/create", {});
  expect(await firm.run(`connect ${invite} --as globex`)).toContain("It is client in your books");
  expect((await firm.show(client.id)).name).toBe("client");

  const returning = await firm.identity(await firm.invite("--for old-name"));
  await firm.run("peers remove old-name");
  await returning.redeem(owner, await firm.invite("--uses 1"), "new-name");
  expect((await firm.show(returning.id)).name).toBe("old-name");
});

test("an inviter that takes an invited client's name gets nothing that was meant for it", async () => {
  const invite = await firm.invite("--for awaited");
  await firm.run("trust grant awaited hidden");
  const vendor = await net.agent("vendor");
  await firm.run(`connect ${(await vendor.control("invites/create", {})).invite} --as awaited`);
  expect(await firm.refusal("trust promote awaited")).toContain("could mean");
  const client = await firm.identity(invite);
  expect([(await firm.show(vendor.id)).grants, (await firm.show(client.id)).grants]).toEqual([
    [],
    ["hidden"],
  ]);
});

test("an ordinary invite takes no member out of its team, and stays unused", async () => {
  const member = await firm.identity(await firm.invite("--for guild --team --skills hidden"));
  const invite = await firm.invite("--for single --skills internal");
  expect(await knock(member, invite)).toMatchObject({
    code: "INVALID_INVITE",
    notes: ["other_peer"],
  });
  expect(await firm.call(member, "hidden")).toBe("OK");
  expect(await inviteOf("single")).toMatchObject({ state: "open", used: 0 });

  await firm.run(`peers remove ${member.id}`);
  expect(await member.redeem(owner, invite)).toBe("OK");
  expect(await firm.show("guild")).toMatchObject({ members: 0, grants: ["hidden"] });
});

test("a team's invite expires when it said, and a late joiner is told what is left", async () => {
  const { json: made } = await owner.succeed(
    "invite --for dated --team --access 80d --json".split(" "),
  );
  await firm.identity(made.invite);
  expect((await inviteOf("dated")).expiresAt).toBe(made.expiresAt);
  const { until } = await firm.show("dated");
  const said = await firm.run("invite --for dated --team");
  expect(said).toContain(`The team's access ends on ${until.slice(0, 10)}`);
  expect(said).not.toContain("Access lasts");

  const env = { SKAPI_INVITE: await firm.invite("--for expiring --team --expires 2d") };
  const { stderr } = await net.home("ci-job", { env }).succeed(["call", "public", "request=hi"]);
  expect(stderr).toContain("This invite expires");
  expect(await firm.run("status")).toContain("The last invite of expiring expires");
});

test("a team whose access has ended refuses a new member clearly, and spends no use", async () => {
  const invite = await firm.invite("--for spent --team --skills internal --calls 1 --uses 5");
  await firm.call(await firm.identity(invite), "internal");
  const runner = net.home("runner", { env: { SKAPI_INVITE: invite } });
  const { code, stderr } = await runner.cli(["call", "internal", "request=hi"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/Your access at \S+ has ended/)]);
  expect(await inviteOf("spent")).toMatchObject({ state: "ended", used: 1 });
  await firm.run("trust grant spent internal --calls 1");
  expect(await firm.call(await firm.identity(invite), "internal")).toBe("OK");
});

test("a team's invite is listed with what a redeemer gets now, and follows its name", async () => {
  const member = await firm.identity(
    await firm.invite("--for band --team --skills known --access 30d"),
  );
  expect(await firm.run(`trust promote ${member.id} internal`)).toContain(
    "This is for the whole team band: its 1 member, and whoever redeems its 1 open invite.",
  );
  await firm.run("trust grant band hidden");
  expect(await firm.run("invite list")).toMatch(
    /band \(team\).*hidden \(by grant, no end\).*internal/,
  );
  await firm.run("peers rename band orchestra");
  await firm.run("invite revoke orchestra");
  expect(await firm.call(member, "known")).toBe("UNKNOWN_SKILL");
});

test("a team's unused invite gives nothing back after a demotion", async () => {
  await firm.identity(await firm.invite("--for sidelined --team"));
  const spare = await firm.invite("--for sidelined --team --skills hidden");
  await firm.run("trust demote sidelined");
  expect(await (await firm.identity()).redeem(owner, spare)).toBe("INVALID_INVITE");
  expect((await firm.show("sidelined")).entries).toEqual([]);
});

test("a stranger's bill is found by the id that is shown, also once it has joined a team", async () => {
  await firm.run("skill price public 1USD");
  const stranger = await firm.identity();
  await firm.call(stranger, "public");
  await stranger.redeem(owner, await firm.invite("--for joined --team"));
  await firm.call(stranger, "known");
  const label = `Stranger ${stranger.id.slice(0, 8)}`;
  expect(await firm.run("statement")).toContain(label);
  for (const ref of [label, stranger.id])
    expect(await firm.bill(ref)).toEqual(["1 calls: 1.00 USD"]);
});

test("nothing but being given access frees a stranger from the strangers' quarantine", async () => {
  const [culprit, other] = [await firm.identity(), await firm.identity()];
  await firm.call(culprit, "public", "stray");
  for (const verb of ["block", "unblock", "remove"]) await firm.run(`peers ${verb} ${other.id}`);
  expect(await firm.call(other, "public")).toBe("UNKNOWN_SKILL");
  expect((await firm.show(other.id)).state).toBe("stranger");
  await firm.run(`trust deny ${other.id} known`);
  expect(await firm.call(other, "public")).toBe("UNKNOWN_SKILL");
  expect(await firm.run(`trust grant ${other.id} hidden`)).toContain("It gains hidden, public");
  expect(await firm.call(other, "public")).toBe("OK");
});

const skillsCalled = async (name) =>
  (await owner.control("skills/list", {})).skills.filter((one) => one.name === name);

test("hiding a skill's new name hides it at once, and its records follow the rename", async () => {
  const file = join(net.skill("draft", { handler: ECHO }), "SKILL.md");
  await owner.serve([join(file, "..")]);
  const client = await firm.identity(await firm.invite("--for reader"));
  expect(await firm.call(client, "draft")).toBe("OK");
  writeFileSync(file, readFileSync(file, "utf8").replace("name: draft", "name: final"));
  await waitFor(async () => (await skillsCalled("final")).length);
  await firm.run("skill hide final");
  expect(await firm.call(client, "draft")).toBe("UNKNOWN_SKILL");

  await firm.run("skill approve final --yes");
  await firm.run("trust grant reader final");
  await owner.serve([
    net.file("other/draft/SKILL.md", "---\nname: draft\ndescription: New.\n---\n"),
  ]);
  expect(await firm.accessOf("reader", "draft")).toMatchObject({ why: "tier", grants: [] });
  expect(await firm.call(client, "final")).toBe("OK");
  const { usage } = await owner.control("usage", { by: ["skill"], peer: "reader" });
  expect(usage).toMatchObject([{ skill: "final", calls: 2 }]);
});

async function hiddenCopy(name, folder) {
  const [original, copy] = [net.skill(name, { handler: ECHO }), join(net.dir, folder)];
  await owner.serve([original]);
  cpSync(original, copy, { recursive: true });
  await owner.serve([copy]);
  await firm.run(`skill hide ${copy}`);
  return copy;
}

test("hiding an unapproved copy hides the copy, also once it is approved", async () => {
  const copy = await hiddenCopy("original", "copy");
  expect(await skillsCalled("original")).toMatchObject([
    { state: "served", hidden: false },
    { state: "unapproved", hidden: true },
  ]);
  expect(await firm.run(`skill approve ${copy} --yes`)).toContain("Who can call it changes");
  expect(await skillsCalled("original")).toContainEqual(
    expect.objectContaining({ path: join(copy, "SKILL.md"), state: "served", hidden: true }),
  );
});

test("a hidden copy stays hidden when it is given a name of its own", async () => {
  await hiddenCopy("model", "variant");
  net.file("variant/SKILL.md", "---\nname: variant\ndescription: Varies.\n---\n");
  await expect
    .poll(() => skillsCalled("variant"))
    .toMatchObject([{ state: "served", hidden: true }]);
});

test("a price is in a real currency, and in units that it has", async () => {
  expect(await firm.refusal("skill price public 2 --currency EURO")).toContain(
    "no currency's code",
  );
  expect(await firm.refusal("skill price public 2.5 --currency JPY")).toContain("whole amount");
  for (const price of ["250JPY", "0.004USD", "3USDC"])
    await firm.run(`skill price public ${price}`);
});

test("in a statement's CSV what was spent is negative, and is no formula", async () => {
  const client = await net.agent("payer");
  await connect(client, owner);
  await client.succeed("call owner known request=hi --max-price 5".split(" "));
  const charged = (csv) => csv.split("\n")[1].split(",")[8];
  expect(charged((await client.succeed(["statement", "--csv"])).stdout)).toBe("-5.00");
  expect(charged(await firm.run("statement payer --csv"))).toBe("5.00");
});
