import { expect, test } from "vitest";
import { WriteQuota, WriteRefused } from "./quota.ts";

const refused = new WriteRefused();

test.for([
  ["a minute of refused writes", [refused, refused, refused], 30, true],
  ["less than a minute of them", [refused, refused, refused], 29, false],
  ["refusals with a success between", [refused, "sent", refused], 30, false],
  ["refusals far apart", [refused, refused, refused], 61, false],
  ["a peer that cannot be reached", [new Error(), new Error(), new Error()], 30, false],
])("%s", ([, outcomes, secondsApart, isSpent]) => {
  const quota = new WriteQuota();
  const reasons = outcomes.map((outcome, at) =>
    outcome === "sent" ? quota.onSent() : quota.onFailed(outcome, at * secondsApart * 1000),
  );
  expect(reasons.map(Boolean)).toEqual([false, false, isSpent]);
});
