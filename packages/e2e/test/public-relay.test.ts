// What a public relay lets each key do.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { status } from "@grpc/grpc-js";
import { readIdentity } from "@skapi/bridge/identity-file";
import { decodeInvite } from "@skapi/protocol/invite";
import { readLink } from "@skapi/protocol/network";
import { KIB, MIB } from "@skapi/protocol/units";
import { encode } from "@skapi/relay/wire";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { DoorClient, groupMessage, guestOf } from "../src/door-client.ts";
import { FaultProxy } from "../src/fault-proxy.ts";
import { connect, Net } from "../src/net.ts";
import { freePort, PublicRelay } from "../src/public-relay.ts";
import { fuzzRelay } from "../src/relay-fuzz.ts";

const net = new Net();
const ECHO = net.skill("echo", {
  handler: "export default ({ request }) => ({ result: request });",
});
let relay, link, owner, client, keyPackage;

async function pairOn(name, network) {
  const pair = await Promise.all([net.agent(name, { network }), net.agent(`${name}-client`)]);
  await pair[0].serve([ECHO], { unsandboxed: true });
  await connect(pair[1], pair[0]);
  return pair;
}

async function echo(request, from = client, peer = "owner") {
  const call = { peer, skill: "echo", input: { request }, timeoutMs: 120_000 };
  return (await from.control("call", call)).output.result;
}

function rows(file, sql, on = relay) {
  const db = new Sqlite(join(on.dir, file), { readonly: true });
  return [db.prepare(sql).pluck().all(), db.close()][0];
}

const health = async ({ port }) => (await fetch(`http://127.0.0.1:${port}/health`)).status;
const publish = (by, group, bytes) =>
  by.call(
    "SendGroupMessages",
    encode("GroupInputs", { items: [{ v1: { data: groupMessage(Buffer.from(group), bytes) } }] }),
  );
const ended = async ({ passage: { broken } }) => (
  broken.aborted || (await once(broken, "abort")),
  broken.reason
);

beforeAll(async () => {
  relay = await PublicRelay.start(net, {
    flags: ["--guest-storage", "2MiB", "--guest-connections", "4"],
  });
  link = await relay.link("me");
  [owner, client] = await pairOn("owner", link);
  [keyPackage] = rows(
    "relay.db",
    `SELECT data FROM key_packages WHERE installation = x'${readIdentity(owner.home).installation}'`,
  );
});
afterAll(() => net.close());

test("with no key, or a wrong one, nothing is read or stored", async () => {
  const stored = () => [
    rows("door.db", "SELECT id FROM guests"),
    rows("relay.db", "SELECT count(*) FROM entries WHERE log = 'identity'"),
  ];
  const before = stored();
  const { key } = guestOf(link, 1);
  const another = key.replace(".000000000001.", ".000000000002.");
  for (const wrong of [
    "",
    another,
    readLink(link).key.replace(/.{4}$/, "AAAA"),
    key.split(".").toSpliced(1, 1).join("."),
  ]) {
    await expect(DoorClient.open({ network: relay.url, key: wrong })).rejects.toThrow(
      "does not know this key",
    );
  }
  const plain = await fetch(
    `http://127.0.0.1:${relay.port}/xmtp.mls.api.v1.MlsApi/QueryGroupMessages`,
    { method: "POST" },
  );
  expect([plain.status, await health(relay)]).toEqual([426, 200]);
  const keyless = await net.home("keyless").cli(["network", "add", relay.url]);
  expect(keyless.stderr).toContain("admits only keys");
  expect(stored()).toEqual(before);
});

test("another program on an agent's machine cannot use its connection", async () => {
  using guest = await DoorClient.open(guestOf(link, 2));
  guest.passage.pass = "guessed";
  expect((await publish(guest, "unused")).status).toBe(status.PERMISSION_DENIED);
});

test("a guest can spoil nothing of another inbox's", async () => {
  using guest = await DoorClient.open(guestOf(link, 3));
  const victim = readIdentity(owner.home);
  const update = (inbox, action) =>
    encode("Blob", { data: encode("IdentityUpdate", { inbox, actions: [action] }) });
  const upload = (data) => encode("KeyPackageUpload", { keyPackage: { data } });
  const renamed = Buffer.from(
    keyPackage.toString("latin1").replace(victim.id, guest.account.id),
    "latin1",
  );
  expect(renamed).not.toEqual(keyPackage);
  const [topic] = rows("door.db", "SELECT topic FROM seats GROUP BY topic HAVING count(*) = 2");

  const attempts = await Promise.all([
    guest.call("UploadKeyPackage", upload(keyPackage)),
    guest.call("UploadKeyPackage", upload(renamed)),
    guest.call("PublishIdentityUpdate", update(victim.id, { add: { member: {} } })),
    guest.call(
      "PublishIdentityUpdate",
      update(guest.account.id, { create: { address: victim.address } }),
    ),
    guest.call("QueryGroupMessages", encode("Query", { topic })).then(() => publish(guest, topic)),
    guest.call(
      "BatchPublishCommitLog",
      encode("CommitInputs", { items: [{ topic, data: topic }] }),
    ),
  ]);
  expect(attempts.map((one) => one.status)).toEqual(Array(6).fill(status.PERMISSION_DENIED));
  const posing = DoorClient.open(guestOf(link, 3), { ...guest.account, address: victim.address });
  await expect(posing).rejects.toMatchObject({ code: "NETWORK_DOWN" });

  // Anyone may write a welcome, as a new peer must.
  const junk = { topic: Buffer.from(victim.installation, "hex"), data: Buffer.from("junk") };
  const welcomed = await guest.call(
    "SendWelcomeMessages",
    encode("WelcomeInputs", { items: [{ v1: junk }, { pointer: { ...junk, data: topic } }] }),
  );
  expect(welcomed.status).toBe(status.OK);
  const newcomer = await net.agent("newcomer");
  await connect(newcomer, owner);
  expect([await echo("old"), await echo("new", newcomer)]).toEqual(["old", "new"]);
  await newcomer.stop();
});

describe("a key's quota is its own", () => {
  test("of storage", async () => {
    using greedy = await DoorClient.open(guestOf(link, 4));
    const results = [];
    for (let sent = 0; sent < 3; sent++)
      results.push((await publish(greedy, "hoard", 900 * KIB)).status);
    expect(results).toEqual([status.OK, status.OK, status.RESOURCE_EXHAUSTED]);
    using another = await DoorClient.open(guestOf(link, 5), greedy.account);
    expect((await publish(another, "modest", 900 * KIB)).status).toBe(status.OK);
    expect(await echo("unharmed")).toBe("unharmed");
  });

  test("of connections", async () => {
    using open = new DisposableStack();
    for (let made = 0; made < 4; made++) open.use(await DoorClient.open(guestOf(link, 6)));
    await expect(DoorClient.open(guestOf(link, 6))).rejects.toThrow("quota of connections");
    open.use(await DoorClient.open(guestOf(link, 7)));
  });

  test("of requests", async () => {
    const slow = await PublicRelay.start(net, { name: "slow", flags: ["--guest-rate", "5"] });
    const own = await slow.link("me");
    using hasty = await DoorClient.open(guestOf(own, 1));
    const ask = (by) => by.call("QueryWelcomeMessages", encode("Query", {}));
    const refused = (result) =>
      result.status === status.RESOURCE_EXHAUSTED ? result : Promise.reject(result);
    await Promise.any(Array.from({ length: 120 }, () => ask(hasty).then(refused)));
    using calm = await DoorClient.open(guestOf(own, 2));
    expect((await ask(calm)).status).toBe(status.OK);
  });

  test("a client pays for the answers that it asks for, and is told when it can no longer", async () => {
    const heavy = await net.agent("heavy");
    await connect(heavy, owner);
    const stored = async () => (await relay.key("list")).json.keys[0].storedBytes;
    const before = await stored();
    await echo("x".repeat(600 * KIB), heavy);
    expect((await stored()) - before).toBeLessThan(100 * KIB);

    const input = { request: "x".repeat(900 * KIB) };
    void heavy.control("call", { peer: "owner", skill: "echo", input }).catch(() => {});
    await expect
      .poll(async () => (await heavy.control("status", {})).networks[1])
      .toMatchObject({ fault: "quota", problem: expect.stringContaining("quota of storage") });
    expect(await echo("unharmed")).toBe("unharmed");
    expect((await owner.control("status", {})).problem).toBeNull();
    await heavy.stop();
  });
});

describe("no client can fill an owner's storage", () => {
  const stored = async (name) =>
    (await relay.key("list")).json.keys.find((key) => key.name === name).storedBytes;
  const read = (by, group) =>
    by.call("QueryGroupMessages", encode("Query", { topic: Buffer.from(group) }));
  async function answers(by, group) {
    const results = [];
    for (let sent = 0; sent < 3; sent++) results.push((await publish(by, group, 900 * KIB)).status);
    return results;
  }
  const TWO_OF_THREE = [status.OK, status.OK, status.RESOURCE_EXHAUSTED];

  test("not one who came in with another owner's key, and that key still serves it", async () => {
    const long = net.skill("long", {
      handler: `export default () => ({
        result: Array.from({ length: 20_000 }, () => crypto.randomUUID()).join(""),
      });`,
    });
    const network = await relay.link("second");
    const [second, both] = await Promise.all([net.agent("second", { network }), net.agent("both")]);
    await second.serve([long, ECHO], { unsandboxed: true });
    await connect(both, owner);
    await connect(both, second);
    const ask = () =>
      both.control("call", { peer: "second", skill: "long", input: { request: "more" } });
    await ask();
    void (async () => {
      for (let calls = 0; calls < 8; calls++) await ask();
    })().catch(() => {});
    await expect
      .poll(async () => (await both.control("status", {})).networks[1].problem)
      .toContain("quota of storage");

    expect(await stored("second")).toBeLessThan(100 * KIB);
    expect((await second.control("status", {})).problem).toBeNull();
    expect(await echo("first owner", both)).toBe("first owner");
    await both.stop();
    const fresh = await net.agent("fresh");
    await connect(fresh, second);
    expect(await echo("room left", fresh, "second")).toBe("room left");
    await Promise.all([second.stop(), fresh.stop()]);
  });

  test("nor one who has an owner's key", async () => {
    using asker = await DoorClient.open(readLink(await relay.link("asker")));
    using asked = await DoorClient.open(readLink(await relay.link("asked")));
    await publish(asker, "owners");
    await read(asked, "owners");
    expect(await answers(asked, "owners")).toEqual(TWO_OF_THREE);
    expect(await stored("asked")).toBe(0);
    expect(await stored("asker")).toBeGreaterThan(1800 * KIB);
  });

  test("nor one who stays out of the conversation in which it is answered", async () => {
    const own = await relay.link("unheard");
    using writer = await DoorClient.open(readLink(own));
    expect(await answers(writer, "empty")).toEqual(TWO_OF_THREE);
    using guest = await DoorClient.open(guestOf(own, 1));
    await publish(writer, "opened");
    await read(guest, "opened");
    expect(await answers(writer, "opened")).toEqual(TWO_OF_THREE);
  });

  test("nor one whose welcomes make the owner replace its key package", async () => {
    using again = await DoorClient.open(readLink(link), readIdentity(owner.home));
    const forEver = () =>
      rows("door.db", `SELECT total(bytes) FROM charges WHERE until > ${2 ** 52}`);
    const [current] = rows(
      "relay.db",
      `SELECT data FROM key_packages WHERE installation = x'${again.account.installation}'`,
    );
    const before = forEver();
    const upload = encode("KeyPackageUpload", { keyPackage: { data: current } });
    expect((await again.call("UploadKeyPackage", upload)).status).toBe(status.OK);
    expect(forEver()).toEqual(before);
  });
});

describe("revoking a key ends its open connections", () => {
  test("an invite's, by its owner, and no other's", async () => {
    const { id, invite } = await owner.control("invites/create", { name: "gone" });
    using guest = await DoorClient.open(decodeInvite(invite));
    expect((await publish(guest, "brief")).status).toBe(status.OK);
    expect((await owner.control("invites/revoke", { invite: id })).warnings).toEqual([]);
    expect((await ended(guest)).message).toContain("revoked");
    await expect(DoorClient.open(decodeInvite(invite))).rejects.toThrow("revoked");
    expect(await echo("still")).toBe("still");
  });

  test("an owner's, by the operator, with its guests'", async () => {
    const other = await relay.link("other");
    using holder = await DoorClient.open(readLink(other));
    using guest = await DoorClient.open(guestOf(other, 1));
    await Promise.all([publish(holder, "one"), publish(guest, "two")]);
    expect((await relay.key("revoke", "other")).code).toBe(0);
    for (const each of [holder, guest]) expect((await ended(each)).message).toContain("revoked");
  });
});

test("keys are in no log, no process list, no status and no file of the relay's", async () => {
  const keys = [owner, client].flatMap(({ home }) =>
    readFileSync(home.agent, "utf8").match(/(?<=[0-9a-f]{12}\.)[\w-]{32}/g),
  );
  expect(keys).toHaveLength(2);
  await relay.restart();
  expect(await echo("back")).toBe("back");
  const seen = [
    owner.log(),
    client.log(),
    relay.output,
    execFileSync("ps", ["axww", "-o", "args"], { encoding: "utf8", maxBuffer: 64 * MIB }),
    JSON.stringify([await owner.control("status", {}), await client.control("status", {})]),
    ...readdirSync(relay.dir).map((name) => readFileSync(join(relay.dir, name), "latin1")),
  ].join("\n");
  expect(owner.log()).toContain(relay.url);
  expect(keys.filter((key) => seen.includes(key))).toEqual([]);
});

test("retention frees the disk, and the quota", async () => {
  const brief = await PublicRelay.start(net, { name: "brief", flags: ["--retention", "2s"] });
  using guest = await DoorClient.open(guestOf(await brief.link("me"), 1));
  const onDisk = () =>
    readdirSync(brief.dir)
      .filter((name) => name.startsWith("relay.db"))
      .reduce((sum, name) => sum + statSync(join(brief.dir, name)).size, 0);
  await Promise.all(Array.from({ length: 4 }, () => publish(guest, "passing", 900 * KIB)));
  expect(onDisk()).toBeGreaterThan(3 * MIB);
  await expect.poll(onDisk).toBeLessThan(MIB / 2);
  await expect
    .poll(() => rows("door.db", "SELECT total(bytes) FROM charges", brief)[0])
    .toBeLessThan(KIB);
});

test("with --upstream, the door stands before a second node, and its health is that node's", async () => {
  await using node = await FaultProxy.start(await net.relayUrl());
  const door = await PublicRelay.start(net, { name: "door", flags: ["--upstream", node.url] });
  const own = await door.link("me");
  const pair = await pairOn("far", own);
  expect(await echo("through", pair[1], "far")).toBe("through");
  expect(node.calls).toContain("SendGroupMessages");
  expect(readdirSync(door.dir)).not.toContain("relay.db");
  using guest = await DoorClient.open(guestOf(own, 1));
  const taken = await guest.call(
    "UploadKeyPackage",
    encode("KeyPackageUpload", { keyPackage: { data: keyPackage } }),
  );
  expect(taken.status).toBe(status.PERMISSION_DENIED);

  node.refuse();
  await expect.poll(() => health(door)).toBe(503);
  await node.heal();
  await expect.poll(() => health(door)).toBe(200);
  expect(await echo("again", pair[1], "far")).toBe("again");
  await Promise.all(pair.map((agent) => agent.stop()));
});

test("damaged input to each parser, under a memory cap, neither crashes nor hangs the relay", async () => {
  const env = { NODE_OPTIONS: "--max-old-space-size=96" };
  const capped = await PublicRelay.start(net, {
    name: "capped",
    env,
    flags: ["--guest-rate", "100000000"],
  });
  const { pid } = capped;
  // The heap's cap does not count buffers.
  if (process.platform === "linux") {
    const [, mapped] = /VmData:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"));
    execFileSync("prlimit", [`--pid=${pid}`, `--data=${mapped * KIB + 192 * MIB}`]);
  }
  const started = capped.output;
  const [seed, requests] = (process.env.FUZZ ?? "18,1000").split(",").map(Number);
  const answers = await fuzzRelay(capped, { seed, requests, keyPackage });

  const expected = [status.OK, status.INVALID_ARGUMENT, status.PERMISSION_DENIED];
  expect(
    new Set(Object.keys(answers).map((answer) => Number.parseInt(answer))),
    JSON.stringify(answers),
  ).toEqual(new Set(expected));
  expect([capped.pid, await health(capped), capped.output]).toEqual([pid, 200, started]);
});

test("the unit that relay service install writes runs the relay", async () => {
  const port = await freePort();
  const flags = `--url wss://relay.example.com --port ${port} --retention 30d --guest-storage 2GiB`;
  const unitHome = { HOME: join(net.dir, "operator"), XDG_CONFIG_HOME: "" };
  const operator = net.home("service", { env: unitHome });
  const { json } = await operator.cli([
    "relay",
    "service",
    "install",
    ...flags.split(" "),
    "--json",
  ]);
  const unit = readFileSync(json.path, "utf8");
  const words = unit.match(/(?<=ExecStart=.*)[^\s"]+|(?<=<string>)[^<]+/g);
  const args = words.slice(words.indexOf("relay"), words.indexOf("2GiB") + 1);
  expect(args.slice(3).join(" ")).toBe(flags);
  operator.spawn(args);
  await expect.poll(() => health({ port })).toBe(200);
});
