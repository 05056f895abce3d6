import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { Inbox } from "./inbox.ts";
import { Link } from "./link.ts";
import { WriteRefused } from "./quota.ts";
import { refusalFault } from "./door/faults.ts";

const dir = mkdtempSync(join(tmpdir(), "skapi-link-"));
afterAll(() => rmSync(dir, { recursive: true }));

const on = (network) => ({ network, database: "xmtp.db" });

test("a busy connection is closed and renewed before the SDK's own throttle would stall it", async () => {
  const connections = [];
  async function open() {
    const record = { sends: 0, openBeside: connections.filter(({ closed }) => !closed).length };
    connections.push(record);
    return {
      send: async () => (record.sends++, 0),
      sync: async () => false,
      unknownMessages: () => [],
      forgetDelivered: () => {},
      standing: async () => ({ registered: true }),
      close: async () => (record.closed = true),
    };
  }
  const link = new Link(on("local"), open, new Inbox(join(dir, "inbox.db")));
  for (let sent = 0; sent < 5000; sent += 1) {
    await link.ready();
    expect([await link.send("peer", "text"), link.fault]).toEqual([true, undefined]);
  }
  await link.stop();
  expect(connections.map(({ sends }) => sends)).toEqual([2001, 2001, 998]);
  expect(connections.every(({ closed, openBeside }) => closed && openBeside === 0)).toBe(true);
});

test("a node that says its quota is spent is left alone, and any other is tried again", async () => {
  const spent = vi.fn().mockRejectedValue(new Error("1 exceeds rate limit R192.0.2.1DEF"));
  const down = vi.fn().mockRejectedValue(new Error("unavailable"));
  const inbox = new Inbox(join(dir, "quota.db"));
  const links = [spent, down].map((open) => new Link(on("dev"), open, inbox));
  await vi.waitUntil(() => down.mock.calls.length >= 3, { timeout: 30_000 });
  expect(spent).toHaveBeenCalledOnce();
  expect(links[0].fault.message).toMatch(/quota is spent/);
  await Promise.all(links.map((link) => link.stop()));
});

test.for([
  ["local", /takes no messages.*relay\.log/, true],
  ["local", /takes no messages/, false],
  ["wss://relay.example.com", /disk of the relay .* is full/, true],
])(
  "a write that %s refuses is a fault until one succeeds",
  async ([network, words, sends], { task }) => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    let listener;
    const write = vi.fn(async () => {
      if (network !== "local") listener.onRefused(refusalFault(network, "", "disk"));
      throw new WriteRefused("errors publishing intents");
    });
    async function open(given) {
      listener = given;
      return {
        send: write,
        echo: write,
        sync: async () => false,
        unknownMessages: () => [],
        forgetDelivered: () => {},
        standing: async () => ({ registered: true }),
        close: async () => {},
      };
    }
    const link = new Link(on(network), open, new Inbox(join(dir, `${task.id}.db`)));
    await link.ready();
    if (sends) await expect(link.send("peer", "text")).rejects.toThrow(WriteRefused);
    for (const ms of [sends ? 15_000 : 300_000, 600_000]) {
      await vi.advanceTimersByTimeAsync(ms);
      expect(link.fault.message).toMatch(words);
    }

    write.mockReset().mockResolvedValue(0);
    await vi.advanceTimersByTimeAsync(120_000);
    expect([link.fault, write.mock.calls.length]).toEqual([undefined, 1]);
    await link.stop();
  },
);
