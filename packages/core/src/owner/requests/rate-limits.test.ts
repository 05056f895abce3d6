import { parseConfig } from "@skapi/host/home/config";
import { expect, test } from "vitest";
import { STRANGERS } from "../../shared/peers/peer.ts";
import { STRANGER, withEntries } from "../../shared/peers/standing.ts";
import { RateLimits } from "./rate-limits.ts";

const fresh = () => new RateLimits(parseConfig("", "").limits);
const strangers = { id: STRANGERS, standing: STRANGER };
const given = (entry) => withEntries(STRANGER, [{ ...entry, until: null, okr: null }]);
const granted = given({ skill: "x", callsLeft: null });
const passing = (count, request) =>
  Array.from({ length: count }, (_, at) => request(at)).filter((wait) => wait === 0).length;

test.for([
  ["UNTRUSTED", STRANGER, 10],
  ["a grant", granted, 120],
  ["KNOWN", given({ tier: "KNOWN" }), 120],
  ["INTERNAL", given({ tier: "INTERNAL" }), 1200],
  ["PRIVILEGED", given({ tier: "PRIVILEGED" }), 5000],
])("%s has its allowance in a burst, and again a minute later", ([, standing, allowed]) => {
  const limits = fresh();
  for (const now of [0, 60_000]) {
    expect(
      passing(5000, () => limits.request({ id: "p", standing }, "p", "call", undefined, now)),
    ).toBe(allowed);
  }
});

test("a refusal says when to come back", () => {
  const limits = fresh();
  const ask = (now) => limits.request(strangers, "s", "ping", undefined, now);
  passing(10, () => ask(0));
  expect([ask(0), ask(5000), ask(6000)]).toEqual([6000, 1000, 0]);
});

test("one stranger cannot spend the share of all, many can, and an invite still gets in", () => {
  const limits = fresh();
  expect(passing(500, () => limits.request(strangers, "one", "ping", undefined, 0))).toBe(10);
  expect(passing(500, (at) => limits.request(strangers, `s${at}`, "ping", undefined, 0))).toBe(110);
  expect(limits.request(strangers, "invited", "trust_request", "id", 0)).toBe(0);
});

test("discovery has a lower limit of its own", () => {
  const limits = fresh();
  const peer = { id: "p", standing: given({ tier: "PRIVILEGED" }) };
  expect(passing(100, () => limits.request(peer, "p", "discover", undefined, 0))).toBe(60);
});
