// Questions, declines and cut-offs with release 2 on the other side.

import { afterAll, expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { connect, Net } from "../src/net.ts";
import { write } from "../src/play.ts";
import { release } from "../src/release.ts";
import { ask, decline, never, scriptedJobs } from "../src/scripted-jobs.ts";
import { textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const { model, asked, job } = await scriptedJobs(net);
const [now, old] = await Promise.all([
  net.agent("now", { env: model.env }),
  release(2).then((launcher) => net.agent("old", { env: model.env, launcher })),
]);
const output = { type: "object", properties: { faults: { type: "array" } } };
await now.serve([net.skill("checks", { body: "Check.", skapi: { output } })]);
await old.serve([net.skill("work", { body: "Do it." })]);
await connect(old, now);
await connect(now, old);
afterAll(() => Promise.all([net.close(), model.stop()]));

test("its caller does not get an empty output for a job that was declined", async () => {
  const { input } = job("checks", [decline("cannot")]).call;
  await expect(old.control("call", { peer: "now", skill: "checks", input })).rejects.toMatchObject({
    code: "SKILL_FAILED",
  });
});

test("its owner's question has files, which chat can apply", async () => {
  const { cue, dir } = job("work", [write("a.txt", "A"), ask("Which?")]);
  await now.succeed(["chat", "old", "work", "--dir", dir], { stdin: `${cue}\n/apply\n` });
  expect(textAt(dir, "a.txt")).toBe("A");
});

test.skipIf(await whyNoJail())(
  "its owner is sent no call with commands, which it would pass over",
  async () => {
    const { cue, dir, call } = job("work", []);
    const workspace = { dir, run: { commands: ["true"], env: { PATH: process.env.PATH! } } };
    await expect(now.control("call", { ...call, peer: "old", workspace })).rejects.toThrow(
      "old needs a newer skapi",
    );
    expect(asked(cue)).toEqual([]);
  },
);

test("its owner is not asked to resume a job, which it would take for a new one", async () => {
  const { cue, call } = job("work", [never]);
  const { job: id } = await now.control("jobs/start", { ...call, peer: "old", timeoutMs: 8000 });
  await waitFor(
    async () => asked(cue)[0] && (await now.control("jobs/watch", { job: id })).acceptedAt,
  );
  await old.kill("daemon");
  await expect(now.control("jobs/wait", { job: id })).rejects.toBeDefined();
  await expect(now.control("jobs/resume", { job: id })).rejects.toMatchObject({ code: "CONFLICT" });
});
