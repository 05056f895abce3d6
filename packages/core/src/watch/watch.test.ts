import { expect, test } from "vitest";
import { watchFailures } from "./watch.ts";

test("calls that fail or run out of time in a row are a warning, until one succeeds", () => {
  const raised = new Map();
  const onEntry = watchFailures({ raised });
  const after = (...outcomes) => {
    for (const outcome of outcomes) onEntry({ event: "call", skill: "slow", outcome });
    return [...raised.values()].map(({ code }) => code);
  };
  expect(after("SKILL_FAILED", "CANCELLED", ...Array(3).fill("DEADLINE_EXCEEDED"))).toEqual([]);
  expect(after("DEADLINE_EXCEEDED")).toEqual(["calls_failing"]);
  expect(after("OK")).toEqual([]);
});
