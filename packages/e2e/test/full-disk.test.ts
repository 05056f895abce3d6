// A home on a small disk of its own, which the agent's traffic fills.
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "@skapi/protocol/units";
import { expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

test("status names a full disk, and a restart reclaims the space", async ({ skip }) => {
  await using net = new Net();
  const disk = join(net.dir, "homes/owner");
  mkdirSync(disk, { recursive: true });
  const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=24m,mode=700", "small", disk]);
  skip(mounted.status !== 0, "Only root on Linux can make a small disk.");
  const network = await net.relayUrl();
  const owner = net.home("owner", { network });
  await using cleanUp = new AsyncDisposableStack();
  cleanUp.defer(() => void execFileSync("umount", ["--lazy", disk]));
  cleanUp.defer(() => owner.stop());

  const [caller] = await Promise.all([net.agent("caller", { network }), owner.start()]);
  const handler = "export default async ({ request }) => ({ result: `${request.length}` });";
  await owner.serve([net.skill("size", { handler })]);
  await connect(caller, owner);
  const call = (request) =>
    caller.control("call", { peer: "owner", skill: "size", input: { request } });
  const freeBytes = () => statfsSync(disk).bavail * statfsSync(disk).bsize;
  while (freeBytes() > MIB / 4) {
    let isOver = false;
    void call(randomBytes(MIB / 4).toString("hex"))
      .catch(() => {})
      .finally(() => (isOver = true));
    await waitFor(() => isOver || freeBytes() <= MIB / 4);
  }
  const fillUp = () => spawnSync("sh", ["-c", 'cat /dev/zero >> "$0"', join(disk, "other")]);
  fillUp();
  await waitFor(async () => {
    // Some still fit into pages that the databases hold already.
    void call(randomBytes(MIB / 4).toString("hex")).catch(() => {});
    const { stdout, stderr } = await owner.cli(["status"]);
    expect(stdout + stderr).toMatch(/full disk|is full/);
    return true;
  });

  await owner.stop();
  fillUp();
  await owner.start();
  expect(freeBytes()).toBeGreaterThan(4 * MIB);
  expect((await call("abc")).output).toEqual({ result: "3" });
});
