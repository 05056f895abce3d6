import { expect, test } from "vitest";
import { Passes } from "./passes.ts";

test("a pass is spent once, and only the pass itself will do", () => {
  const passes = new Passes(1000);
  const { secret } = passes.issue(0);
  expect(["", secret.slice(1), `${secret}x`].some((near) => passes.spend(near, 1))).toBe(false);
  expect(passes.spend(secret, 999)).toBe(true);
  expect(passes.spend(secret, 999)).toBe(false);
});

test("a pass lapses at its end", () => {
  const passes = new Passes(1000);
  const { secret, end } = passes.issue(5);
  expect(end).toBe(1005);
  expect(passes.spend(secret, end)).toBe(false);
});

test("use keeps a pass good, but does not revive it", () => {
  const passes = new Passes(1000);
  const { secret } = passes.issue(0);
  const times = [900, 1800, 2800, 2801];
  expect(times.map((now) => passes.renew(secret, now))).toEqual([true, true, false, false]);
});
