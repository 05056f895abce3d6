// P8, and P2 and P6 with files: through the real processes, and against peers that break the rules.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { globSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "@skapi/protocol/units";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { connect, Net } from "../src/net.ts";
import { play, read, write } from "../src/play.ts";
import { git } from "../src/sample-repo.ts";
import { folderOf, repositoryOf, treeOf } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";
import { overhear, unpacked, WireFiles } from "../src/wire-files.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const QUOTA = 24 * MIB;
const BAD_PATHS = [
  "../outside.txt",
  "a/../../outside.txt",
  "/outside.txt",
  "..\\outside.txt",
  ".git/hooks/pre-commit",
  "a/.GIT/config",
  "a\0b",
];

const net = new Net({ config: { limits: { ...LIFTED_LIMITS, workspace_cache: "24 MiB" } } });
const wire = new WirePeers(net);
let model, owner, caller, card;

beforeAll(async () => {
  model = await startStubModel();
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env }),
    net.agent("caller"),
  ]);
  await owner.serve([
    net.skill("work", { body: "Work." }),
    net.skill("hidden", { body: "Hide.", skapi: { hidden: true } }),
  ]);
  await connect(caller, owner);
  const reader = await wire.add(owner, "KNOWN");
  card = (await reader.ask(owner, "discover", {}, { factsHash: "" })).body;
});
beforeEach(() => {
  model.requests.length = 0;
  model.script = play();
});
afterAll(async () => {
  await wire.close();
  await Promise.all([net.close(), model.stop()]);
});

const request = (dir, peer = "owner") => ({
  peer,
  skill: "work",
  input: { request: "Go." },
  workspace: { dir },
});
const failure = (promise) => promise.then(expect.unreachable, (error) => error);
const wantsOf = (peer, id) =>
  peer.received.filter(({ header }) => header.id === id && header.type === "want");

/** A call from a wire peer, which hands over what it is asked for. */
async function offer(peer, files, skill = "work") {
  const header = requestHeader("call", { skill, workspace: { sent: files.listed } });
  peer.answer = files.answer;
  await peer.send(owner.id, wireLine(header, { request: "Go." }));
  const outcome = await waitFor(() =>
    peer.outcomesOf(header.id).find((one) => one.header.type !== "want"),
  );
  const wants = wantsOf(peer, header.id).map(({ body: { of, blocks } }) => ({ of, blocks }));
  return { id: header.id, code: outcome.header.code ?? "OK", wants };
}

/** An owner that answers each call with whatever `changes` is. */
async function falseOwner() {
  const peer = await wire.add();
  peer.answer = (message) => {
    const { type } = message.header;
    if (type === "discover") return [{ type: "result" }, card];
    if (type !== "call") return peer.changes.answer(message);
    return [{ type: "result", changes: peer.changes.listed }, { result: "Done." }];
  };
  return peer;
}

test("P8: secrets, ignored files and links out are not in the decrypted traffic", async () => {
  const outside = net.file("elsewhere.txt", "NEVER behind a link");
  const dir = repositoryOf(net, "p8", {
    "kept.txt": "SENT in the commit",
    ".env": "NEVER=committed",
    "deploy/.env.production": "NEVER=nested",
    ".gitignore": "build/\n",
    ".skapiignore": "clients/\n",
    "build/NEVER.js": "NEVER ignored by git",
    "clients/NEVER.csv": "NEVER ignored by skapi",
  });
  net.file("p8/kept.txt", "SENT today");
  symlinkSync(outside, join(dir, "link-out"));
  symlinkSync(".env", join(dir, "link-to-secret"));
  git(dir, "config", "user.signingkey", "NEVER-a-setting");
  const overheard = await overhear(owner, caller);

  const { leftOut } = await caller.control("call", {
    ...request(dir),
    workspace: { dir, base: "HEAD" },
  });
  const heard = await overheard();
  expect(heard).toContain("SENT today");
  expect(heard).toContain("SENT in the commit");
  expect(heard).not.toMatch(/NEVER|link-out/);
  expect(heard).toContain('"unsent":{"files":[".env","deploy/.env.production"]');
  expect(leftOut.map(({ path }) => path).sort()).toEqual([
    ".env",
    "deploy/.env.production",
    "link-out",
    "link-to-secret",
  ]);
});

test("P8: a peer that names another's digests is asked as for unknown ones, and is sent nothing", async () => {
  const [first, second] = await Promise.all([wire.add(owner, "KNOWN"), wire.add(owner, "KNOWN")]);
  const known = new WireFiles({ "plan.txt": "the first peer's plan" });
  const unknown = new WireFiles({ "plan.txt": "nobody has sent this!" });
  model.script = play(read("plan.txt"), write("reply.txt", "for the first peer"));
  const { id } = await offer(first, known);
  expect(await offer(first, known)).toMatchObject({ code: "OK", wants: [] });
  const { changes } = (await waitFor(() => first.outcomesOf(id).at(-1))).header;

  // It has the lists, and none of the contents.
  const [named, guessed] = [known, unknown].map((files) => ({
    listed: files.listed,
    answer: (message) =>
      message.body?.of === "files"
        ? [{ type: "piece" }, { ...message.body, data: undefined }]
        : files.answer(message),
  }));
  model.requests.length = 0;
  const answers = [await offer(second, named), await offer(second, guessed)];
  expect({ ...answers[0], id: "" }).toEqual({ ...answers[1], id: "" });
  expect(answers[0].code).toBe("TRANSFER_FAILED");
  expect(model.requests).toEqual([]);

  const want = { list: changes.list.digest, of: "files", blocks: [0], done: 0, total: 1 };
  const pieces = (peer) => peer.received.filter(({ header }) => header.type === "piece");
  second.answer = () => undefined;
  for (const under of [id, answers[0].id])
    await second.send(owner.id, wireLine({ type: "want", id: under }, want));
  await first.send(owner.id, wireLine({ type: "want", id }, want));
  await waitFor(() => pieces(first).length > 0);
  await second.ask(owner, "ping");
  expect(unpacked(first.raw.messages)).toContain("for the first peer");
  expect(pieces(second)).toEqual([]);
});

test("P2: a hidden skill is asked for no files, and answers like a missing one", async () => {
  const peer = await wire.add(owner, "KNOWN");
  const files = new WireFiles({ "a.txt": "a" });
  for (const skill of ["hidden", "absent"])
    expect(await offer(peer, files, skill)).toMatchObject({ code: "UNKNOWN_SKILL", wants: [] });
});

test("a caller's list cannot lead out, collide or lie about sizes", async () => {
  const peer = await wire.add(owner, "KNOWN");
  const bomb = new WireFiles({ "small.txt": "small" });
  bomb.blocks.files = [Buffer.alloc(64 * MIB)];
  const understated = new WireFiles({ "a.txt": "aaaa", "b.txt": "bbbb" });
  understated.listed.bytes = 1;
  const lists = [
    ...BAD_PATHS.map((path) => new WireFiles({ [path]: "x" })),
    new WireFiles({ "Readme.md": "x", "README.md": "y" }),
    new WireFiles({ a: "x", "a/b": "y" }),
    understated,
    bomb,
  ];
  for (const files of lists) expect((await offer(peer, files)).code).toBe("TRANSFER_FAILED");

  understated.listed.bytes = QUOTA;
  expect(await offer(peer, understated)).toMatchObject({ code: "NO_ROOM", wants: [] });
  understated.listed.files = 50_001;
  expect(await offer(peer, understated)).toMatchObject({ code: "TOO_LARGE", wants: [] });
  expect(model.requests).toEqual([]);
  expect(globSync("**/outside.txt", { cwd: net.dir })).toEqual([]);
});

test("an owner's changes cannot lead out, pass a link or touch what was not sent", async () => {
  const peer = await falseOwner();
  const around = folderOf(net, "around", { "outside.txt": "mine", "private/notes.txt": "mine" });
  const dir = repositoryOf(net, "around/repo", {
    "a.txt": "a",
    ".env": "KEY=1",
    ".gitignore": "*.log",
    "ignored.log": "mine",
  });
  symlinkSync("../private", join(dir, "linked"));
  symlinkSync("../outside.txt", join(dir, "link.txt"));
  const before = treeOf(around);

  const unsafe = [...BAD_PATHS, "A.txt", "a.txt/b"].map((path) => ({ [path]: "theirs" }));
  for (const files of [...unsafe, { ".env": null }]) {
    peer.changes = new WireFiles(files);
    expect((await failure(caller.control("call", request(dir, peer.id)))).code).toBe("BAD_REPLY");
  }
  for (const path of [
    ".env",
    ".ENV",
    "ignored.log",
    "link.txt",
    "linked/notes.txt",
    "linked/new",
  ]) {
    peer.changes = new WireFiles({ "a.txt": "changed", [path]: "theirs" });
    const { job } = await caller.control("call", request(dir, peer.id));
    const taking = { job, paths: ["a.txt", path], yes: true };
    const { code, message } = await failure(caller.control("jobs/apply", taking));
    expect({ code, message }).toEqual({ code: "CONFLICT", message: expect.stringContaining(path) });
  }
  expect(treeOf(around)).toEqual(before);
});

test("a peer's cache stays within its quota while the daemon runs, and goes with --purge", async () => {
  const used = (agent) => {
    const stored = globSync("workspaces/*/{sent,from-*}/*", { cwd: agent.home.dir });
    return stored.reduce((sum, path) => sum + readFileSync(join(agent.home.dir, path)).length, 0);
  };
  const peaks = [];
  for (let round = 0; round < 5; round++) {
    const dir = folderOf(net, "quota", { "new.txt": Buffer.alloc(8 * MIB, `${round}`) });
    await caller.control("call", request(dir));
    peaks.push(used(owner), used(caller));
  }
  expect(Math.max(...peaks)).toBeGreaterThan(16 * MIB);
  expect(Math.max(...peaks)).toBeLessThan(QUOTA);

  const peer = await wire.add(owner, "KNOWN");
  await offer(peer, new WireFiles({ "a.txt": "a" }));
  const kept = () => globSync(`workspaces/${peer.id}/*`, { cwd: owner.home.dir });
  expect(kept()).not.toEqual([]);
  expect((await owner.cli(["peers", "remove", peer.id, "--purge"])).code).toBe(0);
  expect(kept()).toEqual([]);
});

test.skipIf(process.platform !== "linux")(
  "a disk that is full, on either side, is a clear error and changes nothing",
  async () => {
    // A limit on the size of a file fails a write as a full disk does, and spares the databases.
    const limit = async (agent, bytes) =>
      execFileSync("prlimit", [`--pid=${await agent.pid("core")}`, `--fsize=${bytes}:`]);
    const whileFull = async (agent, work) => {
      await limit(agent, 10 * MIB);
      return failure(work()).finally(() => limit(agent, "unlimited"));
    };
    const dir = folderOf(net, "full", { "a.txt": "a", "big.txt": Buffer.alloc(11 * MIB, "f") });
    const call = (peer) => caller.control("call", request(dir, peer));
    const before = treeOf(dir);
    expect(await whileFull(caller, call)).toMatchObject({
      code: "STORAGE",
      message: expect.stringContaining("full"),
    });
    expect((await whileFull(owner, call)).code).toBe("NO_ROOM");
    expect(model.requests).toEqual([]);

    const peer = await falseOwner();
    peer.changes = new WireFiles({ "a.txt": "changed", "big.txt": "small" });
    const { job } = await call(peer.id);
    const { message } = await whileFull(caller, () =>
      caller.control("jobs/apply", { job, yes: true }),
    );
    expect(message).toBe(`The disk that holds ${dir} is full. Nothing was changed.`);
    expect(treeOf(dir)).toEqual(before);
    await call();
  },
);

test("a kill while changes arrive, and one in the middle of the apply, leave the files whole", async () => {
  const peer = await falseOwner();
  const paths = Array.from({ length: 1500 }, (_, at) => `${`${at}`.padStart(4, "0")}.txt`);
  const version = (word) => Object.fromEntries(paths.map((path) => [path, `${word} ${path}`]));
  const dir = folderOf(net, "killed", version("old"));
  const [before, after] = [treeOf(dir), treeOf(folderOf(net, "killed-after", version("new")))];
  const changes = new WireFiles(version("new"));
  peer.changes = { listed: changes.listed, answer: () => undefined };

  const { job } = await caller.control("jobs/start", request(dir, peer.id));
  await waitFor(() => peer.received.some(({ header }) => header.type === "want"));
  const core = await caller.kill("core");
  peer.changes = changes;
  await waitFor(async () => (await caller.control("jobs/wait", { job })).changes.length === 1500);

  const applying = await caller.pid("core");
  expect(applying).not.toBe(core);
  const ended = caller.control("jobs/apply", { job }).catch((error) => error);
  // Without a pause, or the renames would all be over before the next look.
  while (!readFileSync(join(dir, paths[0]), "utf8").startsWith("new"))
    await new Promise(setImmediate);
  process.kill(applying, "SIGKILL");
  await ended;
  await waitFor(async () => (await caller.pid("core")) !== applying);
  await caller.ready();
  await waitFor(() => globSync(".skapi-*", { cwd: dir }).length === 0);
  expect([before, after]).toContainEqual(treeOf(dir));
});

test("P6: a transfer in which each process is killed ends in one run and one outcome", async () => {
  const bytes = randomBytes(20 * MIB);
  const dir = folderOf(net, "big", { "big.bin": bytes });
  const copies = [];
  model.script = () => {
    const found = globSync("workspaces/*/run-*/big.bin", { cwd: owner.home.dir });
    copies.push(...found.map((path) => readFileSync(join(owner.home.dir, path)).equals(bytes)));
    return "Done.";
  };
  const { job } = await caller.control("jobs/start", request(dir));
  const kills = [
    () => owner.kill("core"),
    () => caller.kill("core"),
    () => owner.kill("bridge"),
    () => caller.kill("bridge"),
    () => net.killRelay(),
  ];
  const spooled = () =>
    globSync("workspaces/*/from-*/*.20971520.*", { cwd: owner.home.dir }).length;
  for (const kill of kills) {
    const had = spooled();
    await waitFor(() => spooled() > had);
    await kill();
  }
  expect(copies).toEqual([]);
  rmSync(dir, { recursive: true });

  const outcome = await waitFor(() => caller.control("jobs/wait", { job }), 150_000);
  expect(outcome).toMatchObject({ output: { result: "Done." }, changes: [] });
  expect(copies).toEqual([true]);
});
