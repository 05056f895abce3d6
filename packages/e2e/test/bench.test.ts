import { expect, test } from "vitest";
import { Net } from "../src/net.ts";

const ms = expect.any(Number);

test("bench measures a real peer, within its default limits", async () => {
  await using net = new Net({ config: { limits: {} } });
  const [owner, caller] = await Promise.all([net.agent("owner"), net.agent("caller")]);
  await owner.serve([
    net.skill("echo", { handler: "export default ({ request }) => ({ result: request });" }),
  ]);
  const { invite } = await owner.control("invites/create", {});

  const reconnects = await caller.cli(["bench", "reconnect", invite, "--json"]);
  expect(reconnects.json).toMatchObject({
    n: 30,
    p50Ms: ms,
    p95Ms: ms,
    firstContactMs: ms,
    afterRestartMs: null,
  });
  const calls = await caller.cli(["bench", "calls", "owner", "--skill", "echo", "-n", "12"]);
  expect(calls.stdout).toMatch(/over 12\n.* ms │█[^]*calls a second/);

  const { entries } = await owner.control("logs", {});
  const count = (event, reason) =>
    entries.filter((entry) => entry.event === event && entry.reason === reason).length;
  expect([count("discover", "unchanged"), count("call", null)]).toEqual([32, 12]);
  expect(entries.filter(({ event }) => event === "limited")).toEqual([]);
});

test("with no peer, bench brings its own and reports the three times apart", async () => {
  await using net = new Net();
  const { json } = await net.home("unused").cli(["bench", "reconnect", "-n", "5", "--json"]);
  expect(json).toMatchObject({ n: 5, p50Ms: ms, firstContactMs: ms, afterRestartMs: ms });
});
