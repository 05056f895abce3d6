// A public relay whose folder is restored from a backup. Nobody does anything afterwards.
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIdentity } from "@skapi/bridge/identity-file";
import { sealedKeysPath } from "@skapi/bridge/paths";
import { listInstallations } from "@skapi/bridge/xmtp/installations";
import { loopbackClient } from "@skapi/host/loopback/client";
import { spawnChild } from "@skapi/host/processes/child";
import { decodeInvite } from "@skapi/protocol/invite";
import { joinedBy, readLink } from "@skapi/protocol/network";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DoorClient, guestOf } from "../src/door-client.ts";
import { connect, Net } from "../src/net.ts";
import { PublicRelay } from "../src/public-relay.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const ECHO = net.skill("echo", {
  handler: "export default ({ request }) => ({ result: request });",
});
const BACKUP = join(net.dir, "backup");
let relay, link, owner, early, firstKeyPackage;

async function echo(from, request) {
  const call = { peer: "owner", skill: "echo", input: { request }, timeoutMs: 120_000 };
  expect((await from.control("call", call)).output.result).toBe(request);
}

async function newClientCalls(name) {
  const client = await net.agent(name);
  await connect(client, owner);
  await echo(client, name);
  return client;
}

async function whileDown(work) {
  await relay.kill();
  work();
  await relay.start();
}

const backUp = () =>
  whileDown(() => {
    rmSync(BACKUP, { recursive: true, force: true });
    cpSync(relay.dir, BACKUP, { recursive: true });
  });
const restore = () =>
  whileDown(() => {
    rmSync(relay.dir, { recursive: true });
    cpSync(BACKUP, relay.dir, { recursive: true });
  });

function installation({ home }) {
  const identity = readIdentity(home);
  return identity.installations?.[relay.url] ?? identity.installation;
}

function inRelayDb(dir, work) {
  const db = new Sqlite(join(dir, "relay.db"));
  return [work(db, Buffer.from(installation(owner), "hex")), db.close()][0];
}

const keyPackage = () =>
  inRelayDb(relay.dir, (db, id) =>
    db.prepare("SELECT data FROM key_packages WHERE installation = ?").pluck().get(id),
  );

const knock = (key) =>
  DoorClient.open(key).then(
    (client) => (client[Symbol.dispose](), "admitted"),
    ({ message }) => /revoked(?=\.)|does not know/.exec(message)?.[0] ?? message,
  );

beforeAll(async () => {
  relay = await PublicRelay.start(net);
  link = await relay.link("me");
  owner = await net.agent("owner", { network: link });
  await owner.serve([ECHO], { unsandboxed: true });
  firstKeyPackage = keyPackage();
  early = await newClientCalls("early");
});
afterAll(() => net.close());

test("a pair goes on as it was, and the owner replaces the key package that came back", async () => {
  // The SDK replaces it soon after a first contact, and deletes its private key a day later.
  await waitFor(() => !keyPackage().equals(firstKeyPackage));
  await echo(early, "kept");
  const current = keyPackage();
  await backUp();
  inRelayDb(BACKUP, (db, id) =>
    db.prepare("UPDATE key_packages SET data = ? WHERE installation = ?").run(firstKeyPackage, id),
  );
  for (let call = 0; call < 10; call++) await echo(early, `lost ${call}`);
  expect(keyPackage()).toEqual(current);
  const before = [owner, early].map(installation);

  await restore();
  await echo(early, "after");
  expect([owner, early].map(installation)).toEqual(before);
  await waitFor(() => !keyPackage().equals(firstKeyPackage));
  await (await newClientCalls("second")).stop();
});

test("a client who joined since comes back, and an older copy of it cuts nobody off", async () => {
  await backUp();
  const late = await newClientCalls("late");
  await late.stop();
  const copy = net.home("copy");
  cpSync(late.home.dir, copy.home.dir, { recursive: true });

  await restore();
  await late.start();
  await Promise.all([echo(late, "back"), echo(early, "still")]);
  expect((await owner.control("status", {})).faults).toEqual([]);

  const current = installation(late);
  // With no core, which would halt it first.
  const bridge = spawnChild("bridge", { cwd: net.dir, env: net.env, log: () => {} });
  await bridge.start({ home: copy.home.dir });
  const ask = loopbackClient(copy.home, "bridge");
  try {
    await expect
      .poll(async () => (await ask("identity", {})).networks[1].problem)
      .toMatch("no longer knows this installation");
  } finally {
    await bridge.stop();
  }
  const listed = await listInstallations(joinedBy(readLink(link)), readIdentity(late.home));
  expect(listed).toMatchObject([{ id: current }]);
  await late.stop();
  await (await newClientCalls("third")).stop();
});

test("keys that were revoked since end again, and those that were added since work", async () => {
  const [other, third] = [await relay.link("other"), await relay.link("third")];
  const { id, invite } = await owner.control("invites/create", { name: "unused" });
  const [earlyKey] = /[0-9a-f]{12}\.[0-9a-f]{12}\.[\w-]{32}/.exec(readFileSync(early.home.agent));
  const ended = [
    decodeInvite(invite),
    { network: relay.url, key: earlyKey },
    readLink(other),
    guestOf(third, 1),
    readLink(link),
  ];
  expect(await Promise.all(ended.map(knock))).toEqual(ended.map(() => "admitted"));
  await backUp();

  await owner.control("invites/revoke", { invite: id });
  await owner.control("peers/remove", { peer: "early" });
  await waitFor(async () => (await knock(ended[1])) === "revoked");
  await relay.key("revoke", "other");
  await relay.key("revoke", "third/000000000001");
  const added = await relay.link("added");
  // Until the owner's agent has the copy with that last change.
  const sealed = sealedKeysPath(owner.home, relay.url);
  rmSync(sealed);
  await relay.restart();
  await waitFor(() => existsSync(sealed));

  await restore();
  const states = () => Promise.all([...ended, readLink(added), guestOf(third, 2)].map(knock));
  const revoked = Array(4).fill("revoked");
  await expect.poll(states).toEqual([...revoked, "admitted", "admitted", "admitted"]);

  // The owner's own key is replaced, as after a leak, and only its agent can say so.
  const withOne = readFileSync(sealed, "utf8");
  const next = await relay.link("next");
  await owner.succeed(["network", "add", next]);
  const withBoth = await waitFor(() => {
    const copy = readFileSync(sealed, "utf8");
    return copy.length > withOne.length && copy;
  });
  await relay.key("revoke", "me");
  await waitFor(() => readFileSync(sealed, "utf8") !== withBoth);
  await restore();
  await expect.poll(() => knock(readLink(link))).toBe("revoked");
  await newClientCalls("fourth");
});
