import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Inbox } from "./inbox.ts";
import { Link } from "./link.ts";

const dir = mkdtempSync(join(tmpdir(), "skapi-link-"));
afterAll(() => rmSync(dir, { recursive: true }));

test("a busy session is closed and renewed before the SDK's own throttle would stall it", async () => {
  const sessions = [];
  async function open() {
    const record = { sends: 0, openBeside: sessions.filter(({ closed }) => !closed).length };
    sessions.push(record);
    return {
      send: async () => (record.sends++, 0),
      sync: async () => false,
      unknownMessages: () => [],
      standing: async () => ({ registered: true }),
      close: async () => (record.closed = true),
    };
  }
  const link = new Link("local", open, new Inbox(join(dir, "inbox.db")));
  for (let sent = 0; sent < 5000; sent += 1) {
    await link.ready();
    expect([await link.send("peer", "text"), link.fault]).toEqual([true, undefined]);
  }
  await link.stop();
  expect(sessions.map(({ sends }) => sends)).toEqual([2001, 2001, 998]);
  expect(sessions.every(({ closed, openBeside }) => closed && openBeside === 0)).toBe(true);
});
