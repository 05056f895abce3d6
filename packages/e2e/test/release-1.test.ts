// The two standing promises: what was written against release 1, or stored by it, keeps working.
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { release } from "../src/release.ts";

const launcher = await release(1);
/** It obeys "<from> <to>" by reciting those words of its prompt. */
const model = await startStubModel(({ system, user }) => {
  const [from, to] = user.split(" ").map(Number);
  return system.split(/\s+/).slice(from, to).join(" ") || "Hello.";
});
const net = new Net({ launcher, env: model.env });
const [owner, alice, carol] = ["owner", "alice", "carol"].map((name) => net.home(name));

const ECHO = "export default ({ request }) => ({ result: request });";
const note = net.file("notes/note.txt", "A note.");
const workflow = net.file(
  "flow.yaml",
  "steps:\n  one: { peer: owner, skill: echo, input: { request: flowing } }\n",
);

/** Each is run under release 1 and again after the upgrade, which may only add fields. */
const READS = [
  "peers list",
  "trust show alice",
  "trust history",
  "okr list",
  "invite list",
  "skill list",
  "usage --by day,peer,skill",
];
/** What release 1 left behind. */
const before: Record<string, any> = {};

async function cli(agent, line, ...more) {
  const { code, json, stdout, stderr } = await agent.cli([...line.split(" "), ...more, "--json"]);
  expect(code, stdout + stderr).toBe(0);
  return json;
}

function ask(caller, skill, request, peer = "owner") {
  return caller.control("call", { peer, skill, input: { request }, unchecked: true }).then(
    ({ output }) => output.result,
    (error) => error.code,
  );
}

async function serveSkills() {
  const body = prose(secretWords(400, 1));
  await owner.serve([
    net.skill("echo", { handler: ECHO }),
    net.skill("granted", { handler: ECHO, skapi: { min_tier: "PRIVILEGED" } }),
    net.skill("denied", { handler: ECHO }),
    net.skill("concealed", { handler: ECHO }),
    net.skill("recited", { body }),
    net.skill("sampled", { body: prose(secretWords(400, 2)) }),
    net.skill("reader", {
      skapi: { authority: { read: [dirname(note)] } },
      handler:
        "export default async ({ request }, ctx) => ({ result: await ctx.readFile(request) })",
    }),
  ]);
  const { digest } = await owner.control("skills/approval", { skill: "reader" });
  await owner.control("skills/approve", { skill: "reader", digest });
}

beforeAll(async () => {
  await Promise.all([owner.start(), alice.start(), carol.start()]);
  await serveSkills();
  await alice.serve([net.skill("her-echo", { handler: ECHO })]);
  await connect(alice, owner);
  await connect(owner, alice);
  await owner.control("skills/hide", { skill: "concealed", hidden: true });
  await owner.control("trust/grant", { peer: "alice", skill: "granted", calls: 2 });
  await owner.control("trust/deny", { peer: "alice", skill: "denied" });
  await owner.control("okr/open", { name: "launch", objective: "Ship it." });
  await owner.control("trust/promote", { peer: "alice", okr: "launch" });
  before.invite = (await owner.control("invites/create", { name: "carol" })).invite;
  await alice.control("discover", { peer: "owner" });

  expect(await ask(alice, "granted", "first")).toBe("first");
  for (let hit = 0; hit < 3; hit++) await ask(alice, "recited", "0 400");
  // Fills her ledger, up to the first piece that is too much.
  for (let from = 0; before.piece === undefined; from += 20) {
    const piece = `${from} ${from + 12}`;
    expect(from).toBeLessThan(400);
    if ((await ask(alice, "sampled", piece)) === "SKILL_FAILED") before.piece = piece;
  }
  before.finished = await cli(alice, "call owner echo request=finished");
  before.run = await cli(alice, "run", workflow);
  for (const line of READS) before[line] = await cli(owner, line);
  before.peers = (await cli(alice, "peers list")).peers;
  before.status = await owner.control("status", {});
  before.log = await owner.control("logs", {});
  before.card = await owner.control("trust/card", { peer: "alice" });

  await alice.stop();
  before.waiting = await cli(owner, "call alice her-echo request=waited --async");
  await Promise.all([owner.stop(), carol.stop()]);
  await net.killRelay();
  // Carol stays on release 1. Alice stays down until the owner's records have been compared.
  await owner.upgrade();
  await carol.start();
});

afterAll(() => Promise.all([net.close(), model.stop()]));

test("homes and a relay folder of release 1 open whole, and commands print what they did", async () => {
  const { id, name, network, skills, waiting } = before.status;
  expect(waiting).toContainEqual(expect.objectContaining({ kind: "quarantine" }));
  expect(await owner.control("status", {})).toMatchObject({ id, name, network, skills, waiting });
  expect(await owner.control("trust/card", { peer: "alice" })).toMatchObject(before.card);
  const { entries } = await owner.control("logs", {});
  expect(entries.slice(0, before.log.entries.length)).toMatchObject(before.log.entries);
  for (const line of READS) {
    expect(await cli(owner, line), line).toMatchObject(before[line]);
  }
});

test("a finished job, a waiting job and a workflow run are all there", async () => {
  await alice.upgrade();
  const { peers } = await cli(alice, "peers list");
  // The waiting job's arrival may have moved `lastSeen` on.
  expect(peers).toMatchObject(
    before.peers.map((peer) => ({ ...peer, lastSeen: expect.any(String) })),
  );
  expect(await cli(alice, "jobs wait", before.finished.job)).toMatchObject(before.finished);
  expect((await cli(owner, "jobs wait", before.waiting.job)).output).toEqual({ result: "waited" });

  const calls = async () => (await owner.control("usage", { by: [] })).usage;
  const callsBefore = await calls();
  const { run, outputs } = before.run;
  expect(await cli(alice, "run --resume", run)).toMatchObject({ run, ok: true, outputs });
  expect(await calls()).toEqual(callsBefore);
});

test("the owner's decisions and the leak guard's records still hold", async () => {
  expect(await alice.control("discover", { peer: "owner" })).toMatchObject({ changes: [] });
  expect(await ask(alice, "granted", "second")).toBe("second");
  for (const closed of ["granted", "denied", "concealed", "recited"]) {
    expect(await ask(alice, closed, "0 0"), closed).toBe("UNKNOWN_SKILL");
    expect(await ask(alice, "reader", note)).toBe("A note.");
  }

  await carol.control("connect", { invite: before.invite, name: "owner" });
  // A new peer has room for so many words, and she has not.
  expect(await ask(alice, "sampled", "300 390")).toBe("HELD");
  expect((await ask(carol, "sampled", "300 390")).split(" ")).toHaveLength(90);
});

test("an agent of release 1 and a new one call each other, each on the other's invite", async () => {
  await carol.serve([net.skill("old-echo", { handler: ECHO })]);
  await connect(alice, carol);
  await connect(carol, alice);
  // Long enough to travel in parts.
  const request = "größe ".repeat(150_000);
  for (const [caller, peer, skill] of [
    [alice, "carol", "old-echo"],
    [carol, "alice", "her-echo"],
  ]) {
    const { output } = await caller.control("call", { peer, skill, input: { request } });
    expect(output.result === request).toBe(true);
    expect(await ask(caller, "absent", "", peer)).toBe("UNKNOWN_SKILL");
  }
});

test("files for an owner of release 1 are not sent, and the answer says to upgrade", async () => {
  const file = net.file("mine/a.txt", "Hello.");
  const { code, stderr } = await alice.cli([
    "call",
    "carol",
    "old-echo",
    "request=x",
    "--file",
    file,
  ]);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/too old to take files .* Ask its owner to upgrade/);
});

test("the command and the library of release 1 work with a new daemon", async () => {
  alice.launcher = launcher;
  expect((await cli(alice, "call owner echo request=old")).output).toEqual({ result: "old" });
  const old = await import(pathToFileURL(join(launcher, "../../dist/index.js")).href);
  await using agent = await old.connectDaemon({ home: alice.home.dir });
  expect(await agent.call("owner", "echo", { request: "old" })).toEqual({ result: "old" });
  expect(Object.keys(await import("@skapi/sdk/index"))).toEqual(
    expect.arrayContaining(Object.keys(old)),
  );
});

test("an identity that release 1 exported is imported", async () => {
  const file = join(net.dir, "carol.skapi");
  await carol.stop();
  await cli(carol, "identity export", file);
  const moved = net.home("moved", { launcher: undefined });
  expect(await cli(moved, "identity import", file)).toMatchObject({ id: carol.id });
  expect((await cli(moved, "serve --detach")).id).toBe(carol.id);
  expect(await ask(moved, "echo", "moved")).toBe("moved");
});
