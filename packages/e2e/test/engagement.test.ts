import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";
import { isAlive } from "../src/processes.ts";
import { waitFor } from "../src/wait.ts";

const PATIENCE = { timeoutMs: 150_000 };
const answer = ({ user }) => JSON.stringify({ result: `noted, ${user.length} long` });

const net = new Net();
const model = await startStubModel(answer);
const owner = net.home("consultant", { env: model.env });
const clients = ["ash", "birch", "cedar", "dogwood", "elm"].map((name) => net.home(name));

beforeAll(async () => {
  await Promise.all([owner, ...clients].map((agent) => agent.start()));
  await owner.serve(
    ["audit", "plan", "review"].map((name) => net.skill(name, { body: `Do a ${name}.` })),
  );
});
afterAll(async () => {
  await net.close();
  await model.stop();
});

async function asOwner(...args) {
  const finished = await owner.cli(args);
  expect(finished, finished.stdout + finished.stderr).toMatchObject({ code: 0 });
  return finished;
}

/** `OK`, or the error's code. Unchecked, so that the owner decides and not the caller's card. */
function outcome(client, skill, peer = owner.id) {
  const input = { request: `from ${client.name}` };
  return client.control("call", { peer, skill, input, unchecked: true, ...PATIENCE }).then(
    () => "OK",
    (error) => error.code,
  );
}

test("five clients each get their own skills, access ends by itself, and usage agrees with the model", async () => {
  const [ash, birch, cedar, dogwood, elm] = clients;
  const terms = new Map([
    [ash, { skills: ["audit"], access: "10s" }],
    [birch, { skills: ["audit", "plan"], access: "10s" }],
    [cedar, { skills: ["plan"], access: "14s" }],
    [dogwood, { skills: ["plan", "review"], access: "14s" }],
    [elm, { skills: ["review"], access: "14d" }],
  ]);
  const invites = new Map();
  for (const [client, { skills, access }] of terms) {
    const flags = ["--for", client.name, "--skills", skills.join(), "--access", access];
    invites.set(client, (await asOwner("invite", ...flags, "--json")).json.invite);
  }
  // A first model request loads its library, which should not use up a term.
  await elm.control("connect", { invite: invites.get(elm), ...PATIENCE });
  expect(await outcome(elm, "review")).toBe("OK");

  for (const [client, { skills }] of terms) {
    const joined = await client.control("connect", { invite: invites.get(client), ...PATIENCE });
    expect(joined.tier).toBe("UNTRUSTED");
    expect(joined.skills.map(({ name }) => name)).toEqual(skills);
    for (const skill of skills) expect(await outcome(client, skill)).toBe("OK");
    const other = skills.includes("review") ? "audit" : "review";
    expect(await outcome(client, other)).toBe("UNKNOWN_SKILL");
  }

  const { access } = await owner.control("trust/show", { peer: "dogwood" });
  const lastEnd = Date.parse(access.find(({ open }) => open).until);
  await waitFor(
    async () => (await owner.control("trust/show", { peer: "birch" })).grants.length === 0,
  );
  expect([await outcome(ash, "audit"), await outcome(birch, "plan")]).toEqual([
    "UNKNOWN_SKILL",
    "UNKNOWN_SKILL",
  ]);

  // These calls wait on the network while the other terms end, and are the first that it reads.
  await owner.stop();
  const waiting = Promise.all([
    outcome(cedar, "plan"),
    outcome(dogwood, "review"),
    outcome(elm, "review"),
  ]);
  await waitFor(() => Date.now() > lastEnd);
  await owner.start();
  expect(await waiting).toEqual(["UNKNOWN_SKILL", "UNKNOWN_SKILL", "OK"]);

  const [heading, ...rows] = (await asOwner("usage", "--by", "peer", "--csv")).stdout
    .trim()
    .split("\n");
  expect(heading).toBe(
    "peer,model,calls,succeeded,failed,tokens_in,tokens_out,cost_usd,earned,cost_at_most_usd,tokens_estimated",
  );
  const cells = rows.map((row) => row.split(","));
  const total = (column) => cells.reduce((sum, row) => sum + Number(row[column]), 0);
  expect(cells.map(([peer, name, calls]) => `${peer} ${name} ${calls}`).toSorted()).toEqual([
    "ash stub 1",
    "birch stub 2",
    "cedar stub 1",
    "dogwood stub 2",
    "elm stub 3",
  ]);
  expect({ calls: total(2), input: total(5), output: total(6) }).toEqual({
    calls: model.requests.length,
    ...model.tokens,
  });

  const { json: history } = await asOwner("trust", "history", "cedar", "--json");
  expect(history.changes).toMatchObject([
    { skill: "plan", cause: expect.stringContaining("invite") },
    { skill: "plan", change: "grant ended" },
  ]);
});

test("--calls 5 allows exactly five of twenty sent at once", async () => {
  const elm = clients[4];
  await asOwner("trust", "grant", "elm", "audit", "--calls", "5");
  await elm.control("discover", { peer: owner.id, ...PATIENCE });
  const before = model.requests.length;
  const outcomes = await Promise.all(Array.from({ length: 20 }, () => outcome(elm, "audit")));
  expect(outcomes.toSorted((a, b) => a.localeCompare(b))).toEqual([
    ...Array(5).fill("OK"),
    ...Array(15).fill("UNKNOWN_SKILL"),
  ]);
  expect(model.requests.length).toBe(before + 5);
});

/** A machine with no home, whose temporary folder is its own. */
function bareRunner(name, invite) {
  const tmp = join(net.dir, `${name}-tmp`);
  mkdirSync(tmp);
  const runner = net.home(name, { env: { SKAPI_INVITE: invite, TMPDIR: tmp } });
  const call = () =>
    runner.spawn(["call", "review", "request=a diff", "--timeout", "150s", "--json"]);
  return { call, leftovers: () => readdirSync(tmp).filter((entry) => entry.startsWith("skapi")) };
}

test("ten throwaway callers on a team invite are one peer, until it is revoked", async () => {
  const { invite } = (
    await asOwner("invite", "--for", "ci", "--team", "--skills", "review", "--json")
  ).json;
  const runner = bareRunner("runner", invite);
  const runs = await Promise.all(Array.from({ length: 10 }, () => runner.call().finished));
  for (const run of runs) {
    expect(run, run.stdout + run.stderr).toMatchObject({
      code: 0,
      json: { output: { result: expect.any(String) } },
    });
  }
  expect(runner.leftovers()).toEqual([]);
  const { peers } = await owner.control("peers/list", {});
  expect(peers.filter(({ name }) => !clients.some((client) => client.name === name))).toMatchObject(
    [{ name: "ci", members: 10 }],
  );
  expect((await owner.control("usage", { by: ["peer"] })).usage).toContainEqual(
    expect.objectContaining({ peer: "ci", calls: 10 }),
  );

  const [member] = clients;
  await member.control("connect", { invite, ...PATIENCE });
  expect(await outcome(member, "review")).toBe("OK");
  await asOwner("invite", "revoke", "ci");
  expect(await outcome(member, "review")).toBe("UNKNOWN_SKILL");
  await expect(member.control("connect", { invite, ...PATIENCE })).rejects.toMatchObject({
    code: "INVALID_INVITE",
  });
  expect(await runner.call().finished).toMatchObject({
    code: 1,
    json: { error: { code: "INVALID_INVITE" } },
  });
});

test("a throwaway caller that is signalled cancels its call, and leaves nothing behind", async () => {
  const { invite } = await owner.control("invites/create", { team: true, skills: ["review"] });
  const runner = bareRunner("signalled", invite);
  const asked = Promise.withResolvers();
  model.script = (request) => new Promise(() => asked.resolve(request));
  const call = runner.call();
  const request = await asked.promise;
  const children = execFileSync("pgrep", ["-P", `${call.child.pid}`], { encoding: "utf8" })
    .trim()
    .split("\n");
  expect(children).toHaveLength(2);

  call.child.kill("SIGTERM");
  expect(await call.finished).toMatchObject({ code: 143, json: { error: { code: "CANCELLED" } } });
  expect(children.map(Number).filter(isAlive)).toEqual([]);
  expect(runner.leftovers()).toEqual([]);
  await waitFor(() => request.signal.aborted);
});
