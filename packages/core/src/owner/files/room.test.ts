import { expect, test } from "vitest";
import { DiskRoom } from "./room.ts";

test("a call waits for room that its peer's others hold, unless it has been stopped", async () => {
  const room = new DiskRoom(10);
  const { signal } = new AbortController();
  const first = room.claim("peer", 8, signal);
  let hasRoom = false;
  const second = room.claim("peer", 8, signal).granted.then(() => (hasRoom = true));
  await room.claim("other", 8, signal).granted;
  await room.claim("peer", 8, AbortSignal.abort()).granted;
  expect(hasRoom).toBe(false);
  first.letGo();
  await second;
});
