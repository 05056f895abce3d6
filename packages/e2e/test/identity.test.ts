import { existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { identityAction } from "@skapi/bridge/identity-actions";
import { probe } from "@skapi/bridge/probe";
import { readIdentity } from "@skapi/bridge/identity-file";
import {
  listInstallations,
  registerInstallation,
  revokeInstallations,
} from "@skapi/bridge/xmtp/installations";
import { newAccount } from "@skapi/bridge/xmtp/wallet";
import { startRelay } from "@skapi/relay/start";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FaultProxy } from "../src/fault-proxy.ts";
import { connect, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

const HANDLER = `import { appendFileSync } from "node:fs";
export default async ({ log, word }) => (appendFileSync(log, word + " "), { word });`;

/** For tests that share agents. */
const IN_TURN = { concurrent: false };

const net = new Net();
const skapi = { input: { log: "str", word: "str" }, output: { word: "str" } };
const skill = net.skill("say", { skapi, handler: HANDLER });
afterAll(() => net.close());

async function pairOn(name, network) {
  const start = (role) => net.agent(`${name}-${role}`, { network });
  const [owner, caller] = await Promise.all([start("owner"), start("caller")]);
  await owner.serve([skill], { unsandboxed: true });
  await connect(caller, owner, "INTERNAL");
  const log = net.file(`${name}.runs`, "");
  async function say(word) {
    const request = { peer: owner.name, skill: "say", input: { log, word }, timeoutMs: 170_000 };
    expect((await caller.control("call", request)).output).toEqual({ word });
  }
  return { owner, caller, say, runs: () => readFileSync(log, "utf8").trim() };
}

const identity = async (agent, ...args) => (await agent.cli(["identity", ...args, "--json"])).json;
const xmtpDatabase = (agent) => join(agent.home.bridge, "xmtp.db");
const refusal = (code, message) => ({ code, message: expect.stringMatching(message) });

describe.concurrent("identity", () => {
  describe("of an owner with a peer", () => {
    let pair;
    beforeAll(async () => (pair = await pairOn("moving")));

    test(
      "a deleted or damaged XMTP database registers nothing, however often it is started",
      IN_TURN,
      async () => {
        const { owner, say } = pair;
        await say("first");
        const before = await identity(owner, "installations");
        expect(before.installations).toMatchObject([{ current: true }]);

        rmSync(xmtpDatabase(owner));
        await owner.kill("bridge");
        await waitFor(() => owner.log().match(/xmtp\.db is missing/g)?.length >= 2);
        await owner.stop();
        const fix = refusal("IDENTITY", /xmtp\.db is .*skapi identity reinstall/);
        await expect(owner.start()).rejects.toMatchObject(fix);
        writeFileSync(xmtpDatabase(owner), "junk ".repeat(2000));
        await expect(owner.start()).rejects.toMatchObject(fix);
        expect(await identity(owner, "installations")).toEqual(before);
        expect(await probe(owner.home)).toEqual({
          bindingProblem: null,
          identityProblem: fix.message,
          id: owner.id,
          databaseBytes: expect.any(Number),
        });
      },
    );

    test("P6: a call reaches a peer that has reinstalled, and runs once", IN_TURN, async () => {
      const { owner, say, runs } = pair;
      const { id } = owner;
      const waiting = say("waiting");
      expect((await identity(owner, "reinstall")).revoked).toHaveLength(1);
      await owner.start();
      await waiting;
      await say("after");
      expect([owner.id, runs()]).toEqual([id, "first waiting after"]);
    });

    test(
      "revoke empties a full inbox, and never takes this home's installation",
      IN_TURN,
      async () => {
        const { owner, say } = pair;
        const account = readIdentity(owner.home);
        const network = await net.relayUrl();
        const another = () =>
          registerInstallation({ network, keys: [] }, account, join(net.dir, "another.db"));
        const others = [];
        while (others.length < 9) others.push(await another());
        await expect(another()).rejects.toThrow(/10/);

        const own = await identity(owner, "revoke", account.installation.slice(0, 12));
        expect(own.error).toEqual(refusal("CONFLICT", /this home's/));
        expect((await identity(owner, "revoke", others[0].slice(0, 12))).revoked).toEqual([
          others[0],
        ]);
        expect((await identity(owner, "revoke", "--others")).revoked).toEqual(others.slice(1));
        await say("revoked");
      },
    );

    test("export and import move the whole agent, and disable the source", IN_TURN, async () => {
      const { owner, caller, say, runs } = pair;
      const file = join(net.dir, "agent.skapi");
      await owner.stop();
      expect(await identity(owner, "export", file)).toMatchObject({ id: owner.id, file });
      expect(statSync(file).mode & 0o777).toBe(0o600);
      await expect(owner.start()).rejects.toMatchObject(refusal("IDENTITY", /was exported/));

      const waiting = say("moving");
      const moved = net.home(owner.name + "-moved");
      rmSync(moved.home.config);
      expect(await identity(moved, "import", file)).toMatchObject({
        id: owner.id,
        name: owner.name,
      });
      expect(readFileSync(moved.home.config)).toEqual(readFileSync(owner.home.config));
      expect((await identity(moved, "import", file)).error).toEqual(
        refusal("CONFLICT", /already holds/),
      );
      await moved.start();
      await waiting;
      const shown = await moved.cli(["trust", "show", caller.name, "--json"]);
      expect(shown.json).toMatchObject({ id: caller.id, tier: "INTERNAL" });
      expect(runs()).toBe("first waiting after revoked moving");
      await Promise.all([moved.stop(), caller.stop()]);
    });

    test(
      "a file that is not a whole export is refused, and nothing is overwritten",
      IN_TURN,
      async () => {
        const file = join(net.dir, "agent.skapi");
        const [cut, newer] = [`${file}.cut`, `${file}.newer`];
        for (const copy of [cut, newer]) copyFileSync(file, copy);
        truncateSync(cut, statSync(file).size - 8192);
        new Sqlite(newer).exec("PRAGMA user_version = 2").close();

        const { home } = net.home("unused");
        const faults = [
          [cut, /cut off/],
          [newer, /newer skapi/],
          [net.file("notes.txt", "notes ".repeat(100)), /not an exported agent/],
          [net.dir, /not an exported agent/],
          [`${file}.absent`, /no such file/],
        ];
        for (const [bad, why] of faults) {
          const importing = identityAction(home, { action: "import", file: bad });
          await expect(importing).rejects.toMatchObject(refusal("BAD_FILE", why));
        }
        expect(existsSync(home.agent)).toBe(false);

        const exporting = identityAction(pair.caller.home, { action: "export", file });
        await expect(exporting).rejects.toMatchObject(refusal("CONFLICT", /already exists/));
        expect(readIdentity(pair.caller.home).exportedTo).toBeUndefined();
      },
    );

    test("a lost key is never replaced in silence", IN_TURN, async () => {
      const { caller } = pair;
      rmSync(caller.home.bridge, { recursive: true });
      await expect(caller.start()).rejects.toMatchObject(
        refusal("IDENTITY", /identity\.json is missing/),
      );
    });
  });

  test("after a relay has lost all its data, its agents reinstall by themselves", async () => {
    const relayIn = (dir, port) =>
      startRelay({ host: "127.0.0.1", port, dataDir: join(net.dir, dir) });
    let relay = await relayIn("old-relay", 0);
    try {
      const { owner, caller, say, runs } = await pairOn("amnesia", relay.url);
      await say("before");
      await relay.stop();
      relay = await relayIn("new-relay", relay.port);

      await say("after");
      expect(runs()).toBe("before after");

      // One that was revoked is not replaced unasked.
      const own = readIdentity(owner.home);
      await revokeInstallations({ network: relay.url, keys: [] }, own, [own.installation]);
      await relay.stop();
      relay = await relayIn("new-relay", relay.port);
      await waitFor(async () => /reinstall/.test((await owner.control("status", {})).problem));
      expect((await owner.cli(["doctor"])).stdout).toMatch(/skapi identity reinstall/);
      await Promise.all([owner.stop(), caller.stop()]);
    } finally {
      await relay.stop();
    }
  });

  test("a new installation counts as registered while the node's index of wallets lags", async () => {
    const dataDir = join(net.dir, "lagging-relay");
    const relay = await startRelay({ host: "127.0.0.1", port: 0, dataDir });
    try {
      const account = newAccount();
      const joined = { network: relay.url, keys: [] };
      const id = await registerInstallation(joined, account, join(dataDir, "client.db"));
      new Sqlite(join(dataDir, "relay.db")).exec("DELETE FROM addresses").close();
      expect(await listInstallations(joined, account)).toMatchObject([{ id }]);
    } finally {
      await relay.stop();
    }
  });

  test("a first start with the network down says so, and a later one works", async () => {
    await using proxy = await FaultProxy.start(await net.relayUrl());
    const agent = net.home("first", { network: proxy.url });
    proxy.refuse();
    const down = refusal("NETWORK_DOWN", /must register once.*ECONNREFUSED/);
    await expect(agent.start()).rejects.toMatchObject(down);
    await proxy.heal();
    await agent.start();
    await agent.stop();
  });
});
