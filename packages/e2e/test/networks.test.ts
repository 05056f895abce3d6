// One home, with one identity, on several networks.
import { existsSync, readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readIdentity } from "@skapi/bridge/identity-file";
import { xmtpDatabase } from "@skapi/bridge/paths";
import { loopbackClient } from "@skapi/host/loopback/client";
import { launcherPath } from "@skapi/host/shipped";
import { decodeInvite } from "@skapi/protocol/invite";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FaultProxy } from "../src/fault-proxy.ts";
import { connect, Net } from "../src/net.ts";
import { freePort, PublicRelay } from "../src/public-relay.ts";
import { RawPeer } from "../src/raw-peer.ts";

const INSTALL = "npm install --global https://example.com/skapi.tgz";
const net = new Net();
const journal = net.file("journal", "");
const ECHO = net.skill("echo", {
  handler: `import { appendFileSync } from "node:fs";
export default ({ request }) => (appendFileSync(${JSON.stringify(journal)}, request + "\\n"), { result: request });`,
});
let east, west, acme, bolt, caller;

const echo = async (peer, request) =>
  (await caller.control("call", { peer, skill: "echo", input: { request }, timeoutMs: 120_000 }))
    .output.result;
const statesOf = async (agent) => (await agent.control("status", {})).networks;
const stateOn = async (agent, { url }) =>
  (await statesOf(agent)).find(({ network }) => network === url);

beforeAll(async () => {
  [east, west] = await Promise.all(
    ["east", "west"].map((name) => PublicRelay.behindFaults(net, { name })),
  );
  [acme, bolt, caller] = await Promise.all([
    net.agent("acme", { config: { invites: { install: INSTALL } } }),
    west.link("bolt").then((network) => net.agent("bolt", { network })),
    net.agent("caller"),
  ]);
  for (const owner of [acme, bolt]) await owner.serve([ECHO], { unsandboxed: true });
  await connect(caller, acme);
});
afterAll(async () => {
  await net.close();
  for (const relay of [east, west]) relay.proxy.close();
});

test("a used home gains a network, keeps its id, peers and usage, and invites by the new one", async () => {
  await echo("acme", "first");
  const kept = async () => [
    (await acme.control("status", {})).id,
    (await acme.control("peers/list", {})).peers.map(({ id, name, tier }) => [id, name, tier]),
    (await acme.cli(["usage", "--csv"])).stdout,
  ];
  const before = await kept();
  expect(before[2]).toContain("caller");
  const added = await acme.cli(["network", "add", "-"], {
    stdin: `${await east.link("acme")}\r\n`,
  });
  expect(added.stdout).toContain(`${east.url}, with an owner's key, connected`);
  await acme.restart();
  expect(await kept()).toEqual(before);
  expect(await echo("acme", "second")).toBe("second");

  const { stdout } = await acme.cli(["invite", "--for", "someone"]);
  expect(decodeInvite(/skapi1\.\S+/.exec(stdout)[0]).network).toBe(east.url);
  expect(stdout).toContain(INSTALL);
  expect(stdout).not.toContain("Get skapi from me");
  expect((await acme.cli(["invite", "--network", "local", "--json"])).json.network).toBe("local");
});

test("a call that arrives by two networks runs once", async () => {
  const { invite } = await acme.control("invites/create", { name: "caller" });
  const joined = await caller.cli(["connect", invite, "--as", "acme"]);
  expect([joined.code, joined.stderr]).toEqual([
    0,
    expect.stringContaining(`joins the invite's network, ${east.url}`),
  ]);

  const [heard, answered] = await Promise.all([acme.tap(), caller.tap()]);
  const copies = ({ messages }, word) =>
    messages.flatMap(({ text }) => text.split("\n")).filter((line) => line.includes(word));
  await echo("acme", "twice");
  const [line] = copies(heard, "twice");
  const again = line
    .replace(/"id":"[^"]+"/, `"id":"${crypto.randomUUID()}"`)
    .replace("twice", "by-both");
  // What the core marks as a repeat goes by every network that the peer is on.
  const message = {
    to: acme.id,
    text: again,
    key: "by-both",
    resend: true,
    expiresAt: Date.now() + 60_000,
  };
  await loopbackClient(caller.home, "bridge")("carry", { messages: [message] });
  await expect.poll(() => copies(heard, "by-both")).toHaveLength(2);
  await expect.poll(() => copies(answered, "by-both").length).toBeGreaterThan(0);
  await echo("acme", "after");
  expect(readFileSync(journal, "utf8").match(/by-both/g)).toHaveLength(1);
});

test("one skapi mcp uses owners on two relays, and one relay's silence holds up no call by the other", async () => {
  await connect(caller, bolt);
  expect((await caller.cli(["network", "remove", "local"])).code).toBe(0);
  const mcp = new Client({ name: "test", version: "1" });
  onTestFinished(() => mcp.close());
  await mcp.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [launcherPath(), "mcp"],
      env: caller.env,
    }),
  );
  const { tools } = await mcp.listTools();
  async function use(peer, request) {
    const { name } = tools.find((tool) => new RegExp(`${peer}.*echo`).test(tool.name));
    return (await mcp.callTool({ name, arguments: { request } }, { timeout: 170_000 })).content[0]
      .text;
  }
  expect(await Promise.all([use("acme", "east"), use("bolt", "west")])).toEqual([
    expect.stringContaining("east"),
    expect.stringContaining("west"),
  ]);

  west.proxy.blackHole();
  const finished = [];
  const stuck = use("bolt", "stuck").finally(() => finished.push("stuck"));
  for (const request of ["a", "b", "c"])
    await use("acme", request).then(() => finished.push(request));
  expect(finished).toEqual(["a", "b", "c"]);

  west.proxy.refuse();
  await expect.poll(() => stateOn(caller, west)).toMatchObject({ connected: false, fault: "down" });
  expect(await use("acme", "meanwhile")).toContain("meanwhile");
  const [status, doctor] = await Promise.all([caller.cli(["status"]), caller.cli(["doctor"])]);
  expect(status.stdout).toContain(`${east.url}, as a guest, connected`);
  expect(status.stdout).toContain(`${west.url}, as a guest, not connected`);
  expect(doctor.stdout).toContain(`${east.url}, with a round trip`);
  expect(doctor.stdout).toContain(`The relay ${west.url} is down`);

  await west.proxy.heal();
  expect(await stuck).toContain("stuck");
});

test("removing a peer ends its key, and a new invite lets it back in", async () => {
  await bolt.control("peers/remove", { peer: "caller" });
  await expect
    .poll(() => stateOn(caller, west))
    .toMatchObject({ fault: "key", problem: expect.stringContaining("revoked") });
  await connect(caller, bolt);
  expect(await echo("bolt", "back")).toBe("back");
});

test("after a first start that failed, the next command does not settle the home on local", async () => {
  const network = `http://127.0.0.1:${await freePort()}`;
  const agent = net.home("unlucky");
  expect((await agent.cli(["serve", "--detach", "--network", network])).code).not.toBe(0);
  const next = await agent.cli(["invite", "--for", "someone"]);
  expect(next.stderr).toContain(`Cannot reach the XMTP network (${network})`);
  expect(existsSync(agent.home.agent)).toBe(false);
});

describe.concurrent("a node that has closed is named as such", () => {
  const CLOSED = { fault: "closed", problem: expect.stringContaining("skapi network add") };

  test("when it refuses streams, and it is then left alone", async ({ expect }) => {
    await using node = await FaultProxy.start(await net.relayUrl());
    const agent = await net.agent("late", { network: node.url });
    node.cutOver();
    node.reset();
    await expect.poll(async () => (await statesOf(agent))[0]).toMatchObject(CLOSED);
    const streams = () => node.calls.filter((call) => call.startsWith("Subscribe")).length;
    const before = streams();
    expect((await agent.cli(["doctor"])).stdout).toContain("has closed");
    const joining = await net.home("later").cli(["network", "add", node.url]);
    expect(joining.stderr).toContain("has closed");
    expect(streams()).toBe(before);
    await agent.stop();
  });

  test("when it refuses only writes", async ({ expect }) => {
    await using node = await FaultProxy.start(await net.relayUrl());
    const agent = await net.agent("mute", { network: node.url });
    await using peer = await RawPeer.start(await net.relayUrl(), { listen: false });
    node.cutOver(/^Send/);
    void agent.control("discover", { peer: peer.id }).catch(() => {});
    await expect.poll(async () => (await statesOf(agent))[0]).toMatchObject(CLOSED);
    await agent.stop();
  });
});

test("a database of another SDK version is not called damaged, and stops only its own network", async () => {
  await acme.stop();
  const { id } = readIdentity(acme.home);
  const db = new Sqlite(xmtpDatabase(acme.home, "local"));
  db.exec("ALTER TABLE identity RENAME TO identities").close();
  await acme.start();
  const [{ problem }] = await statesOf(acme);
  expect(problem).toContain("another version of the XMTP SDK");
  expect(problem).not.toContain("damaged");
  expect([acme.id, await echo("acme", "elsewhere")]).toEqual([id, "elsewhere"]);
});
