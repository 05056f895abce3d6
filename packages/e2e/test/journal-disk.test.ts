// P6: a job whose owner's disk fills goes on by itself, or fails clearly and can be resumed.

import { execFileSync, spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, rmSync, statfsSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { MIB } from "@skapi/protocol/units";
import { startStubModel } from "@skapi/testkit/stub-model";
import { mapValues } from "es-toolkit";
import { afterAll, beforeAll, expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { connect, Net } from "../src/net.ts";
import { bash, edit, read, write } from "../src/play.ts";
import { isAlive } from "../src/processes.ts";
import { folderOf, textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const ROOMY = "size=1g";
const LARGE = `Top.\n${"A line of the large file, which is 8 MiB or so.\n".repeat(180_000)}`;
const hasJail = (await whyNoJail()) === undefined;
const net = new Net();
const disk = join(net.dir, "homes/owner");
let isMounted, model, owner, caller, dir;

function fillDisk(room) {
  const { blocks, bfree, bsize } = statfsSync(disk);
  execFileSync("mount", ["-o", `remount,size=${(blocks - bfree) * bsize + 4 * MIB}`, disk]);
  spawnSync("sh", ["-c", 'cat /dev/zero >> "$0"', join(disk, "other")]);
  truncateSync(join(disk, "other"), statSync(join(disk, "other")).size - room);
}

function freeDisk() {
  execFileSync("mount", ["-o", `remount,${ROOMY}`, disk]);
  rmSync(join(disk, "other"));
}

beforeAll(async () => {
  mkdirSync(disk, { recursive: true });
  const mount = ["-t", "tmpfs", "-o", `${ROOMY},mode=700`, "small", disk];
  isMounted = spawnSync("mount", mount).status === 0;
  if (!isMounted) return;
  model = await startStubModel();
  const network = await net.relayUrl();
  [owner, caller] = await Promise.all([
    net.agent("owner", { network, env: model.env }),
    net.agent("caller", { network }),
  ]);
  await owner.serve([net.skill("work", { body: "Work." })]);
  if (hasJail) await owner.succeed(["skill", "allow", "work", "shell", "--yes"]);
  await connect(caller, owner);
  dir = folderOf(net, "project", { "large.txt": LARGE });
});
afterAll(async () => {
  await owner?.stop();
  if (isMounted) execFileSync("umount", ["--lazy", disk]);
  await Promise.all([net.close(), model?.stop()]);
});

const CASES = [
  { what: "its journal", step: read("first.txt"), room: 0 },
  {
    what: "an edit",
    step: edit("large.txt", "Top.", "New."),
    changed: { "large.txt": LARGE.replace("Top.", "New.") },
  },
  {
    what: "a command",
    step: bash("cat large.txt >> first.txt"),
    changed: { "first.txt": `First.\n${LARGE}` },
  },
  {
    what: "a command that is over at once",
    step: bash("printf %2000000s > a && echo Written. > b; : > a"),
    changed: { a: "", b: "Written.\n" },
  },
  { what: "its files after a restart", step: read("first.txt"), isStopped: true },
];

test.for(CASES)("a job has no room for $what", async (given, { skip }) => {
  const { step, changed, room = MIB, isStopped } = given;
  skip(!isMounted, "Only root on Linux can make a small disk.");
  skip(step.name === "Bash" && !hasJail, "There is no jail.");
  const steps = [write("first.txt", "First.\n"), step, write("last.txt", "Last.\n")];
  const [reached, filled] = [Promise.withResolvers(), Promise.withResolvers()];
  model.requests.length = 0;
  model.script = async ({ toolResults: { length } }) => {
    if (length === 1) await (reached.resolve(), filled.promise);
    return steps[length] ? { calls: [steps[length]] } : "Done.";
  };
  const call = { peer: "owner", skill: "work", input: { request: "Go." }, workspace: { dir } };
  let { job } = await caller.control("jobs/start", call);
  await reached.promise;
  if (isStopped) await owner.stop();
  fillDisk(room);
  // The core may die of it so soon that it answers nobody.
  if (isStopped) await owner.start().catch(() => {});
  const core = readEndpoint(owner.home, "core")?.pid;
  filled.resolve();
  const hasEnded = async () => (await caller.control("jobs/watch", { job })).finishedAt !== null;
  await waitFor(async () => core === undefined || !isAlive(core) || (await hasEnded()));
  freeDisk();
  if (isStopped) await owner.restart();

  const first = await caller.control("jobs/wait", { job }).catch((error) => error);
  if (first instanceof Error) {
    expect(first.code).toBe("NO_ROOM");
    ({ job } = await caller.control("jobs/resume", { job }));
  }
  expect((await caller.control("jobs/wait", { job })).output).toEqual({ result: "Done." });
  const out = join(net.dir, "out", job);
  const { changes } = await caller.control("jobs/apply", { job, out, yes: true });
  const files = Object.fromEntries(changes.map(({ path }) => [path, textAt(out, path)]));
  const digests = (some) => mapValues(some, (text) => hash("sha256", text));
  expect(digests(files)).toEqual(
    digests({ "first.txt": "First.\n", "last.txt": "Last.\n", ...changed }),
  );
  expect(model.requests.filter(({ toolResults }) => toolResults.length === 0)).toHaveLength(1);
});
