// What must wait for what. These compare the order of events, and time nothing.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const net = new Net();
const peers = new WirePeers(net);
const model = await startStubModel();
const [stall, stalled] = [join(net.dir, "stall"), join(net.dir, "stalled")];
/** A disk that confirms no write for as long as the file `stall` exists. */
const slowDisk = net.file(
  "slow-disk.cjs",
  `const fs = require("node:fs");
  const { fdatasync } = fs;
  fs.fdatasync = function wait(fd, done) {
    if (!fs.existsSync(${JSON.stringify(stall)})) return fdatasync(fd, done);
    fs.writeFileSync(${JSON.stringify(stalled)}, "");
    setTimeout(wait, 10, fd, done);
  };`,
);
let owner;

beforeAll(async () => {
  const env = { ...model.env, NODE_OPTIONS: `--require ${JSON.stringify(slowDisk)}` };
  owner = await net.agent("owner", { env });
  await owner.serve([
    net.skill("advice", { body: "Advise." }),
    net.skill("concealed", { body: "Hide.", skapi: { hidden: true } }),
  ]);
});

afterAll(async () => {
  rmSync(stall, { force: true });
  await peers.close();
  await Promise.all([net.close(), model.stop()]);
});

test("refusals, and their repeats, leave after a random delay that hides the work behind them", async () => {
  const peer = await peers.add(owner, "KNOWN");
  const refused = Array.from({ length: 16 }, (_, index) =>
    requestHeader("call", { skill: index % 2 === 0 ? "concealed" : "absent" }),
  );
  const asked = refused.map(({ id }) => id);

  for (const round of ["first", "repeat"]) {
    // Its answer leaves after all earlier ones, and a lane drops the twin of one that it is still sending.
    await peer.ask(owner, "ping");
    const ping = requestHeader("ping");
    peer.received.length = 0;
    await peer.send(owner.id, ...refused.map((header) => wireLine(header, {})), wireLine(ping));
    await waitFor(() => peer.received.length === asked.length + 1);

    const [first, ...rest] = peer.received.map(({ header }) => header.id);
    expect(first, round).toBe(ping.id);
    expect(rest.toSorted(), round).toEqual(asked.toSorted());
    expect(rest, round).not.toEqual(asked);
  }
});

test("a call starts only once the disk holds the mark that it has, and others are served meanwhile", async () => {
  const peer = await peers.add(owner, "KNOWN");
  const call = requestHeader("call", { skill: "advice" });
  net.file("stall", "");
  await peer.send(owner.id, wireLine(call, { request: "Well?" }));

  await waitFor(() => existsSync(stalled));
  await waitFor(() => peer.received.length > 0);
  expect(peer.received[0].header).toMatchObject({ id: call.id, type: "accepted" });
  expect(await peer.code(owner, "ping")).toBe("OK");
  expect(model.requests).toEqual([]);

  rmSync(stall);
  expect((await peer.outcomeOf(call.id)).body).toEqual({ result: "OK" });
});
