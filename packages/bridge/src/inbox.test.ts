import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MINUTE } from "@skapi/protocol/units";
import { afterAll, expect, test, vi } from "vitest";
import { Inbox } from "./inbox.ts";

vi.spyOn(console, "error").mockImplementation(() => {});

const [A, B] = ["a", "b"].map((network) => ({ network, database: `${network}.db` }));
const dir = mkdtempSync(join(tmpdir(), "skapi-inbox-"));
afterAll(() => rmSync(dir, { recursive: true }));

function held(inbox, after = 0) {
  const next = inbox.next(after);
  return next === undefined ? [] : [next.text, ...held(inbox, next.position)];
}

const message = (text, from = "a") => ({ id: text, from, text });

test("a repeat is ignored, also once acknowledged, until no scan can meet it again", () => {
  const inbox = new Inbox(join(dir, "repeat.db"));
  for (const text of ["1", "2", "1"]) inbox.add(message(text), A);
  inbox.acknowledge(inbox.next(0).position);
  inbox.markScanned(Date.now() + MINUTE, A);
  inbox.add(message("1"), A);
  expect(held(inbox)).toEqual(["2"]);
  inbox.markScanned(Date.now() + 10 * MINUTE, B);
  expect(inbox.isKnown("1")).toBe(true);
  inbox.markScanned(Date.now() + 10 * MINUTE, A);
  expect(inbox.isKnown("1")).toBe(false);
});

test("one sender cannot fill it, nor many grow it, and the count survives a restart", () => {
  const limits = { senderBytes: 600, totalBytes: 900 };
  const first = new Inbox(join(dir, "full.db"), limits);
  for (const text of ["1", "2"]) first.add(message(text), A);
  first.close();
  const inbox = new Inbox(join(dir, "full.db"), limits);
  for (const sent of [message("3"), message("b", "b"), message("c", "c")]) inbox.add(sent, A);
  expect(held(inbox)).toEqual(["1", "2", "b"]);
  inbox.acknowledge(inbox.next(0).position);
  inbox.add(message("4"), A);
  expect(held(inbox)).toEqual(["2", "b", "4"]);
});

test("a cursor from another inbox, or no cursor at all, hides and forgets nothing", () => {
  const lost = new Inbox(join(dir, "lost.db"));
  lost.add(message("old"), A);
  const cursor = lost.next(0).position;
  const inbox = new Inbox(join(dir, "new.db"));
  inbox.add(message("new"), A);
  for (const given of [String(cursor), String(2 * cursor), "", "1e99", "-1", ["1"], undefined]) {
    inbox.acknowledge(inbox.positionOf(given));
    expect(held(inbox, inbox.positionOf(given))).toEqual(["new"]);
  }
});

test("a damaged inbox is named, and left for the next start", () => {
  const path = join(dir, "damaged.db");
  const junk = "not a database ".repeat(100);
  writeFileSync(path, junk);
  expect(() => new Inbox(path)).toThrow(/damaged\.db is damaged.*next start rebuilds/);
  expect(readFileSync(path, "utf8")).toBe(junk);
});
