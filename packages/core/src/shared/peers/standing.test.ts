import { rank, TIERS } from "@skapi/protocol/tier";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkType } from "./access.ts";
import { grant, joinOkr, promote, redeem, revoke } from "./acts.ts";
import { demote, finishOkr, narrowed } from "./falls.ts";
import { changesBetween } from "./history.ts";
import { heldUntil, tiersAhead } from "./outlook.ts";
import { STRANGER, tierOf } from "./standing.ts";

const OKR = { okr: 1, deadline: null };
const span = (until = null, part = null) => ({ until, part });
const at = (tier, until = null) => promote(STRANGER, tier, span(until));
const granted = (callsLeft = null) => grant(STRANGER, { skill: "x", callsLeft, ...span() }, []);
const ahead = (standing) => tiersAhead(standing).map((tier) => [tier, heldUntil(standing, tier)]);

test.for([
  ["ping", 0],
  ["trust_request", 0],
  ["call", 0],
  ["cancel", 0],
  ["discover", 1],
  ["okr_done", 1],
  ["collab_request", 2],
])("the gate lets %s in from tier %i, and counts a grant as KNOWN", ([type, least]) => {
  for (const tier of TIERS) {
    const refused = { pass: false, code: "FORBIDDEN", failure: true };
    expect(checkType(at(tier), type)).toEqual(rank(tier) >= least ? { pass: true, type } : refused);
  }
  expect(checkType(granted(), type).pass).toBe(least <= 1);
});

test.for(["shutdown", "constructor", "__proto__"])("the gate never passes the type %s", (type) => {
  const codes = TIERS.map((tier) => checkType(at(tier), type));
  expect(codes.map(({ code }) => code)).toEqual([
    "FORBIDDEN",
    "FORBIDDEN",
    "FORBIDDEN",
    "UNSUPPORTED",
  ]);
  expect(codes.some(({ failure }) => failure)).toBe(false);
});

test("a gated request that was once allowed is refused, but is no failure", () => {
  const demoted = demote(at("INTERNAL"), "UNTRUSTED", 0);
  expect(checkType(demoted, "collab_request")).toEqual({
    pass: false,
    code: "FORBIDDEN",
    failure: false,
  });
  const lapsed = revoke(granted(), "x");
  expect(checkType(lapsed, "discover")).toMatchObject({ pass: false, failure: false });
  expect(checkType(lapsed, "collab_request")).toMatchObject({ pass: false, failure: true });
});

test("nested terms each fall back to the tier from before them", () => {
  const nested = promote(promote(at("KNOWN"), "INTERNAL", span(20)), "PRIVILEGED", span(10));
  expect(ahead(nested)).toEqual([
    ["PRIVILEGED", 10],
    ["INTERNAL", 20],
    ["KNOWN", null],
  ]);
});

test("a term never gives back a tier that was lost during it", () => {
  const lost = demote(promote(at("INTERNAL"), "PRIVILEGED", span(10)), "KNOWN", 5);
  expect(ahead(lost)).toEqual([["KNOWN", null]]);
});

test.for([
  [
    "KNOWN",
    60,
    "INTERNAL",
    [
      ["KNOWN", 60],
      ["UNTRUSTED", null],
    ],
  ],
  ["UNTRUSTED", null, "KNOWN", [["UNTRUSTED", null]]],
  ["KNOWN", null, "PRIVILEGED", [["KNOWN", null]]],
  ["INTERNAL", null, "PRIVILEGED", [["INTERNAL", null]]],
  ["INTERNAL", null, "INTERNAL", [["KNOWN", null]]],
])("%s until %s, and %s for an OKR that then ends", ([before, until, given, expected]) => {
  const during = promote(at(before, until), given, span(null, OKR));
  expect(tierOf(during)).toBe(given);
  expect(ahead(finishOkr(during, OKR.okr))).toEqual(expected);
});

test("one OKR's end leaves the tier that another has given", () => {
  const other = { okr: 2, deadline: 50 };
  const both = [OKR, other].reduce(
    (standing, part) => promote(standing, "INTERNAL", span(null, part)),
    at("KNOWN"),
  );
  expect(ahead(finishOkr(both, OKR.okr))).toEqual([
    ["INTERNAL", 50],
    ["KNOWN", null],
  ]);
});

test.for([
  [
    30,
    [
      ["INTERNAL", 30],
      ["KNOWN", null],
    ],
  ],
  [
    90,
    [
      ["INTERNAL", 90],
      ["KNOWN", null],
    ],
  ],
  [null, [["INTERNAL", null]]],
])(
  "a term until %s takes the place of an OKR's tier, and holds as it says",
  ([until, expected]) => {
    const forOkr = promote(at("KNOWN"), "INTERNAL", span(null, { okr: 1, deadline: 60 }));
    expect(ahead(promote(forOkr, "INTERNAL", span(until)))).toEqual(expected);
  },
);

test("finishing early keeps no tier past the deadline that would have taken it", () => {
  const shielded = promote(at("INTERNAL"), "PRIVILEGED", span(10));
  expect(ahead(finishOkr(joinOkr(shielded, { okr: 1, deadline: 60 }), 1))).toEqual([
    ["INTERNAL", 60],
    ["KNOWN", null],
  ]);
});

test("a peer that leaves an OKR during a term ends no higher than one that waits", () => {
  fc.assert(
    fc.property(fc.constantFrom(...TIERS), fc.constantFrom(...TIERS), (base, termed) => {
      const standing = joinOkr(promote(at(base), termed, span(10)), OKR);
      const afterTerm = (one) => narrowed(one, { by: "expiry" }, 10);
      const early = afterTerm(narrowed(standing, { by: "left OKR", okr: 1 }, 0));
      expect(tierOf(early)).toBe(tierOf(finishOkr(afterTerm(standing), 1)));
    }),
    { seed: 19 },
  );
});

test("100 calls with no end are all still there when an invite's fortnight is over", () => {
  const hundred = granted(100);
  const offer = { invite: "a", skills: ["x"], until: 14, calls: null };
  const during = narrowed(redeem(hundred, offer), { by: "call", skill: "x" }, 0);
  const after = narrowed(during, { by: "expiry" }, 14);
  expect(after.entries).toEqual(hundred.entries);
  expect(changesBetween(during, after)).toMatchObject([{ change: "one of its grants ended" }]);
});

test("a call counts against the grant that ends first, which may be an OKR's", () => {
  const forOkr = { skill: "x", callsLeft: 5, ...span(null, { okr: 1, deadline: 60 }) };
  const spent = narrowed(grant(granted(2), forOkr, []), { by: "call", skill: "x" }, 0);
  expect(spent.entries.map(({ callsLeft }) => callsLeft)).toEqual([2, 4]);
});
