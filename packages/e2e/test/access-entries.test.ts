// Access is a list of entries, and a change does what its preview said.
import { HOUR } from "@skapi/protocol/units";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { ECHO, Firm } from "../src/firm.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const firm = new Firm(net);
const { owner } = firm;
const preview = (route, input) => owner.control("changes/preview", { route, input });
const commit = ({ id }) => owner.control("changes/commit", { preview: id });
const CONFLICT = { code: "CONFLICT" };

beforeAll(() => firm.start());
afterAll(async () => {
  await firm.close();
  await net.close();
});

test("what is given for an OKR ends with it, and leaves what was there before", async () => {
  await firm.listed("hourly", { to: "KNOWN", forMs: HOUR });
  await firm.listed("steady");
  const stranger = await firm.identity();
  const { until } = await firm.show("hourly");
  await firm.run("okr open audit");
  expect(await firm.run("trust promote hourly --okr audit")).toContain(
    "hourly is INTERNAL until the OKR audit ends",
  );
  await firm.run("trust promote steady privileged --okr audit");
  await firm.run(`trust promote ${stranger.id} --okr audit`);
  expect(await firm.call(stranger, "known")).toBe("OK");

  expect(await firm.run("okr done audit")).toContain("steady falls from PRIVILEGED to KNOWN");
  expect(await firm.show("hourly")).toMatchObject({ tier: "KNOWN", until });
  expect(await firm.show("steady")).toMatchObject({ tier: "KNOWN", until: null });
  expect(await firm.call(stranger, "known")).toBe("UNKNOWN_SKILL");
});

test("a peer is in several OKRs, and which one is to end is never guessed", async () => {
  await firm.listed("busy");
  for (const okr of ["pr-1", "pr-2"]) {
    await firm.run(`okr open ${okr}`);
    await firm.run(`trust promote busy internal --okr ${okr}`);
    await firm.run(`trust grant busy hidden --okr ${okr}`);
  }
  expect(await firm.run("trust show busy")).toMatch(
    /internal +open .* until the OKRs pr-1 and pr-2 have ended/,
  );
  expect(await firm.refusal("trust okr-done busy")).toContain("in the OKRs pr-1, pr-2");
  await firm.run("trust okr-done busy --okr pr-1");
  expect(await firm.show("busy")).toMatchObject({
    tier: "INTERNAL",
    okrs: ["pr-2"],
    grants: ["hidden"],
  });
  await firm.run("trust okr-done busy");
  expect(await firm.show("busy")).toMatchObject({ tier: "KNOWN", okrs: [], grants: [] });
});

test("two OKRs cannot give one peer's calls two folders", async () => {
  await firm.listed("filer");
  await firm.run(`okr open here --peers filer --dir ${net.dir}`);
  expect(await firm.refusal(`okr open there --peers filer --dir ${net.dir}/skills`)).toContain(
    "can have only one",
  );
  expect((await firm.show("filer")).okrs).toEqual(["here"]);
});

test("a term or no end in place of an OKR's tier holds past that OKR's deadline", async () => {
  const deadline = new Date(Date.now() + 3000).toISOString();
  const peers = await Promise.all(["termed", "kept", "fallen"].map((name) => firm.listed(name)));
  await owner.control("okr/open", { name: "brief", deadline });
  for (const peer of peers) await owner.control("trust/promote", { peer, okr: "brief" });
  const { until } = await owner.control("trust/promote", {
    peer: "termed",
    to: "INTERNAL",
    forMs: HOUR / 2,
  });
  await owner.control("trust/promote", { peer: "kept", to: "INTERNAL" });
  await waitFor(async () => (await firm.show("fallen")).tier === "KNOWN");
  expect(Date.parse(until) - Date.now()).toBeGreaterThan(HOUR / 3);
  expect(await firm.show("termed")).toMatchObject({ tier: "INTERNAL", until });
  expect(await firm.show("kept")).toMatchObject({ tier: "INTERNAL", until: null });
});

test("two grants are both shown, each ends as it was given, and they never become one", async () => {
  await firm.listed("twice");
  await firm.run("trust grant twice hidden --calls 2 --for 30d");
  const said = await firm.run("trust grant twice hidden --calls 100 --for 1h --add");
  for (const text of [said, await firm.run("trust show twice")]) {
    expect(text).toMatch(
      /in (29|30)d[^\n;]*, 2 calls left;[^\n]*in (59m|1h)[^\n]*, 100 calls left/,
    );
    expect(text).not.toContain("102");
  }
  const keep = { peer: "twice", skill: "hidden", keep: ["until", "calls"] };
  await expect(owner.control("trust/grant", keep)).rejects.toMatchObject(CONFLICT);

  const [long, short] = (await firm.accessOf("twice", "hidden")).grants;
  await firm.run(`trust revoke twice hidden --grant ${short.id}`);
  expect((await firm.accessOf("twice", "hidden")).grants).toEqual([long]);
  expect(await firm.run("trust grant twice hidden --calls 1")).toContain(
    "That ends its grant of hidden",
  );
});

test("removing a peer ends its proposals, and an OKR that had no other peer", async () => {
  const peer = await firm.identity(await firm.invite("--for leaver"));
  await firm.run("trust promote leaver");
  await firm.run("okr open solo --peers leaver");
  await peer.ask(owner, "collab_request", {}, { name: "its-idea" });
  await firm.run("peers remove leaver");
  expect(await firm.refusal("okr accept its-idea")).toContain("No proposed OKR");
  const { okrs } = await owner.control("okr/list", {});
  expect(okrs.find(({ name }) => name === "solo").state).toBe("done");
  expect(await firm.refusal("trust promote leaver")).toContain("has been removed");
  await peer.redeem(owner, await firm.invite("--for leaver"));
  expect(await firm.show("leaver")).toMatchObject({ tier: "KNOWN", okrs: [] });
});

test("an invite warns of a count that limits nothing, and of a skill that stays closed", async () => {
  await firm.listed("warned");
  await firm.run("trust deny warned hidden");
  const said = await firm.run("invite --for warned --skills known,hidden --calls 2");
  expect(said).toContain("As KNOWN it can call known without the grant too");
  expect(said).toContain("hidden is denied to this peer, so it stays closed");
});

test("a blocked peer is given nothing, and can be demoted", async () => {
  await firm.listed("barred", { to: "INTERNAL" });
  await firm.run("peers block barred");
  for (const line of ["trust promote barred", "trust grant barred hidden"])
    expect(await firm.refusal(line)).toContain("barred is blocked");
  expect(await firm.run("trust demote barred")).toContain("falls from INTERNAL to KNOWN");
});

/** Each change that the console can make, with what it needs to be there first. */
const CHANGES = {
  "trust/promote": (peer) => ({ peer, forMs: HOUR }),
  "trust/demote": (peer) => ({ peer }),
  "trust/grant": (peer) => ({ peer, skill: "hidden", calls: 2, replaces: [] }),
  "trust/deny": (peer) => ({ peer, skill: "known" }),
  "trust/revoke": async (peer) => {
    await owner.control("trust/deny", { peer, skill: "known" });
    return { peer, skill: "known" };
  },
  "peers/block": (peer) => ({ peer, blocked: true }),
  "trust/okr-done": (peer) => ({ target: peer }),
  "okr/accept": async (peer, identity) => {
    await identity.ask(owner, "collab_request", {}, { name: `of-${peer}` });
    return { name: `of-${peer}` };
  },
  "invites/create": (peer) => ({ name: peer, skills: ["hidden"] }),
  "invites/revoke": async (peer) => ({
    invite: (await owner.control("invites/create", { name: peer })).id,
  }),
  "skills/hide": async (peer) => {
    await owner.serve([
      net.skill(peer, { handler: ECHO, skapi: { hidden: true, min_tier: "internal" } }),
    ]);
    return { skill: peer, hidden: false };
  },
  "skills/release": async (peer, identity) => {
    await firm.call(identity, "public", "stray");
    return { skill: "public", peer };
  },
};

async function setUp(route, how) {
  const name = `${route.replace("/", "-")}-${how}`;
  const identity = await firm.identity((await owner.control("invites/create", { name })).invite);
  await owner.control("trust/promote", { peer: name });
  const state = async () => {
    const { invites } = await owner.control("invites/list", {});
    const { entries, access, okrs, blocked } = await firm.show(name);
    return {
      entries,
      access,
      okrs,
      blocked,
      invites: invites.map((one) => `${one.id} ${one.state}`),
    };
  };
  return { name, input: await CHANGES[route](name, identity), state };
}

test.for(Object.keys(CHANGES))("%s, sent twice and from two tabs, is done once", async (route) => {
  const { input, state } = await setUp(route, "twice");
  const before = await state();
  const [first, second] = [await preview(route, input), await preview(route, input)];
  expect(await state()).toEqual(before);
  const answers = await Promise.all([commit(first), commit(first)]);
  expect(answers[0]).toEqual(answers[1]);
  const after = await state();
  expect(after).not.toEqual(before);
  await commit(first);
  await expect(commit(second)).rejects.toThrow();
  expect(await state()).toEqual(after);
});

test.for(Object.keys(CHANGES))(
  "%s is refused if it comes after its peer is removed",
  async (route) => {
    const { name, input, state } = await setUp(route, "late");
    const shown = await preview(route, input);
    await owner.control("peers/remove", { peer: name });
    const before = await state();
    await expect(commit(shown)).rejects.toThrow();
    expect(await state()).toEqual(before);
  },
);

test("a commit is refused once it would open a skill that was not shown, or its end has passed", async () => {
  await firm.listed("wary");
  const shown = await preview("trust/promote", { peer: "wary", to: "INTERNAL" });
  await owner.serve([net.skill("newer", { handler: ECHO, skapi: { min_tier: "internal" } })]);
  await expect(commit(shown)).rejects.toMatchObject(CONFLICT);
  const brief = await preview("trust/promote", { peer: "wary", forMs: 50 });
  await waitFor(() => Date.now() > Date.parse(brief.peers[0].outlook.tiers[0].until));
  await expect(commit(brief)).rejects.toThrow("has passed");
  await expect(commit({ id: "never-made" })).rejects.toMatchObject(CONFLICT);
  expect((await firm.show("wary")).tier).toBe("KNOWN");
});

test("both sides are warned before access ends, and a client is told when it has", async () => {
  const client = await net.agent("client");
  const say = async (line) => {
    const { stdout, stderr } = await client.cli(line.split(" "));
    return stdout + stderr;
  };
  expect(await say("discover")).toContain("skapi connect <invite>");
  const invite = await firm.invite("--for client --skills hidden --access 30d");
  expect(await say(`connect ${invite} --as owner`)).toMatch(/hidden at owner: ends .*in (29|30)d/);
  expect(await say("discover")).toContain("skapi call owner hidden");
  expect(await say("call owner hidden request=hi")).not.toContain("Your access");
  expect(await firm.run("status")).not.toContain("The access of client");

  await firm.run("trust grant client hidden --for 2d --calls 2");
  expect(await firm.run("status")).toMatch(
    /The access of client to hidden ends .*, and has 2 calls left/,
  );
  expect(await say("call owner hidden request=hi")).toMatch(
    /Your access to this skill ends .*\(in (1d 23h|2d)\), and has 1 call left/,
  );
  expect(await say("call owner hidden request=hi")).toContain("That was your last call");
  for (const line of ["call owner never-seen request=hi", "discover"])
    expect(await say(line)).toContain("Your access at owner has ended");

  const other = await net.agent("other");
  await connect(client, other);
  expect(await say("discover")).toContain("Name one of your peers (owner, other)");
});

test("P2: a peer whose access has ended is told so alike for every name", async () => {
  const peer = await firm.identity(await firm.invite("--skills hidden --calls 1"));
  expect(await firm.call(peer, "hidden")).toBe("OK");
  const replies = [];
  for (const skill of ["hidden", "internal", "missing"])
    replies.push({ ...(await peer.ask(owner, "call", { skill }, {})).header, id: "" });
  expect(replies).toEqual(Array(3).fill({ ...replies[0], notes: ["access_ended"] }));
});

test("a newcomer's guesses work, or name what does", async () => {
  await firm.listed("guess");
  expect(await firm.run("trust promote guess internal")).toContain("rises from KNOWN to INTERNAL");
  expect(await firm.run("trust demote guess untrusted")).toContain("to UNTRUSTED");
  expect(await firm.refusal("trust promote guess known --to internal")).toContain("Give one tier");
  expect(await firm.refusal("peers show guess")).toContain("skapi trust show <peer>");
  expect(await firm.refusal("invite guess")).toContain("skapi invite --for <name>");
});
