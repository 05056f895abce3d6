// What an invite gives, and what is said about it, after other changes to its peer.
import { afterAll, beforeAll, expect, test } from "vitest";
import { Firm } from "../src/firm.ts";
import { Net } from "../src/net.ts";

const net = new Net();
const firm = new Firm(net);
const { owner } = firm;
const inviteOf = async (name) =>
  (await owner.control("invites/list", {})).invites.findLast((one) => one.name === name);

beforeAll(() => firm.start());
afterAll(async () => {
  await firm.close();
  await net.close();
});

test("a further use of an invite has the terms set for that invite, and not the first peer's", async () => {
  const invite = await firm.invite("--for pupil --uses 2");
  await firm.run("skill price known 2USD --peer pupil");
  await firm.run("trust deny pupil public");
  expect(await firm.run("trust grant pupil hidden")).toContain("only the first gets this");
  await firm.identity(invite);
  await firm.run("skill price known 0.5 --peer pupil");
  const second = await firm.identity(invite);
  expect([await firm.call(second, "known"), await firm.call(second, "public")]).toEqual([
    "OK",
    "UNKNOWN_SKILL",
  ]);
  expect(await firm.bill("pupil-2")).toEqual(["1 calls: 2.00 USD"]);
});

test("an invite that a demotion stops is not listed as open, and the demotion says so", async () => {
  const invite = await firm.invite("--for doubted");
  await firm.run("trust promote doubted internal");
  expect(await firm.run("trust demote doubted")).toContain("stops working");
  expect(await inviteOf("doubted")).toMatchObject({ state: "void", outlook: null });
  expect(await (await firm.identity()).redeem(owner, invite)).toBe("INVALID_INVITE");
  await firm.identity(await firm.invite("--for doubted"));
});

test("an invite for a name that was invited before warns of what was set for it then", async () => {
  await firm.invite("--for lapsed");
  await firm.run("trust promote lapsed privileged");
  await firm.run("invite revoke lapsed");
  expect(await firm.run("invite --for lapsed --skills hidden")).toContain(
    "You invited lapsed before",
  );
  await firm.run("peers remove lapsed");
  expect(await firm.run("invite --for lapsed --skills hidden")).not.toMatch(
    /PRIVILEGED|invited lapsed/,
  );
});

test("a second invite for a client says that the client gains what it gives", async () => {
  await firm.identity(await firm.invite("--for tester --skills hidden --calls 3"));
  expect(await firm.run("invite --for tester")).toContain("What it gives is for tester too.");
});

test("removing a client by its first identity says what goes with it", async () => {
  const first = await firm.identity(await firm.invite("--for pair"));
  await firm.identity(await firm.invite("--for pair"));
  await firm.invite("--for pair");
  const { id } = await inviteOf("pair");
  const said = await firm.run(`peers remove ${first.id}`);
  expect(said).toContain("also took out 1 member");
  expect(said).toContain(`Its invite ${id} stops working.`);
});

test("a new secret does not give what a revoked invite would have added", async () => {
  const member = await firm.identity(await firm.invite("--for slip --team --skills known"));
  await firm.run(`invite revoke ${await firm.invite("--for slip --team --skills hidden")}`);
  await firm.identity(await firm.invite("--for slip --team"));
  expect([await firm.call(member, "known"), await firm.call(member, "hidden")]).toEqual([
    "OK",
    "UNKNOWN_SKILL",
  ]);
});

test("revoking a used invite names the peer that used it, and not its name's new holder", async () => {
  const invite = await firm.invite("--for maiden");
  await firm.identity(invite);
  await firm.run("peers rename maiden wed");
  await firm.listed("maiden");
  expect(await firm.run(`invite revoke ${invite}`)).toContain("until: skapi peers remove wed");
});

test("a client whose calls are used up is told that, and not that a public skill was withdrawn", async () => {
  const client = await net.agent("spender");
  const invite = await firm.invite("--for spender --skills internal --calls 1");
  await client.succeed(["connect", invite, "--as", "firm"]);
  await client.succeed(["call", "firm", "internal", "request=hi"]);
  await client.cli(["call", "firm", "internal", "request=hi"]);
  expect((await client.cli(["discover", "firm"])).stderr).toContain(
    "Your calls to internal at firm are used up.",
  );
  await client.stop();
});

test("a change for an invited client that connects before the commit is refused for that reason", async () => {
  const invite = await firm.invite("--for prompt");
  const { id } = await owner.control("changes/preview", {
    route: "trust/promote",
    input: { peer: "prompt", to: "INTERNAL" },
  });
  await firm.identity(invite);
  await expect(owner.control("changes/commit", { preview: id })).rejects.toThrow(
    "prompt has connected meanwhile",
  );
});

test("blocking one member shows that it loses the team's skills", async () => {
  const member = await firm.identity(await firm.invite("--for squad --team --skills hidden"));
  expect(await firm.run(`peers block ${member.id}`)).toContain("It loses hidden, public.");
  expect(await firm.run(`peers unblock ${member.id}`)).toContain("It gains hidden, public.");
});
