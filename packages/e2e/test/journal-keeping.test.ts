// A journal holds the skill's text and the caller's files, so it is private, bounded and removed.

import { randomBytes, randomUUID } from "node:crypto";
import { globSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessErrno } from "@skapi/host/files";
import { KIB } from "@skapi/protocol/units";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { connect, Net } from "../src/net.ts";
import { read, write } from "../src/play.ts";
import { folderOf } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
let model, owner, caller;

const pathsIn = (pattern) =>
  globSync(pattern, { cwd: owner.home.dir }).map((path) => join(owner.home.dir, path));
const checkpoints = () => pathsIn("workspaces/*/checkpoints/*");
// The daemon's drafts come and go meanwhile.
const has = (path, mark) =>
  unlessErrno(["ENOENT"], () => lstatSync(path).isFile() && readFileSync(path).includes(mark));
const filesWith = (mark) => pathsIn("**").filter((path) => has(path, mark));
const hasSteps = ({ job }) =>
  owner.control("logs/steps", { job }).then(
    () => true,
    (error) => (expect(error.code).toBe("NOT_FOUND"), false),
  );

/** Only the journal has its `mark`, which the model says beside a tool call. */
async function start(ending, { padding = 0 } = {}) {
  const mark = randomUUID();
  const reached = Promise.withResolvers();
  const text = `${mark} ${randomBytes(padding / 2).toString("hex")} ${mark}`;
  const steps = [{ text, calls: [write("made.txt", "Made.")] }, { calls: [read("notes.txt")] }];
  model.script = ({ toolResults }) => steps[toolResults.length] ?? (reached.resolve(), ending);
  const workspace = { dir: folderOf(net, "project", { "notes.txt": "Notes.\n" }) };
  const call = { peer: "owner", skill: "work", input: { request: "Go." }, workspace };
  const { job } = await caller.control("jobs/start", call);
  await reached.promise;
  return { job, mark };
}

async function ended(ending, options) {
  const started = await start(ending, options);
  await caller.control("jobs/wait", { job: started.job }).catch(() => {});
  return started;
}

const finished = (options) => ended("Done.", options);
const cutOff = (options) => ended({ status: 400, error: "Not now." }, options);
const running = () => start(new Promise(() => {}));

function restartWith(config) {
  owner.configure(config);
  return owner.restart();
}

beforeAll(async () => {
  model = await startStubModel();
  // The daemon inherits it, so no mode below is private by luck.
  const umask = process.umask(0);
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env }),
    net.agent("caller"),
  ]).finally(() => process.umask(umask));
  await owner.serve([net.skill("work", { body: "Work." })]);
  await connect(caller, owner);
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("only the owner's user can read a journal, its checkpoints and its snapshot", async () => {
  const { mark } = await cutOff();
  const parts = [
    filesWith(mark),
    pathsIn("workspaces/*/checkpoints/**"),
    pathsIn("snapshots/**"),
    [owner.home.dir],
  ];
  expect(parts.filter((paths) => paths.length === 0)).toEqual([]);
  expect(
    parts.flat().filter((path) => lstatSync(path, { throwIfNoEntry: false })?.mode & 0o077),
  ).toEqual([]);
});

test("journals go with the payloads and leave no trace, but a running job keeps its own", async () => {
  const jobs = [await finished(), await cutOff(), await running()];
  expect(jobs.map(({ mark }) => filesWith(mark).length > 0)).toEqual([true, true, true]);
  const due = Date.now() + 1000;
  await waitFor(() => Date.now() > due);
  await restartWith({ retention: { payloads: "1s" } });
  expect(await Promise.all(jobs.map(hasSteps))).toEqual([false, false, true]);
  expect(jobs.map(({ mark }) => filesWith(mark).length > 0)).toEqual([false, false, true]);
  expect(checkpoints()).toHaveLength(1);
  await caller.control("jobs/cancel", { job: jobs[2].job });
  await restartWith({});
});

test("at limits.journals the oldest finished jobs give way, and one that can be resumed stays", async () => {
  const large = { padding: 200 * KIB };
  const jobs = [await cutOff(large)];
  for (let count = 0; count < 3; count++) jobs.push(await finished(large));
  await restartWith({ limits: { ...LIFTED_LIMITS, journals: "512 KiB" } });
  const [paused, oldest, ...later] = await Promise.all(jobs.map(hasSteps));
  expect([paused, oldest, later.at(-1)]).toEqual([true, false, true]);
  expect(filesWith(jobs[1].mark)).toEqual([]);

  model.script = () => "Resumed.";
  const { job } = await caller.control("jobs/resume", { job: jobs[0].job });
  expect((await caller.control("jobs/wait", { job })).changes).toMatchObject([
    { path: "made.txt" },
  ]);
});

test("a purge removes its peer's journals, whatever the state of their jobs", async () => {
  const jobs = [await finished(), await cutOff(), await running()];
  expect(checkpoints().length).toBeGreaterThan(1);
  await owner.succeed(["peers", "remove", "caller", "--purge"]);
  expect(await Promise.all(jobs.map(hasSteps))).toEqual([false, false, false]);
  expect([...jobs.flatMap(({ mark }) => filesWith(mark)), ...checkpoints()]).toEqual([]);
});
