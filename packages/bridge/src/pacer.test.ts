import { expect, test } from "vitest";
import { Pacer } from "./pacer.ts";

/** Whether the turn comes before the event loop moves on. */
const comesAtOnce = (pacer) =>
  Promise.race([pacer.nextWrite().then(() => true), new Promise(setImmediate).then(() => false)]);

test("one refusal is forgiven, and after more even a first write waits", async () => {
  const pacer = new Pacer();
  pacer.onRefused(1);
  expect(await comesAtOnce(pacer)).toBe(true);

  const pressed = new Pacer();
  pressed.onRefused(5);
  expect(await comesAtOnce(pressed)).toBe(false);
});
