import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { daemonControl } from "@skapi/client/daemon";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, LIFTED_LIMITS, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const net = new Net();
const peers = new WirePeers(net);
const journal = net.file("journal", "");
let model, owner, caller;

const runsOf = (request) =>
  readFileSync(journal, "utf8")
    .split("\n")
    .filter((line) => line === request).length;
const start = async (request, more) =>
  (
    await caller.control("jobs/start", {
      peer: "owner",
      skill: "work",
      input: { request },
      ...more,
    })
  ).job;
const ending = (job) =>
  caller.control("jobs/wait", { job }).then(
    ({ output }) => output.result,
    ({ code }) => code,
  );
const reaches = (job, state) =>
  waitFor(async () => (await caller.control("jobs/watch", { job })).state === state);

beforeAll(async () => {
  model = await startStubModel();
  const config = { limits: { ...LIFTED_LIMITS, running_per_peer: 1, queued_per_peer: 2 } };
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env, config }),
    net.agent("caller"),
  ]);
  const handler = `import { appendFileSync, existsSync } from "node:fs";
    export default async ({ request }, { signal }) => {
      appendFileSync(${JSON.stringify(journal)}, request.slice(0, 40) + "\\n");
      while (request.startsWith("hold") && !signal.aborted && !existsSync(${JSON.stringify(net.dir)} + "/" + request)) {
        await new Promise((done) => setTimeout(done, 20));
      }
      return { result: request };
    };`;
  await owner.serve([net.skill("work", { handler }), net.skill("think", { body: "Think." })], {
    unsandboxed: true,
  });
  await connect(caller, owner);
});

afterAll(async () => {
  await peers.close();
  await net.close();
  await model.stop();
});

test("P6: a repeated request is answered from the store, and a cancel that comes first is remembered", async () => {
  const peer = await peers.add(owner, "KNOWN");
  const header = requestHeader("call", { skill: "work" });
  await peer.send(
    owner.id,
    wireLine(header, { request: "once" }),
    wireLine(header, { request: "once" }),
  );
  await peer.outcomeOf(header.id);
  expect((await peer.ask(owner, "call", header, { request: "other" })).body).toEqual({
    result: "once",
  });
  expect((await peer.ask(owner, "call", { ...header, followUp: true })).body).toEqual({
    result: "once",
  });
  expect((await peer.ask(owner, "call", { followUp: true })).header.type).toBe("missing");

  const { id } = (await peer.ask(owner, "cancel")).header;
  expect(await peer.code(owner, "call", { id, skill: "work" }, { request: "cancelled" })).toBe(
    "CANCELLED",
  );
  expect(["once", "other", "cancelled"].map(runsOf)).toEqual([1, 0, 0]);
});

test("an idempotency key gives the same job again, and no other call", async () => {
  const job = await start("keyed", { idempotencyKey: "key" });
  expect(await ending(job)).toBe("keyed");
  expect(await start("keyed", { idempotencyKey: "key" })).toBe(job);
  await expect(start("another", { idempotencyKey: "key" })).rejects.toMatchObject({
    code: "CONFLICT",
  });
  expect(runsOf("keyed")).toBe(1);
});

test("calls that a client sends together each get their own outcome, as soon as it has one", async () => {
  const control = daemonControl(caller.home);
  const call = (input) =>
    control("call", { peer: "owner", skill: "work", input }).then(
      ({ output }) => output.result,
      ({ code }) => code,
    );
  const [quick, wrong, slow] = [
    call({ request: "a\nb" }),
    call({ request: 1 }),
    call({ request: "hold-batch" }),
  ];
  expect([await quick, await wrong]).toEqual(["a\nb", "INVALID_INPUT"]);
  net.file("hold-batch", "");
  expect(await slow).toBe("hold-batch");

  const cutOff = [call({ request: "hold-cut" }), call({ request: "behind it" })];
  await waitFor(() => runsOf("hold-cut"));
  await caller.kill("core");
  expect(await Promise.all(cutOff)).toEqual(["DAEMON_DOWN", "DAEMON_DOWN"]);
  net.file("hold-cut", "");
  await Promise.all([caller.ready(), waitFor(() => runsOf("behind it"))]);
});

test("P6: after a crash a started call is interrupted, and a queued one runs", async () => {
  const [running, queued] = [await start("hold-crash"), await start("queued")];
  await Promise.all([
    reaches(running, "accepted"),
    reaches(queued, "accepted"),
    waitFor(() => runsOf("hold-crash")),
  ]);
  await Promise.all([owner.kill("core"), caller.kill("core")]);
  await caller.ready();
  expect([await ending(running), await ending(queued)]).toEqual(["INTERRUPTED", "queued"]);
  expect(["hold-crash", "queued"].map(runsOf)).toEqual([1, 1]);
});

test("a full queue postpones a call, another peer is not held up, and access is checked when a call runs", async () => {
  const jobs = [
    await start("hold-queue"),
    await start("first"),
    await start("second"),
    await start("third"),
  ];
  await waitFor(
    async () => (await caller.control("jobs/watch", { job: jobs[3] })).delayedBy === "BUSY",
  );
  const other = await peers.add(owner, "KNOWN");
  expect(await other.code(owner, "call", { skill: "work" }, { request: "other peer" })).toBe("OK");

  await caller.control("jobs/cancel", { job: jobs[1] });
  await reaches(jobs[3], "accepted");
  await owner.control("trust/deny", { peer: "caller", skill: "work" });
  net.file("hold-queue", "");
  expect(await Promise.all(jobs.map(ending))).toEqual([
    "hold-queue",
    "CANCELLED",
    "UNKNOWN_SKILL",
    "UNKNOWN_SKILL",
  ]);
  expect(["first", "second", "third"].map(runsOf)).toEqual([0, 0, 0]);
  expect(await owner.control("trust/revoke", { peer: "caller", skill: "work" })).toMatchObject({
    failures: 0,
  });
});

test("a cancel and a deadline each stop the model's request", async () => {
  model.script = ({ signal }) => waitFor(() => signal.aborted).then(() => "late");
  const job = await start("x", { skill: "think" });
  await waitFor(() => model.requests[0]);
  await caller.control("jobs/cancel", { job });
  expect(await ending(job)).toBe("CANCELLED");

  const peer = await peers.add(owner, "KNOWN");
  const fields = { skill: "think", deadline: Date.now() + 3000 };
  expect(await peer.code(owner, "call", fields, { request: "x" })).toBe("DEADLINE_EXCEEDED");
  await expect.poll(() => model.requests.map(({ signal }) => signal.aborted)).toEqual([true, true]);
});

test("16 MiB go in and out, and one byte more is refused before it is sent", async () => {
  const room = 16 * 2 ** 20 - '{"request":""}'.length;
  const request = `é${Array.from({ length: 2e5 }, (_, at) => String(at).padEnd(100, " wow"))
    .join("")
    .slice(0, room - 2)}`;
  expect((await ending(await start(request))) === request).toBe(true);
  await expect(start(`${request}x`)).rejects.toMatchObject({ code: "TOO_LARGE" });
});

test("a large call is sent again only when it is missing, and never once it was accepted", async () => {
  const forgetful = await peers.add();
  const replies = [
    undefined,
    { type: "missing" },
    { type: "accepted" },
    { type: "missing" },
    { type: "missing" },
  ];
  forgetful.answer = () => {
    const reply = replies.shift();
    return reply && [reply];
  };
  const job = await start("x".repeat(100_000), { peer: forgetful.id, unchecked: true });
  expect(await ending(job)).toBe("OUTCOME_UNKNOWN");
  expect(forgetful.received.map(({ body }) => body !== undefined)).toEqual([
    true,
    false,
    true,
    false,
    false,
  ]);
});

test("an owner that only ever postpones cannot keep a job past its deadline", async () => {
  const stalling = await peers.add();
  const job = await start("x", { peer: stalling.id, unchecked: true, timeoutMs: 4000 });
  const { id } = (await waitFor(() => stalling.received[0])).header;
  await stalling.send(
    caller.id,
    ...Array(2000).fill(wireLine({ type: "error", id, code: "BUSY", retryAfterMs: 0 })),
  );
  expect(await ending(job)).toBe("OUTCOME_UNKNOWN");
});

test("a call that is limited until its deadline says so, never runs, and frees its key", async () => {
  const limits = { requests_per_minute: { known: 3 } };
  const strict = await net.agent("strict", { config: { limits } });
  await strict.serve([net.skill("tick", { handler: 'export default () => ({ result: "" });' })]);
  await connect(caller, strict);
  const call = (idempotencyKey, request) =>
    caller
      .control("call", {
        peer: "strict",
        skill: "tick",
        input: { request },
        idempotencyKey,
        timeoutMs: 3000,
      })
      .then(
        () => "OK",
        ({ code }) => code,
      );
  const ran = async () => (await strict.control("usage", { by: [] })).usage[0].calls;

  const requests = Array.from({ length: 30 }, (_, at) => "x".repeat(at % 10 === 9 ? 100_000 : 1));
  const codes = await Promise.all(requests.map((request, at) => call(`key-${at}`, request)));
  const { OK, RATE_LIMITED, ...others } = Object.groupBy(codes, (code) => code);
  expect([OK.length, others]).toEqual([await ran(), {}]);

  await strict.control("trust/promote", { peer: "caller", to: "INTERNAL" });
  const limited = codes.indexOf("RATE_LIMITED");
  expect(await call(`key-${limited}`, requests[limited])).toBe("OK");
  expect(await ran()).toBe(30 - RATE_LIMITED.length + 1);
  await strict.stop();
});

test("SIGTERM lets a running call end, and an owner that was away answers on its return", async () => {
  const running = await start("hold-drain");
  await waitFor(() => runsOf("hold-drain"));
  const stopping = owner.stop();
  await reaches(running, "accepted");
  net.file("hold-drain", "");
  await stopping;
  expect(await ending(running)).toBe("hold-drain");

  const [patient, hasty] = [
    await start("patient", { async: true }),
    await start("hasty", { timeoutMs: 300 }),
  ];
  expect(await ending(hasty)).toBe("OUTCOME_UNKNOWN");
  await caller.stop();
  await owner.start();
  await waitFor(() => runsOf("patient"));
  await caller.start();
  expect(await ending(patient)).toBe("patient");
  expect(["patient", "hasty"].map(runsOf)).toEqual([1, 0]);
});

test("purging a peer takes its payloads out of the core's files", async () => {
  const peer = await peers.add(owner, "KNOWN");
  const stored = () =>
    ["", "-wal"].some((end) =>
      readFileSync(owner.home.coreDatabase + end).includes("client-secret"),
    );
  await peer.ask(owner, "call", { skill: "work" }, { request: "client-secret ".repeat(1000) });
  expect(stored()).toBe(true);
  await owner.control("peers/remove", { peer: peer.id, purge: true });
  expect(stored()).toBe(false);
  expect((await owner.control("trust/show", { peer: peer.id })).record.calls).toBe(1);
});

test.skipIf(spawnSync("prlimit", ["--version"]).error)(
  "a write that the disk refuses is never confirmed, and nothing is reset",
  async () => {
    spawnSync("prlimit", [`--pid=${await owner.pid("core")}`, "--fsize=1"]);
    expect((await owner.cli(["trust", "promote", "caller"])).code).not.toBe(0);
    await waitFor(() => /Cannot write \S+core\.db.*full disk/.test(owner.log()));
    await owner.ready();
    expect((await owner.control("trust/show", { peer: "caller" })).tier).toBe("KNOWN");
  },
);

test("a damaged or newer database is refused, and left as it is", async () => {
  await owner.stop();
  const path = owner.home.coreDatabase;
  const good = readFileSync(path);
  const newer = Buffer.from(good);
  newer.writeUInt32BE(999, 60);
  const damaged = Buffer.concat([good.subarray(0, 4096), Buffer.alloc(good.length - 4096, 0x55)]);
  for (const [content, message] of [
    [newer, /newer skapi/],
    [damaged, /damaged/],
  ]) {
    for (const end of ["-wal", "-shm"]) rmSync(path + end, { force: true });
    writeFileSync(path, content);
    await expect(owner.start()).rejects.toThrow(message);
    expect(readFileSync(path).equals(content)).toBe(true);
  }
});
