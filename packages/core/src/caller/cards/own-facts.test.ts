import { expect, test } from "vitest";
import { carriedOver, unknownSkill } from "./own-facts.ts";

function toldOnceGone(facts, note) {
  const before = { views: [{ name: "pdf" }], facts: [{ skill: "pdf", ...facts }] };
  const card = { views: [], ...carriedOver(before, { views: [] }) };
  return unknownSkill(card, { name: "acme" }, "pdf", note).message;
}

test("a client is sent for a new invite only if its access is known to have ended", () => {
  expect(toldOnceGone({ callsLeft: 0 })).toMatch(/used up.*new invite/);
  expect(toldOnceGone({ until: "2020-01-01T00:00:00Z" })).toMatch(/ended on.*new invite/);
  expect(toldOnceGone({}, "access_ended")).toContain("new invite");
  expect(toldOnceGone({ callsLeft: 3 })).toMatch(/out of order.*Ask its owner, or see/);
});
