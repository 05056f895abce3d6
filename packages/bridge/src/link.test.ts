import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { Inbox } from "./inbox.ts";
import { Link } from "./link.ts";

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
