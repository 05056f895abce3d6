// The model here is the provider's bill and the caller's payments. It knows nothing of the rule.
import { setImmediate } from "node:timers/promises";
import { parseConfig } from "@skapi/host/home/config";
import { copyTables } from "@skapi/host/home/database";
import { DAY } from "@skapi/protocol/units";
import { seeded } from "@skapi/testkit/prose";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { MIGRATIONS } from "../../shared/store/migrations.ts";
import { tablesOf } from "../catalog/offline.ts";
import { usageReport } from "../records/usage-report.ts";
import { Usage } from "../records/usage.ts";
import { Costs } from "./costs.ts";
import { JobPurse } from "./job-purse.ts";

const USD = 1e9;
const database = copyTables("", MIGRATIONS, []);
const today = () => Math.floor(Date.now() / DAY);
/** 5 USD for a million tokens in, and 25 for a million out. */
const billFor = (input, output) => input * 5000 + output * 25_000;

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2027, 0, 5, 12) }));
afterEach(() => void vi.useRealTimers());

function tokens(input, output, isEstimate) {
  return { model: "m", input, output, cached: 0, cost: billFor(input, output), isEstimate };
}

/** An owner, one account that calls it, and the owner's provider. */
class World {
  jobs = [];
  log = [];
  store = { ...tablesOf(database.exec("BEGIN")), committed: async () => {} };

  constructor(id, settings = "") {
    this.peer = { id, name: id };
    this.config = parseConfig(settings, "");
    this.boot();
  }

  [Symbol.dispose]() {
    database.exec("ROLLBACK");
  }

  /** As after a crash: nothing that was under way is heard of again. */
  boot() {
    for (const job of this.jobs) Object.assign(job, { call: undefined });
    const { config, store } = this;
    const [peers, ownerLog] = [{ get: () => this.peer }, { record: (one) => this.log.push(one) }];
    this.costs = new Costs({ config, store, usage: new Usage(store, config), peers, ownerLog });
  }

  /** Undefined if it is refused. */
  start(job = { id: `j${this.jobs.length}`, requests: [], paid: 0 }) {
    const isNew = !this.jobs.includes(job);
    if (this.costs.refusal(this.peer, { isNew, asksModel: true, isPriced: false })) return;
    if (isNew) this.jobs.push(job);
    const spender = { job: job.id, peer: this.peer, skill: "s", version: "1" };
    const purse = new JobPurse(this, spender, () => ({ [Symbol.dispose]() {} }));
    job.call = { purse, stop: new AbortController(), sent: [], waiting: 0 };
    return job;
  }

  async ask(job, input) {
    const { call } = job;
    const quote = { input, output: 128_000, at: (a, b) => tokens(a, b, true) };
    call.waiting++;
    const drawn = await call.purse.draw(quote, "work", call.stop.signal).catch(() => undefined);
    call.waiting--;
    if (drawn?.ok === false) call.refusal = drawn.error;
    if (!drawn?.ok) return;
    // Until it has answered, the provider may write all that it was allowed to.
    const { output } = drawn.value;
    const request = { input, output, day: today(), bill: billFor(input, output), ...drawn.value };
    job.requests.push(request);
    call.sent.push(request);
  }

  answer({ call }, output) {
    const request = call.sent.shift();
    if (request === undefined) return;
    const used = tokens(request.input, Math.min(output, request.output), false);
    request.bill = used.cost;
    request.settle(used);
  }

  end(job) {
    const { stop, sent, purse } = job.call;
    stop.abort();
    purse[Symbol.dispose]();
    for (const { settle, input, output } of sent) settle(tokens(input, output, true));
    job.call = undefined;
  }

  charge(job, amount, currency = "USD") {
    const whose = { account: this.peer.id, sender: "s", job: job.id, time: Date.now() };
    job.charge = { ...whose, amount: String(amount), currency };
    job.status = "unconfirmed";
    this.costs.noteCharge(job.id, job.charge);
  }

  receipt(job, status) {
    if (job.status === undefined || job.status === "charged" || job.status === status) return;
    this.costs.noteStatus(job.charge, job.status, status);
    job.status = status;
    if (status === "charged" && this.peer.id !== "strangers") job.paid = job.charge.amount * USD;
  }

  /** What the owner is out of pocket for today, if the caller walks away now. */
  loss() {
    const losses = this.jobs.map((job) =>
      Math.max(0, Math.min(billOf(job, today()), billOf(job) - job.paid)),
    );
    return losses.reduce((sum, one) => sum + one, 0) / USD;
  }

  /** One job that costs so much, and ends. */
  async run(usd) {
    const job = this.start();
    await this.ask(job, usd * 200_000);
    this.answer(job, 0);
    this.end(job);
    return job;
  }
}

function billOf({ requests }, day) {
  return requests.reduce((sum, one) => sum + (one.day === (day ?? one.day) ? one.bill : 0), 0);
}

function act(world, next) {
  const running = world.jobs.filter(({ call }) => call);
  const [job, any] = [running, world.jobs].map((jobs) => jobs[next(jobs.length || 1)]);
  const roll = next(200);
  if (roll < 30 || job === undefined) world.start();
  else if (roll < 100) void world.ask(job, 1 + next([2000, 100_000, 1_000_000][next(3)]));
  else if (roll < 150) world.answer(job, next(next(4) === 0 ? 128_000 : 2000));
  else if (roll < 165) world.end(job);
  else if (roll < 180) {
    if (job.status === undefined) world.charge(job, [0.01, 2, 50][next(3)]);
    world.end(job);
  } else if (roll < 192) world.receipt(any, next(3) === 0 ? "not_received" : "charged");
  else if (roll < 197) {
    if (any.call === undefined) world.start(any);
  } else if (roll < 199) world.boot();
  else vi.setSystemTime(Date.now() + DAY);
}

test.for([
  ["a peer", 20],
  ["strangers", 2],
])("P10: nothing that %s may do passes the two limits combined", async ([id, limit]) => {
  let [mostLost, dearest] = [0, 0];
  for (let seed = 1; seed <= 25; seed++) {
    const next = seeded(seed * 7919);
    using world = new World(id);
    for (let at = 0; at < 300; at++) {
      act(world, next);
      await setImmediate();
      mostLost = Math.max(mostLost, world.loss());
      expect(mostLost, `seed ${seed}, act ${at}`).toBeLessThanOrEqual(2 * limit);
    }
    dearest = Math.max(dearest, ...world.jobs.map((job) => billOf(job) / USD));
    // Every request is in the usage, also one that a crash has cut short.
    world.boot();
    const counted = Number(usageReport(world.store, [], {})[0].cost);
    expect(counted).toBeCloseTo(world.jobs.reduce((sum, job) => sum + billOf(job), 0) / USD, 5);
  }
  expect(dearest).toBeLessThanOrEqual(limit);
  // The runs have come near enough to test the limits.
  expect([mostLost > 1.7 * limit, dearest > 0.85 * limit]).toEqual([true, true]);
});

test("paid jobs side by side all finish, in any order and however late the receipts come", async () => {
  for (let seed = 1; seed <= 8; seed++) {
    const next = seeded(seed * 104_729);
    using world = new World("client");
    // Each costs up to 14 USD, and all together several times the two limits.
    const jobs = Array.from({ length: 20 }, () =>
      Object.assign(world.start(), { left: 5 + next(9) }),
    );
    for (let acts = 0; jobs.some(({ status }) => status !== "charged"); acts++) {
      expect(acts, `seed ${seed} is stuck`).toBeLessThan(50_000);
      const job = jobs[next(jobs.length)];
      const { call } = job;
      if (call === undefined) {
        if (next(5) === 0) world.receipt(job, "charged");
      } else if (call.sent.length > 0) world.answer(job, next(3000));
      else if (call.waiting > 0) continue;
      else if (job.left-- > 0) {
        expect([call.refusal, call.purse.whyLow()]).toEqual([undefined, undefined]);
        void world.ask(job, 200_000);
      } else {
        expect(call.refusal).toBeUndefined();
        world.charge(job, 15);
        world.end(job);
      }
      await setImmediate();
      expect(world.loss()).toBeLessThanOrEqual(40);
    }
    expect([world.loss(), world.costs.warnings()]).toEqual([0, []]);
  }
});

test("what is above a job's price is unpaid, and so is a price whose rate is not given", async () => {
  using world = new World("client");
  const [cheap, foreign] = [await world.run(15), await world.run(15)];
  expect(world.log).toMatchObject([
    { event: "limited", reason: expect.stringContaining("limits.unpaid_cost") },
  ]);
  world.charge(cheap, 9);
  world.charge(foreign, 2, "EUR");
  for (const job of [cheap, foreign]) world.receipt(job, "charged");
  expect(world.start()).toBeUndefined();
  expect(world.costs.warnings()).toMatchObject([
    { message: expect.stringMatching(/^client: .*20\.00 USD today/) },
  ]);
  world.costs.setRate("EUR", "0.5");
  expect(world.start()).toBeUndefined();
  world.costs.setRate("EUR", "0.51");
  expect(world.start()).toBeDefined();
});

test("a new day has new room, and a job's own limit outlasts it", async () => {
  using world = new World("client", "peers: { client: { unpaid_cost: 10 } }");
  const job = await world.run(12);
  expect(world.start()).toBeUndefined();
  vi.setSystemTime(Date.now() + DAY);
  world.boot();
  expect(world.start()).toBeDefined();
  await world.ask(world.start(job), 12 * 200_000);
  expect(job.call.refusal).toMatch(/limits\.job_cost/);
});

test("a review has room that the work cannot use", async () => {
  using world = new World("client");
  const job = world.start(await world.run(17));
  await world.ask(job, 300_000);
  expect(job.call.refusal).toMatch(/limits\.job_cost/);
  const quote = { input: 300_000, output: 128_000, at: (a, b) => tokens(a, b, true) };
  const { value } = await job.call.purse.draw(quote, "review", job.call.stop.signal);
  expect(value.output).toBe(16_000);
});
