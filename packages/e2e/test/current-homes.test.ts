// A home that is the latest state of its agent is never halted, whatever has happened to it.
import { readFileSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { NodeCalls } from "@skapi/bridge/xmtp/node-calls";
import { protoMessage } from "@skapi/bridge/xmtp/proto";
import Sqlite from "better-sqlite3";
import { afterAll, describe, test } from "vitest";
import { backUp, haltOf, openShop, pullPlug, restore } from "../src/backups.ts";
import { FaultProxy } from "../src/fault-proxy.ts";
import { Net } from "../src/net.ts";
import { PublicRelay } from "../src/public-relay.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
afterAll(() => net.close());

/** Notes how much of core.db's log each sync is sure to have stored. */
const NOTING_SYNCS = `import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
const { fdatasync } = fs;
fs.fdatasync = (file, done) => {
  const { size } = fs.fstatSync(file);
  fdatasync(file, (error) => {
    fs.appendFileSync(process.env.SYNCED_SIZES, " " + size);
    done(error);
  });
};
syncBuiltinESMExports();`;

const stopAll = (...agents) => Promise.all(agents.map((agent) => agent.stop()));

describe.concurrent("no false alarm", () => {
  test("after a restart, a start with the network down, and a move", async ({ expect }) => {
    await using proxy = await FaultProxy.start(await net.relayUrl());
    const { owner, caller, say, runs, order } = await openShop(net, "moved", {
      network: proxy.url,
    });
    await Promise.all([owner.restart(), caller.restart()]);
    expect(await say("restarted")).toBe("restarted");

    proxy.refuse();
    await Promise.all([owner.restart(), caller.restart()]);
    await owner.control("invites/create", {});
    await owner.restart();
    const offline = await caller.control("jobs/start", order("offline"));
    await proxy.heal();
    await caller.control("jobs/wait", { job: offline.job });

    await owner.stop();
    const copied = net.home("moved-copy");
    const whileCopied = await caller.control("jobs/start", order("copied"));
    backUp(owner, copied.home.dir);
    await copied.start();
    await caller.control("jobs/wait", { job: whileCopied.job });

    await pullPlug(copied);
    const [imported, file] = [net.home("moved-import"), join(net.dir, "moved.skapi")];
    await copied.succeed(["identity", "export", file]);
    const whileImported = await caller.control("jobs/start", order("imported"));
    await imported.succeed(["identity", "import", file]);
    await imported.start();
    await caller.control("jobs/wait", { job: whileImported.job });
    expect([runs(), await haltOf(imported)]).toEqual(["restarted offline copied imported", null]);
    await stopAll(imported, caller);
  });

  test("after a power cut that loses all that was not synced", async ({ expect }) => {
    const sizes = net.file("synced-sizes", "0");
    const hook = pathToFileURL(net.file("noting-syncs.mjs", NOTING_SYNCS));
    const env = { SYNCED_SIZES: sizes, NODE_OPTIONS: `--import=${hook.href}` };
    const { owner, caller, say, runs } = await openShop(net, "cut", { env });
    const { coreDatabase, inbox, xmtp } = owner.home;
    const synced = () => Number(readFileSync(sizes, "utf8").split(" ").at(-1));
    await owner.restart();

    for (const alsoLost of [[], [inbox, xmtp]]) {
      await say(`before-${alsoLost.length}`);
      await owner.control("invites/create", {});
      let thaw;
      await waitFor(async () => {
        thaw?.();
        await caller.control("ping", { peer: owner.name, timeoutMs: 120_000 });
        thaw = await owner.freeze("core");
        return statSync(`${coreDatabase}-wal`).size > synced();
      });
      await pullPlug(owner);
      truncateSync(`${coreDatabase}-wal`, synced());
      for (const path of alsoLost) truncateSync(`${path}-wal`, 0);
      for (const path of [coreDatabase, ...alsoLost]) rmSync(`${path}-shm`);
      await owner.start();
      expect([await say("after"), await haltOf(owner)]).toEqual(["after", null]);
    }
    expect(runs()).toBe("before-0 after before-2 after");
    await stopAll(owner, caller);
  });

  test("after a change of networks, where an earlier copy is still known", async ({ expect }) => {
    const [agent, relay] = await Promise.all([net.agent("roaming"), PublicRelay.start(net)]);
    await agent.succeed(["network", "add", await relay.link("me")]);
    await agent.succeed(["network", "remove", "local"]);
    await agent.stop();
    const backup = backUp(agent);
    await agent.start();
    await agent.succeed(["network", "add", "local"]);
    await agent.stop();
    await agent.succeed(["doctor"]);
    await agent.start();
    expect(await haltOf(agent)).toBe(null);

    await restore(agent, backup);
    await agent.start();
    await waitFor(() => haltOf(agent));
    await agent.succeed(["recover", "--yes"]);
    await agent.succeed(["network", "add", "local"]);
    await agent.succeed(["doctor"]);
    await agent.stop();
  });

  test("when a node has lost the marks, or shows old and damaged ones", async ({ expect }) => {
    await using own = new Net();
    const { owner, caller, say } = await openShop(own, "noisy");
    const relay = new Sqlite(join(own.relayDir, "relay.db"));
    const node = new NodeCalls({ url: await own.relayUrl() });
    try {
      const MARKS = `entries WHERE instr(encoded, CAST('{"serial":' AS BLOB))`;
      const topics = relay.prepare(`SELECT DISTINCT topic FROM ${MARKS}`).pluck().all();
      const old = (await Promise.all(topics.map((topic) => node.newestIn(topic, 100)))).flat();
      expect(topics).toHaveLength(2);
      await Promise.all([owner.stop(), caller.stop()]);
      relay.exec(`DELETE FROM ${MARKS}`);
      await Promise.all([owner.start(), caller.start()]);
      expect(await say("lost")).toBe("lost");

      for (const { data } of old) {
        const later = Buffer.from(
          data.toString("latin1").replace(/"serial":\d/, '"serial":8'),
          "latin1",
        );
        for (const shown of [data, later, data.subarray(0, -3)])
          await node.call("SendGroupMessages", protoMessage(protoMessage(protoMessage(shown))));
      }
      await owner.restart();
      expect([await say("shown"), await haltOf(owner), await haltOf(caller)]).toEqual([
        "shown",
        null,
        null,
      ]);
    } finally {
      node.close();
      relay.close();
    }
  });
});
