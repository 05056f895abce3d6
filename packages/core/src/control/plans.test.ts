// P3, over sequences of acts, failures, OKRs, invites and time.

import { TIERS } from "@skapi/protocol/tier";
import { DAY, MINUTE } from "@skapi/protocol/units";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { OwnerLab, SKILLS } from "./owner-lab.ts";

const START = Date.UTC(2030, 0);
const TICK = MINUTE / 2;
const LONGEST = 12;
const INBOXES = ["a", "b", "c"].map((letter) => letter.repeat(64));
let now;

beforeEach(() => void vi.spyOn(Date, "now").mockImplementation(() => now));
afterEach(() => vi.restoreAllMocks());

/**
 * What the owner has been told, and nothing of tiers or entries: for each peer's name, slips that
 * each let it call one skill until a time, for a number of calls, or while an OKR lasts.
 */
class Told {
  slips = new Map();
  /** For each identity: the name that it counts under, and the team invite that it came by. */
  identities = new Map();

  ofPeers({ peers }) {
    for (const { id, name, blocked, outlook } of peers) {
      if (INBOXES.includes(id) && name !== id && !this.identities.has(id))
        this.identities.set(id, { name });
      if (!blocked && name !== id) this.slips.set(name, slipsIn(outlook));
    }
  }

  ofRedemption(inbox, name, made) {
    const { team, skills, accessMs, calls, given } = made.shown;
    const until = accessMs === null ? Infinity : now + accessMs;
    const gift = (skills ?? ["known"]).map((skill) => ({ skill, until, calls: calls ?? Infinity }));
    // What was given to a name before anyone had it was for whoever redeems its invite.
    const awaited = made.shown.name !== name && !this.hasConnected(made.shown.name);
    const isNew = team ? !given && made.usedBy.size === 0 : !made.usedBy.has(inbox);
    this.slips.set(name, [
      ...(this.slips.get(name) ?? []),
      ...(awaited ? structuredClone(this.slips.get(made.shown.name) ?? []) : []),
      ...(isNew ? gift : []),
    ]);
    made.usedBy.add(inbox);
    const before = this.identities.get(inbox);
    const by = before?.name === name && !before.by ? undefined : team && made.id;
    this.identities.set(inbox, { name, by });
  }

  hasConnected(name) {
    return this.identities.values().some((identity) => identity.name === name);
  }

  forget(isGone) {
    for (const [inbox, identity] of this.identities)
      if (isGone(identity)) this.identities.delete(inbox);
  }

  slipsOf(inbox) {
    const held = this.slips.get(this.identities.get(inbox)?.name) ?? [];
    return held.filter(({ until, calls }) => until > now && calls > 0);
  }

  spend(inbox, skill) {
    const held = this.slipsOf(inbox).filter((slip) => slip.skill === skill);
    if (held.some(({ calls }) => calls === Infinity)) return;
    held.sort((a, b) => a.until - b.until || !a.okr - !b.okr)[0].calls--;
  }
}

function slipsIn({ open }) {
  return open.flatMap(({ skill, ways }) =>
    ways.map(({ until, callsLeft, okrs }) => ({
      skill,
      until: until === null ? Infinity : Date.parse(until),
      calls: callsLeft ?? Infinity,
      okr: okrs[0],
    })),
  );
}

const maybe = (arbitrary, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const inbox = fc.constantFrom(...INBOXES);
const name = fc.constantFrom("acme", "ci");
const peer = fc.oneof(inbox, fc.constant(INBOXES[0]), name);
const skill = fc.constantFrom(...SKILLS.map((one) => one.name));
const okr = fc.constantFrom("one", "two");
const term = maybe(fc.integer({ min: 1, max: LONGEST }).map((ticks) => ticks * TICK));
const calls = maybe(fc.integer({ min: 1, max: 3 }));
const tier = maybe(fc.constantFrom(...TIERS), 4);
const step = (kind, ...args) => fc.tuple(fc.constant(kind), ...args);
/** The owner confirms most previews at once, and leaves some for later. */
const change = (route, input, late = fc.nat(3).map((draw) => draw === 0)) =>
  step("change", fc.constant(route), fc.record(input), late);

const promotion = change("trust/promote", { peer, to: tier, forMs: term, okr: maybe(okr) });
const opening = step("open", okr, term, fc.uniqueArray(peer, { maxLength: 2 }));
const falls = (late) => [
  step("fail", inbox),
  step("leave", inbox),
  step("call", inbox, skill),
  step("remove", peer),
  change("trust/demote", { peer, to: tier }, late),
  change("trust/deny", { peer, skill }, late),
  change("trust/okr-done", { target: okr }, late),
  change("trust/okr-done", { target: peer, okr: maybe(okr) }, late),
  change("invites/revoke", { invite: name }, late),
];
const anySteps = fc.array(
  fc.oneof(
    { weight: 6, arbitrary: promotion },
    { weight: 3, arbitrary: opening },
    { weight: 4, arbitrary: step("redeem", inbox, fc.nat()) },
    { weight: 6, arbitrary: step("call", inbox, skill) },
    { weight: 2, arbitrary: step("wait", fc.nat(4)) },
    { weight: 4, arbitrary: step("confirm", fc.nat()) },
    {
      weight: 3,
      arbitrary: change("trust/grant", {
        peer,
        skill,
        forMs: term,
        calls,
        okr: maybe(okr),
        replaces: maybe(fc.constant([])),
      }),
    },
    {
      weight: 3,
      arbitrary: change("invites/create", {
        name,
        skills: maybe(fc.uniqueArray(skill, { minLength: 1, maxLength: 2 }), 3),
        accessMs: term,
        calls: maybe(calls),
        team: fc.boolean(),
        uses: maybe(fc.constant(2)),
      }),
    },
    change("trust/revoke", { peer, skill }),
    change("peers/block", { peer: name, blocked: fc.boolean() }),
    ...falls().map((arbitrary) => ({ weight: 1, arbitrary })),
  ),
  { minLength: 10, maxLength: 50, size: "max" },
);

class World extends OwnerLab {
  told = new Told();
  previews = [];
  invites = [];
  counts = { commits: 0, late: 0, refused: 0, calls: 0, redeemed: 0 };

  async confirm(shown) {
    const { answer } = (await this.ask("changes/commit", { preview: shown.id })) ?? {};
    if (answer === undefined) this.counts.refused++;
    if (answer === undefined || shown.isDone) return;
    shown.isDone = true;
    this.counts.commits++;
    this.told.ofPeers(shown);
    if (shown.invite) this.invites.push({ ...answer, shown: shown.invite, usedBy: new Set() });
    for (const { id } of answer.invites ?? []) this.told.forget(({ by }) => by === id);
  }

  async play([kind, a, b, c]) {
    const { told } = this;
    if (kind === "wait") now += a * TICK;
    if (kind === "fail") for (let times = 0; times < 3; times++) this.fail(a);
    if (kind === "open") {
      const deadline = b && new Date(now + b).toISOString();
      await this.ask("okr/open", { name: a, deadline, peers: c });
    }
    if (kind === "change") {
      const shown = await this.ask("changes/preview", { route: a, input: b });
      if (shown) this.previews.push(shown);
      if (shown && !c) await this.confirm(shown);
    }
    if (kind === "confirm" && this.previews.length > 0) {
      this.counts.late++;
      await this.confirm(this.previews.at(-1 - (a % Math.min(3, this.previews.length))));
    }
    if (kind === "redeem" && this.invites.length > 0) {
      const made = this.invites[b % this.invites.length];
      const joined = this.redeem(a, made.invite);
      if (joined !== undefined) told.ofRedemption(a, joined, made);
      if (joined !== undefined) this.counts.redeemed++;
    }
    if (kind === "call" && this.call(a, b)) {
      this.counts.calls++;
      told.spend(a, b);
    }
    if (kind === "leave") {
      this.leaveOkrs(a);
      for (const slip of told.slipsOf(a)) if (slip.okr) slip.calls = 0;
    }
    if (kind === "remove") {
      const wasPeer = (await this.ask("trust/show", { peer: a }))?.state !== "removed";
      const { peer: removed } = (await this.ask("peers/remove", { peer: a })) ?? {};
      told.identities.delete(removed?.id);
      if (!wasPeer) return;
      told.slips.delete(removed?.name);
      told.forget((identity) => identity.name === removed?.name);
    }
  }
}

test("no peer can call a skill that the previews did not show", async () => {
  const totals = {};
  await fc.assert(
    fc.asyncProperty(anySteps, async (steps) => {
      now = START;
      using world = new World();
      for (const one of [...steps, ...Array(LONGEST).fill(["wait", 1])]) {
        await world.play(one);
        for (const id of INBOXES) {
          const shown = world.told.slipsOf(id).map((slip) => slip.skill);
          expect(shown, `${id[0]} after ${JSON.stringify(one)}`).toEqual(
            expect.arrayContaining(world.openTo(id)),
          );
        }
      }
      for (const [key, count] of Object.entries(world.counts))
        totals[key] = (totals[key] ?? 0) + count;
    }),
    { seed: 25, numRuns: 200 },
  );
  // A daemon that refused everything would pass too.
  for (const [what, total] of Object.entries(totals)) expect(total, what).toBeGreaterThan(20);
});

test("a peer can call just what its last preview showed, for just as long", async () => {
  const inboxOnly = fc.record({
    peer: fc.constant(INBOXES[0]),
    to: tier,
    forMs: term,
    okr: maybe(okr),
  });
  await fc.assert(
    fc.asyncProperty(anySteps, inboxOnly, async (steps, input) => {
      now = START;
      using world = new World();
      for (const one of steps) await world.play(one);
      const shown = await world.ask("changes/preview", { route: "trust/promote", input });
      fc.pre(shown !== undefined);
      await world.confirm(shown);
      for (let tick = 0; tick <= LONGEST; tick++, now += TICK) {
        const promised = slipsIn(shown.peers[0].outlook).filter(({ until }) => until > now);
        expect(world.openTo(INBOXES[0])).toEqual([...new Set(promised.map((slip) => slip.skill))]);
      }
    }),
    { seed: 26, numRuns: 100 },
  );
});

/** What each identity can call at each later time, if nothing more is done. */
async function laterOn(steps) {
  now = START;
  using world = new World();
  for (const one of steps) await world.play(one);
  return Array.from({ length: LONGEST + 1 }, () => {
    const open = INBOXES.flatMap((id) => world.openTo(id).map((one) => `${id[0]} ${one}`));
    now += TICK;
    return open;
  });
}

const atOnce = fc.constant(false);
const first = fc.constant(INBOXES[0]);
/** One peer with many tiers and OKRs, where the order of two ends matters most. */
const layered = fc
  .tuple(
    fc.tuple(
      ...["one", "two"].map((one) =>
        step("open", fc.constant(one), term, fc.constant([INBOXES[0]])),
      ),
    ),
    fc.array(change("trust/promote", { peer: first, forMs: term, okr: maybe(okr) }, atOnce), {
      minLength: 2,
      maxLength: 5,
    }),
  )
  .map((parts) => parts.flat());

test.for([
  ["any past", anySteps, fc.oneof(...falls(atOnce))],
  [
    "layered tiers",
    layered,
    fc.oneof(change("trust/okr-done", { target: okr }, atOnce), step("leave", first)),
  ],
])("no fall opens anything at any later time, after %s", async ([, past, anyFall]) => {
  let closing = 0;
  await fc.assert(
    fc.asyncProperty(past, anyFall, async (steps, fall) => {
      const [without, withFall] = [await laterOn(steps), await laterOn([...steps, fall])];
      withFall.forEach((open, tick) => expect(without[tick]).toEqual(expect.arrayContaining(open)));
      closing += Number(String(without) !== String(withFall));
    }),
    { seed: 27, numRuns: 300 },
  );
  expect(closing).toBeGreaterThan(20);
});

test("promote and okr-done with no options are the paper's Algorithm 1", async () => {
  const events = fc.constantFrom(
    "promote",
    "promote",
    "okr_done",
    "failure",
    "failure",
    "success",
    "join",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(events, { maxLength: 40, size: "max" }), async (sequence) => {
      now = START;
      using lab = new OwnerLab();
      const [id] = INBOXES;
      await lab.ask("trust/promote", { peer: id });
      let [level, failures] = [1, 0];
      for (const event of sequence) {
        if (event === "join") await lab.ask("okr/open", { name: "work", peers: [id] });
        if (event === "promote") {
          await lab.ask("trust/promote", { peer: id });
          [level, failures] = [Math.min(3, level + 1), 0];
        }
        if (event === "okr_done") {
          await lab.ask("trust/okr-done", { target: id });
          if (level > 1) level--;
        }
        if (event === "failure") {
          lab.fail(id);
          if (++failures === 3) [level, failures] = [Math.max(0, level - 1), 0];
        }
        if (event === "success" && lab.call(id, "known")) failures = 0;
        expect(await lab.ask("trust/show", { peer: id })).toMatchObject({
          tier: TIERS[level],
          failures,
        });
      }
    }),
    { seed: 28, numRuns: 60 },
  );
});

test.for([
  ["owner", 1],
  ["owner", -1],
  ["failures", -1],
])(
  "a demotion by %s voids only earlier invites, if the clock steps by %d days",
  async ([by, days]) => {
    using lab = new OwnerLab();
    const [inbox] = INBOXES;
    const invite = async () => (await lab.ask("invites/create", { uses: 2 })).invite;
    now = START;
    const name = lab.redeem(inbox, await invite());
    const earlier = await invite();
    now += days * DAY;
    if (by === "owner") await lab.ask("trust/demote", { peer: name });
    else for (let n = 0; n < 3; n++) lab.fail(inbox);
    now -= 2 * DAY;
    const later = await invite();
    expect([lab.redeem(inbox, earlier), lab.openTo(inbox)]).toEqual([undefined, []]);
    expect([lab.redeem(inbox, later), lab.openTo(inbox)]).toEqual([name, ["known"]]);
  },
);

test("a halt also revokes an invite that only a leap of the clock has ended", async () => {
  using lab = new OwnerLab();
  now = START;
  const { invite } = await lab.ask("invites/create", { name: "late" });
  now += 400 * DAY;
  lab.halt(START);
  now = START;
  expect(lab.redeem(INBOXES[0], invite)).toBeUndefined();
});
