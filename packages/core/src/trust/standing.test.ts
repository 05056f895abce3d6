import { rank, TIERS } from "@skapi/protocol/tier";
import fc from "fast-check";
import { expect, test } from "vitest";
import { access, gate } from "./access.ts";
import { changesBetween } from "./changes.ts";
import * as rules from "./standing.ts";

const { STRANGER, tierOf } = rules;
const SKILLS = [
  { name: "open", state: "served", hidden: false, minTier: "UNTRUSTED" },
  { name: "known", state: "served", hidden: false, minTier: "KNOWN" },
  { name: "internal", state: "served", hidden: false, minTier: "INTERNAL" },
  { name: "hidden", state: "served", hidden: true, minTier: "UNTRUSTED" },
  { name: "waiting", state: "unapproved", hidden: false, minTier: "UNTRUSTED" },
];
const at = (tier) => rules.promote(STRANGER, tier, null);
const forever = (skill) => ({ skill, until: null, callsLeft: null, okr: null });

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
    expect(gate(at(tier), type)).toEqual(rank(tier) >= least ? { pass: true, type } : refused);
  }
  expect(gate(rules.grant(STRANGER, forever("x")), type).pass).toBe(least <= 1);
});

test.for(["shutdown", "constructor", "__proto__"])("the gate never passes the type %s", (type) => {
  const codes = TIERS.map((tier) => gate(at(tier), type));
  expect(codes.map(({ code }) => code)).toEqual([
    "FORBIDDEN",
    "FORBIDDEN",
    "FORBIDDEN",
    "UNSUPPORTED",
  ]);
  expect(codes.some(({ failure }) => failure)).toBe(false);
});

test("a gated request that was once allowed is refused, but is no failure", () => {
  const demoted = rules.demote(at("INTERNAL"), "UNTRUSTED", 0);
  expect(gate(demoted, "collab_request")).toEqual({
    pass: false,
    code: "FORBIDDEN",
    failure: false,
  });
  const lapsed = rules.revoke(rules.grant(STRANGER, forever("x")), "x");
  expect(gate(lapsed, "discover")).toMatchObject({ pass: false, failure: false });
  expect(gate(lapsed, "collab_request")).toMatchObject({ pass: false, failure: true });
});

test("nested terms each fall back to the tier from before them", () => {
  const nested = rules.promote(rules.promote(at("KNOWN"), "INTERNAL", 20), "PRIVILEGED", 10);
  expect([9, 10, 20].map((now) => tierOf(rules.expire(nested, now)))).toEqual([
    "PRIVILEGED",
    "INTERNAL",
    "KNOWN",
  ]);
});

test("a term never gives back a tier that was lost during it", () => {
  const lost = rules.demote(rules.promote(at("INTERNAL"), "PRIVILEGED", 10), "KNOWN", 5);
  expect(tierOf(rules.expire(lost, 10))).toBe("KNOWN");
});

test("a peer that leaves an OKR during a term ends no higher than one that waits", () => {
  fc.assert(
    fc.property(fc.constantFrom(...TIERS), fc.constantFrom(...TIERS), (base, termed) => {
      const standing = rules.promote(at(base), termed, 10);
      const early = rules.expire(rules.leaveOkr(standing), 10);
      expect(tierOf(early)).toBe(tierOf(rules.finishOkr(rules.expire(standing, 10))));
    }),
    { seed: 19 },
  );
});

/** The rules once more, with other data: a tier is the time until which it is held. */
class Model {
  until = [Infinity, 0, 0, 0];
  grants = new Map();
  /** Until when invites open each skill. They stand beside the owner's grant and never touch it. */
  invited = new Map();
  closed = new Set();
  quarantined = new Set();
  failures = 0;
  now = 1;

  get tier() {
    return this.until.findLastIndex((time) => time > this.now);
  }
  opens({ name, state, hidden, minTier }) {
    if (state !== "served" || this.closed.has(name) || this.quarantined.has(name)) return false;
    return this.grants.has(name) || this.isInvited(name) || (!hidden && this.tier >= rank(minTier));
  }
  isInvited(name) {
    return this.invited.get(name) > this.now;
  }
  raise(tier, until) {
    for (let at = 1; at <= tier; at++) this.until[at] = Math.max(this.until[at], until ?? Infinity);
  }
  cap(tier) {
    this.until = this.until.map((time, at) => (at > tier ? 0 : time));
  }
}

const skill = fc.constantFrom(...SKILLS.map(({ name }) => name));
const term = fc.option(fc.integer({ min: 1, max: 20 }));
const step = (name, ...args) => fc.tuple(fc.constant(name), ...args);
const OWN_STEPS = [
  step("fail"),
  step("fail"),
  step("call", skill),
  step("finishOkr"),
  step("wait", fc.nat(8)),
];
const OWNERS_STEPS = [
  step("promote", term),
  step("demote"),
  step("grant", skill, term, fc.option(fc.integer({ min: 1, max: 3 })), fc.option(fc.constant(1))),
  step("deny", skill),
  step("revoke", skill),
  step("quarantine", skill),
  step("release", skill),
  step("redeem", fc.option(skill), term),
];

function play(standing, model, [name, a, b, c, d]) {
  const after = (ms) => (ms === null ? null : model.now + ms);
  const { tier } = model;
  switch (name) {
    case "promote":
      if (tier === 3) return standing;
      model.raise(tier + 1, after(a));
      model.failures = 0;
      return rules.promote(standing, TIERS[tier + 1], after(a));
    case "demote":
      model.cap(Math.max(0, tier - 1));
      return rules.demote(standing, TIERS[Math.max(0, tier - 1)], model.now);
    case "grant":
      model.grants.set(a, { until: after(b) ?? Infinity, calls: c ?? Infinity, okr: d });
      model.closed.delete(a);
      model.invited.delete(a);
      return rules.grant(standing, { skill: a, until: after(b), callsLeft: c, okr: d });
    case "deny":
    case "revoke":
      model.grants.delete(a);
      model.invited.delete(a);
      model.closed[name === "deny" ? "add" : "delete"](a);
      return (name === "deny" ? rules.deny : rules.revoke)(standing, a);
    case "quarantine":
    case "release":
      model.quarantined[name === "release" ? "delete" : "add"](a);
      return (name === "release" ? rules.release : rules.quarantine)(standing, a);
    case "redeem": {
      const until = after(b) ?? Infinity;
      if (a === null) model.raise(1, until);
      else model.invited.set(a, Math.max(until, model.invited.get(a) ?? 0));
      return rules.redeem(standing, { skills: a && [a], until: after(b) });
    }
    case "fail":
      if (++model.failures === 3) {
        model.failures = 0;
        model.cap(Math.max(0, tier - 1));
        model.grants.clear();
        model.invited.clear();
      }
      return rules.fail(standing, model.now);
    case "call": {
      if (!model.opens(SKILLS.find((one) => one.name === a))) return standing;
      const held = model.grants.get(a);
      if (held && !model.isInvited(a) && --held.calls === 0) model.grants.delete(a);
      model.failures = 0;
      return rules.succeed(rules.spend(standing, a));
    }
    case "finishOkr":
      if (tier > 1) model.cap(tier - 1);
      for (const [key, { okr }] of model.grants) if (okr !== null) model.grants.delete(key);
      return rules.finishOkr(standing);
    default:
      model.now += a;
      for (const [key, { until }] of model.grants) if (until <= model.now) model.grants.delete(key);
      return rules.expire(standing, model.now);
  }
}

const openTo = (standing) =>
  SKILLS.filter((one) => access(standing, one).open).map(({ name }) => name);
const anySteps = fc.array(fc.oneof(...OWN_STEPS, ...OWNERS_STEPS), { maxLength: 60, size: "max" });

test("the rules agree with their model, and every change of access is on the record", () => {
  fc.assert(
    fc.property(anySteps, (steps) => {
      const model = new Model();
      let standing = STRANGER;
      for (const one of steps) {
        const before = standing;
        standing = JSON.parse(JSON.stringify(play(standing, model, one)));
        expect([rank(tierOf(standing)), standing.failures, openTo(standing)]).toEqual([
          model.tier,
          model.failures,
          SKILLS.filter((each) => model.opens(each)).map(({ name }) => name),
        ]);
        const moved =
          String([tierOf(before), openTo(before)]) !== String([tierOf(standing), openTo(standing)]);
        expect(!moved || changesBetween(before, standing).length > 0).toBe(true);
      }
    }),
    { seed: 20, numRuns: 400 },
  );
});

test("P3: nothing that a peer or the clock does widens its access", () => {
  fc.assert(
    fc.property(anySteps, fc.array(fc.oneof(...OWN_STEPS), { maxLength: 20 }), (past, own) => {
      const model = new Model();
      let standing = past.reduce((next, one) => play(next, model, one), STRANGER);
      for (const one of own) {
        const next = play(standing, model, one);
        expect(rank(tierOf(next))).toBeLessThanOrEqual(rank(tierOf(standing)));
        expect(openTo(standing)).toEqual(expect.arrayContaining(openTo(next)));
        standing = next;
      }
    }),
    { seed: 21, numRuns: 300 },
  );
});

test("an invite takes no call from a peer, whatever it held and whatever happens next", () => {
  const calls = fc.option(fc.integer({ min: 1, max: 3 }));
  const held = fc.tuple(term, calls, fc.option(fc.constant(1)));
  const next = fc.oneof(
    step("call", fc.constant("hidden")),
    step("wait", fc.nat(8)),
    step("finishOkr"),
  );
  /** At which steps the skill was open. */
  function openings(start, steps) {
    let [standing, now] = [start, 0];
    return steps.flatMap(([name, ms], at) => {
      if (name === "wait") standing = rules.expire(standing, (now += ms));
      if (name === "finishOkr") standing = rules.finishOkr(standing);
      if (!openTo(standing).includes("hidden")) return [];
      if (name === "call") standing = rules.spend(standing, "hidden");
      return [at];
    });
  }
  fc.assert(
    fc.property(held, term, fc.array(next), ([until, callsLeft, okr], offered, steps) => {
      const before = rules.grant(STRANGER, { skill: "hidden", until, callsLeft, okr });
      const offer = { skills: ["hidden"], until: offered };
      const alone = [before, rules.redeem(STRANGER, offer)].flatMap((one) => openings(one, steps));
      expect(openings(rules.redeem(before, offer), steps)).toEqual(expect.arrayContaining(alone));
    }),
    { seed: 22, numRuns: 400 },
  );
});

test("100 calls with no end are all still there when an invite's fortnight is over", () => {
  const hundred = rules.grant(STRANGER, { ...forever("hidden"), callsLeft: 100 });
  const during = rules.spend(rules.redeem(hundred, { skills: ["hidden"], until: 14 }), "hidden");
  const after = rules.expire(during, 14);
  expect(after.grants).toEqual(hundred.grants);
  expect(changesBetween(during, after)).toMatchObject([{ change: "one of its grants ended" }]);
});

test("a rename carries access along, and what stood under the new name never opens the skill", () => {
  const names = fc.subarray(["old", "new"]);
  const opens = (standing, name) =>
    access(standing, { name, state: "served", hidden: true, minTier: "KNOWN" }).open;
  fc.assert(
    fc.property(names, names, names, (granted, denied, quarantined) => {
      const before = { ...STRANGER, grants: granted.map(forever), denied, quarantined };
      const after = rules.renameSkill(before, "old", "new");
      const closed = [...denied, ...quarantined].includes("new");
      expect(opens(after, "new")).toBe(opens(before, "old") && !closed);
      expect(JSON.stringify(after)).not.toContain('"old"');
    }),
    { seed: 23 },
  );
});

test("an invite fails after a demotion, but not after failures that cost nothing", () => {
  const thrice = (standing) => [1, 2, 3].reduce((next) => rules.fail(next, 100), standing);
  expect(rules.mayRedeem(thrice(STRANGER), 50)).toBe(true);
  expect(rules.mayRedeem(thrice(at("KNOWN")), 50)).toBe(false);
  expect(rules.mayRedeem(thrice(rules.grant(STRANGER, forever("x"))), 50)).toBe(false);
  expect(rules.mayRedeem(thrice(at("KNOWN")), 150)).toBe(true);
  expect(rules.mayRedeem(rules.dismiss({ ...STRANGER, blocked: true }), 150)).toBe(false);
});
