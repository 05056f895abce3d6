import { join } from "node:path";
import { DAY, MINUTE } from "@skapi/protocol/units";
import { Lab } from "@skapi/workspace/lab";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { statementLines } from "../../shared/records/statement.ts";
import { Store } from "../../shared/store/store.ts";
import { checkAgreed } from "./agreement.ts";
import { capOf, dropCharge, pay, reserve, setCap } from "./spending.ts";

const MIDNIGHT = Date.UTC(2031, 1);
const [PRICE, CAP] = ["1", "3"].map((amount) => ({ amount, currency: "USD" }));

function openStore() {
  const lab = new Lab();
  const store = new Store(join(lab.dir, "core.db"), expect.unreachable);
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(async () => {
    vi.useRealTimers();
    await store.close();
    lab[Symbol.dispose]();
  });
  return store;
}

function begin(store, job) {
  const quote = { ...job, price: PRICE, accepted: PRICE, cap: capOf(store, job.peer) };
  checkAgreed(quote);
  reserve(store, job, PRICE);
}

test("no month's bill passes the cap, whenever jobs begin, are charged and arrive", () => {
  const store = openStore();
  const step = fc.record({
    act: fc.constantFrom("begin", "begin", "charge", "charge", "arrive", "arrive", "fail"),
    which: fc.nat(),
    after: fc.constantFrom(0, 0, 0, 0, 0, 0, MINUTE, MINUTE, 14 * DAY),
  });
  const skew = fc.integer({ min: -4 * MINUTE, max: 4 * MINUTE });
  let [runs, fullMonths] = [0, 0];
  const property = fc.property(fc.array(step, { minLength: 60 }), skew, (steps, ahead) => {
    const peer = `peer-${runs++}`;
    const [running, sent, ownersBill] = [[], [], []];
    const arrive = ({ job, time }) => pay(store, job, { ...PRICE, job: job.id, time }, job.id);
    vi.setSystemTime(MIDNIGHT - 4 * MINUTE);
    setCap(store, peer, CAP);
    for (const [at, { act, which, after }] of steps.entries()) {
      vi.setSystemTime(Date.now() + after);
      const take = (from) => from.splice(which % from.length, 1);
      if (act === "arrive") take(sent).forEach(arrive);
      if (act === "fail") for (const { id } of take(running)) dropCharge(store, peer, id);
      if (act === "charge") {
        const made = take(running).map((job) => ({ job, time: Date.now() + ahead }));
        for (const list of [sent, ownersBill]) list.push(...made);
      }
      if (act !== "begin") continue;
      const job = { id: `job-${at}`, peer, skill: "work" };
      try {
        begin(store, job);
        running.push(job);
      } catch (error) {
        if (error.code !== "PRICE_NOT_ACCEPTED") throw error;
      }
    }
    sent.forEach(arrive);

    const months = ownersBill.map(({ time }) => new Date(time).toJSON().slice(0, 7));
    const lines = statementLines(store, "spent", { peer, currency: null, since: 0, before: 9e15 });
    expect(lines.map(({ time }) => time.slice(0, 7))).toEqual(months);
    const bills = Object.values(Object.groupBy(months, String)).map(({ length }) => length);
    expect(Math.max(...bills)).toBeLessThanOrEqual(3);
    fullMonths += bills.filter((jobs) => jobs === 3).length;
  });
  fc.assert(property, { seed: 29, numRuns: 100 });
  expect(fullMonths).toBeGreaterThan(50);
});

test("a full month refuses for five minutes into the next, and says why", () => {
  const store = openStore();
  const job = (id) => ({ id, peer: "owner", skill: "work" });
  vi.setSystemTime(MIDNIGHT - DAY);
  setCap(store, "owner", PRICE);
  begin(store, job("a"));
  pay(store, job("a"), { ...PRICE, job: "a", time: Date.now() }, "a");
  vi.setSystemTime(MIDNIGHT + 4 * MINUTE);
  expect(() => begin(store, job("b"))).toThrow("both months");
  vi.setSystemTime(MIDNIGHT + 5 * MINUTE);
  expect(capOf(store, "owner")).toEqual({ ...PRICE, used: "0.00" });
});

test("a retry whose job was forgotten leaves that job's charge in its month", () => {
  const store = openStore();
  const charge = { ...PRICE, job: "first", time: MIDNIGHT - DAY };
  for (const [id, now] of [
    ["first", MIDNIGHT - DAY],
    ["retry", MIDNIGHT + DAY],
  ]) {
    vi.setSystemTime(now);
    const job = { id, peer: "owner", skill: "work" };
    begin(store, job);
    pay(store, job, charge, charge.job);
  }
  const all = { peer: "owner", currency: null, since: 0, before: 9e15 };
  expect(statementLines(store, "spent", all)).toMatchObject([
    { job: "first", time: "2031-01-31T00:00:00.000Z" },
  ]);
});

test("a job whose name its owner has put on another's charge is still paid once", () => {
  const store = openStore();
  const [first, held] = ["first", "held"].map((id) => ({ id, peer: "owner", skill: "tdd" }));
  setCap(store, "owner", CAP);
  for (const job of [first, held]) {
    begin(store, job);
    pay(store, job, { ...PRICE, job: held.id, time: Date.now() }, held.id);
  }
  expect(Number(capOf(store, "owner").used)).toBe(1);
});
