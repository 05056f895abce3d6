import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { compactDatabase, pruneDatabase } from "@skapi/bridge/xmtp/prune";
import { writeAgent } from "@skapi/host/home/agent-file";
import { spawnChild } from "@skapi/host/processes/child";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { createHome, homeAt } from "@skapi/host/home/home";
import { loopbackClient } from "@skapi/host/loopback/client";
import {
  EVENTS_PATH,
  MAX_MESSAGE_BYTES,
  OUTBOX_PATH,
  OUTBOX_TYPE,
} from "@skapi/protocol/bridge-api";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FaultProxy } from "../src/fault-proxy.ts";
import { Net } from "../src/net.ts";
import { RawPeer } from "../src/raw-peer.ts";
import { waitFor } from "../src/wait.ts";

/** How many peers the idle bridge has. */
const PEERS = Number(process.env.IDLE_PEERS ?? 12);

const net = new Net();
let relayUrl;
beforeAll(async () => (relayUrl = await net.relayUrl()));
afterAll(() => net.close());

/** A bridge process with no core, behind a proxy of its own. */
async function loneBridge(name) {
  const proxy = await FaultProxy.start(relayUrl);
  const home = homeAt(join(net.dir, name));
  createHome(home);
  writeAgent(home, { name, network: proxy.url });
  const api = loopbackClient(home, "bridge");
  let child;
  let keys = 0;
  const bridge = {
    home,
    proxy,
    api,
    async start() {
      child = spawnChild("bridge", { cwd: net.dir, env: net.env, log: () => {} });
      await child.start({ home: home.dir });
      Object.assign(bridge, await waitFor(() => api("identity", {})));
    },
    async kill() {
      process.kill(bridge.pid, "SIGKILL");
      await child.ended;
    },
    async send(to, texts, rest = {}) {
      const expiresAt = Date.now() + 170_000;
      const messages = texts.map((text) => ({ to, text, key: `${keys++}`, expiresAt, ...rest }));
      const { url, token } = readEndpoint(home, "bridge");
      const headers = { authorization: `Bearer ${token}`, "content-type": OUTBOX_TYPE };
      const body = `${JSON.stringify(messages)}\n`;
      const answer = await fetch(url + OUTBOX_PATH, { method: "POST", headers, body });
      expect(await answer.json()).toEqual({});
    },
    async subscribe(after = "") {
      const { url, token } = readEndpoint(home, "bridge");
      const headers = { authorization: `Bearer ${token}` };
      const request = get(`${url}${EVENTS_PATH}?after=${after}`, { headers });
      const [response] = await once(
        request.on("error", () => {}),
        "response",
      );
      const events = { response, cursors: [], texts: [] };
      createInterface({ input: response })
        .on("error", () => {})
        .on("line", (line) => {
          if (line.startsWith("id: ")) events.cursors.push(line.slice(4));
          if (line.startsWith("data: {")) events.texts.push(JSON.parse(line.slice(6)).text);
        });
      return events;
    },
    async [Symbol.asyncDispose]() {
      await child.stop();
      proxy.close();
    },
  };
  await bridge.start();
  return bridge;
}

describe.concurrent("a bridge alone", () => {
  test("its inbox survives SIGKILL, and takes in what came while it was dead", async () => {
    await using bridge = await loneBridge("durable");
    await using peer = await RawPeer.start(relayUrl);
    const [live, tap] = [await bridge.subscribe(), await bridge.subscribe()];
    for (const text of ["1", "2\nlines", "3"]) await peer.send(bridge.id, text);
    await waitFor(() => live.texts.length === 3 && tap.texts.length === 3);
    await bridge.api("ack", { through: live.cursors[0] });

    await bridge.kill();
    const backlog = Array.from({ length: 40 }, (_, n) => `offline ${n}`);
    for (const text of backlog) await peer.send(bridge.id, text);
    await bridge.start();
    await peer.send(bridge.id, "last");

    const [all, resumed] = [await bridge.subscribe(), await bridge.subscribe(live.cursors[1])];
    await waitFor(() => all.texts.length >= 43 && resumed.texts.length >= 42);
    expect(all.texts).toHaveLength(43);
    expect(new Set(all.texts)).toEqual(new Set(["2\nlines", "3", ...backlog, "last"]));
    expect(resumed.texts).toEqual(all.texts.slice(1));

    const modes = readdirSync(bridge.home.bridge).map(
      (file) => statSync(join(bridge.home.bridge, file)).mode & 0o777,
    );
    expect(new Set(modes)).toEqual(new Set([0o600]));
  });

  test("attached bytes come out as the line that went in, also after an absence", async () => {
    await using sender = await loneBridge("attaching");
    await using bridge = await loneBridge("attached");
    await using peer = await RawPeer.start(relayUrl);
    const bytes = Buffer.from("\n\t\0\xff\xfe", "latin1");
    const [first, second] = ["é", "away"].map((head) => `${head}\t{}\t${bytes.toString("base64")}`);
    const carry = (text) =>
      sender.api("carry", {
        messages: [{ to: bridge.id, text, key: text, expiresAt: 9e15, attaches: true }],
      });
    const live = await bridge.subscribe();
    const dm = await peer.client.conversations.createDm(bridge.id);
    await dm.sendAttachment({ mimeType: "image/png", content: bytes });
    await dm.sendAttachment({ mimeType: "application/vnd.skapi.line", content: bytes.subarray(1) });
    await dm.sendText("after");
    await carry(first);
    await waitFor(() => live.texts.length === 2);

    await bridge.kill();
    await carry(second);
    await bridge.start();
    const all = await bridge.subscribe();
    await waitFor(() => all.texts.includes(second));
    expect(all.texts).toEqual([...live.texts, second]);
    expect(new Set(live.texts)).toEqual(new Set(["after", first]));
  });

  test("the largest messages pass, a stalled reader holds up no other, and pruning frees the disk", async () => {
    await using bridge = await loneBridge("large");
    await using peer = await RawPeer.start(relayUrl);
    const large = Array.from({ length: 10 }, (_, n) => `${n}`.repeat(MAX_MESSAGE_BYTES));
    await bridge.send(peer.id, large.slice(0, 4));
    await waitFor(() => peer.messages.length === 4);
    const over = { to: peer.id, text: `${large[0]}!`, key: "over", expiresAt: Date.now() + 60_000 };
    await expect(bridge.api("carry", { messages: [over] })).rejects.toMatchObject({
      code: "TOO_LARGE",
    });

    const [stalled, quick] = [await bridge.subscribe(), await bridge.subscribe()];
    stalled.response.pause();
    for (const text of large) await peer.send(bridge.id, text);
    await waitFor(() => quick.texts.length === 10);
    stalled.response.resume();
    await waitFor(() => stalled.texts.length === 10);
    expect(stalled.texts.every((text, n) => text === large[n])).toBe(true);

    const size = () => statSync(join(bridge.home.bridge, "xmtp.db")).size;
    await bridge.kill();
    const before = size();
    pruneDatabase(
      join(bridge.home.bridge, "xmtp.db"),
      join(bridge.home.bridge, "inbox.db"),
      Date.now() + 120_000,
      Date.now(),
    );
    compactDatabase(join(bridge.home.bridge, "xmtp.db"));
    expect([before > 14_000_000, size() < 2_000_000]).toEqual([true, true]);
    await bridge.start();
    const after = await bridge.subscribe(quick.cursors.at(-1));
    await bridge.send(peer.id, ["still here"]);
    await peer.send(bridge.id, "so am I");
    await waitFor(() => peer.lines.at(-1) === "still here" && after.texts.length > 0);
    expect(after.texts).toEqual(["so am I"]);
  });

  test("its database is pruned while it runs, and no message is lost to that", async () => {
    await using one = await loneBridge("pruned-one");
    await using other = await loneBridge("pruned-other");
    const events = await other.subscribe();
    const sent = Array.from({ length: 30 }, (_, n) => `${n} `.padEnd(MAX_MESSAGE_BYTES));
    await one.send(other.id, sent);
    await waitFor(() => events.texts.length >= sent.length);

    function bytesInUse({ home }) {
      const db = new Sqlite(join(home.bridge, "xmtp.db"), { readonly: true });
      const [pages, free, size] = ["page_count", "freelist_count", "page_size"].map((name) =>
        db.pragma(name, { simple: true }),
      );
      db.close();
      return (pages - free) * size;
    }
    // Unpruned, the sender would hold 60 MB and the recipient 30.
    await waitFor(() => [one, other].every((bridge) => bytesInUse(bridge) < 27_000_000));
    await one.send(other.id, ["last"]);
    await waitFor(() => events.texts.at(-1) === "last");
    expect(events.texts.map((text) => text.trim())).toEqual([...sent.keys(), "last"].map(String));
  });

  test("the SDK is left no last message to look for when it lists conversations", async () => {
    await using bridge = await loneBridge("listing");
    await using peer = await RawPeer.start(relayUrl);
    await bridge.send(peer.id, ["the last one"]);
    await waitFor(() => peer.messages.length > 0);
    await bridge.kill();

    const db = new Sqlite(join(bridge.home.bridge, "xmtp.db"));
    const count = (rows) => db.prepare(`SELECT count(*) FROM ${rows}`).pluck().get();
    const found = {
      texts: count("group_messages WHERE kind = 1"),
      listed: count("conversation_list WHERE dm_id IS NOT NULL"),
      withLast: count("conversation_list WHERE message_id IS NOT NULL"),
    };
    db.close();
    expect(found).toEqual({ texts: 1, listed: 1, withLast: 0 });
  });

  test("it neither listens nor speaks where a third member could, and answers look-ups", async () => {
    await using bridge = await loneBridge("groups");
    await using peer = await RawPeer.start(relayUrl);
    await using third = await RawPeer.start(relayUrl);
    const events = await bridge.subscribe();
    const crowd = await peer.client.conversations.createGroup([bridge.id, third.id]);
    await crowd.sendText("to everyone");
    const pair = await peer.client.conversations.createGroup([bridge.id], { groupName: peer.id });
    await pair.sendMarkdown("*not text*");
    await pair.sendText("to you");
    await waitFor(() => events.texts.length > 0);

    await pair.addMembers([third.id]);
    await bridge.send(peer.id, ["private", "reply"]);
    await waitFor(() => peer.messages.length > 0);
    await third.client.conversations.syncAll();
    const groups = await third.client.conversations.list();
    const overheard = await Promise.all(groups.map((group) => group.messages()));
    expect(overheard.flat().filter(({ senderInboxId }) => senderInboxId === bridge.id)).toEqual([]);
    expect(peer.messages).toEqual([{ from: bridge.id, text: "private\nreply" }]);
    expect(events.texts).toEqual(["to you"]);

    const asked = [peer.id, peer.address, "0".repeat(64), `0x${"0".repeat(40)}`, "bob"];
    const found = await Promise.all(asked.map((one) => bridge.api("lookup", { peer: one })));
    expect(found.map(({ id }) => id)).toEqual([peer.id, peer.id, null, null, null]);
    const check = await bridge.api("check", {});
    expect(check).toMatchObject({ registered: true, installations: 1 });
    expect(Math.abs(check.clockOffsetMs)).toBeLessThanOrEqual(check.roundTripMs);
  });

  test("it starts with the network down, says so, and sends what was queued once it is back", async () => {
    await using bridge = await loneBridge("offline");
    await using peer = await RawPeer.start(relayUrl);
    await bridge.kill();
    bridge.proxy.refuse();
    await bridge.start();
    expect(bridge).toMatchObject({
      connected: false,
      problem: expect.stringMatching(/Cannot reach/),
    });
    await bridge.send(peer.id, ["stale"], { expiresAt: Date.now() + 100 });
    await bridge.send(peer.id, ["fresh"]);
    await expect(bridge.api("check", {})).rejects.toMatchObject({ code: "NETWORK_DOWN" });

    await bridge.proxy.heal();
    await waitFor(() => peer.messages.length > 0);
    expect(peer.lines).toEqual(["fresh"]);
    expect(await bridge.api("identity", {})).toMatchObject({ connected: true, problem: null });
  });

  test("a DM that was left without its peer does not swallow later messages", async () => {
    await using bridge = await loneBridge("peerless");
    await using peer = await RawPeer.start(relayUrl);
    bridge.proxy.failWrites();
    await bridge.send(peer.id, ["lost with the lane"]);
    await waitFor(() => bridge.proxy.dropped.writes > 0);
    await bridge.kill();
    await bridge.proxy.heal();
    await bridge.start();

    const events = await bridge.subscribe();
    await bridge.send(peer.id, ["hello"]);
    await waitFor(() => peer.messages.length > 0);
    await peer.send(bridge.id, "hello back");
    await waitFor(() => events.texts.length > 0);
    await bridge.send(peer.id, ["again"]);
    await waitFor(() => peer.messages.length > 1);
    expect([peer.lines, events.texts]).toEqual([["hello", "again"], ["hello back"]]);
  });

  test("a send into a black hole times out, and goes out on a new connection", async () => {
    await using bridge = await loneBridge("hole");
    await using peer = await RawPeer.start(relayUrl);
    await bridge.send(peer.id, ["before"]);
    await waitFor(() => peer.messages.length > 0);
    bridge.proxy.blackHole();
    await bridge.proxy.heal();
    await bridge.send(peer.id, ["after"]);
    await waitFor(() => peer.lines.includes("after"));
    expect(new Set(peer.lines)).toEqual(new Set(["before", "after"]));
  });

  test("carry answers only once the node has the lines", async () => {
    await using bridge = await loneBridge("carry");
    await using peer = await RawPeer.start(relayUrl);
    await bridge.send(peer.id, ["before"]);
    await waitFor(() => peer.messages.length > 0);
    const messages = [{ to: peer.id, text: "held", key: "held", expiresAt: Date.now() + 600_000 }];
    bridge.proxy.blackHole();
    const early = bridge.api("carry", { messages }, AbortSignal.timeout(1000));
    await expect(early).rejects.toMatchObject({ name: "TimeoutError" });
    await bridge.proxy.heal();
    await bridge.api("carry", { messages });
    await waitFor(() => peer.lines.includes("held"));
  });

  test.runIf(process.platform === "linux")(
    "a disk that takes no more is named, and the bridge recovers",
    async () => {
      await using bridge = await loneBridge("full");
      await using peer = await RawPeer.start(relayUrl);
      await bridge.send(peer.id, ["before"]);
      await waitFor(() => peer.messages.length > 0);
      const limitFiles = (size) =>
        execFileSync("prlimit", [`--pid=${bridge.pid}`, `--fsize=${size}:`]);
      const problem = async () => (await bridge.api("identity", {})).problem;

      limitFiles(1024);
      await bridge.send(peer.id, ["during"]);
      expect(await waitFor(problem)).toMatch(/full disk/);
      limitFiles("unlimited");
      await waitFor(() => peer.lines.includes("during"));
      await waitFor(async () => (await problem()) === null);
    },
  );

  test(`idle with ${PEERS} peers, a check is two reads and no write`, async () => {
    await using bridge = await loneBridge("idle");
    const events = await bridge.subscribe();
    for (let n = 0; n < PEERS; n += 1) {
      await using peer = await RawPeer.start(relayUrl, { listen: false });
      await peer.send(bridge.id, `${n}`);
    }
    await waitFor(() => events.texts.length === PEERS);

    const { calls } = bridge.proxy;
    const CHECK = ["QueryWelcomeMessages", "GetNewestGroupMessage"];
    await waitFor(() => calls.slice(-6).join() === [CHECK, CHECK, CHECK].join());
    // One for the messages, and one for the marks.
    expect(bridge.proxy.liveStreams).toBe(2);
  });
});
