// P10: what a statement says of jobs, and that no month's bill passes its cap.
import { HOUR, MINUTE } from "@skapi/protocol/units";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { withClock } from "../src/clocks.ts";
import { FaultProxy } from "../src/fault-proxy.ts";
import { serveTemplate } from "../src/holding.ts";
import { connect, Net } from "../src/net.ts";
import { settledStatements, sharedLines } from "../src/statements.ts";
import { waitFor } from "../src/wait.ts";

const QUESTION = { calls: [{ name: "AskUserQuestion", input: { question: "Which?" } }] };
const LOOK = { calls: [{ name: "Glob", input: { pattern: "*" } }] };
const REFUSED = { status: 401, error: "No." };
const net = new Net();
let model, link, owner, caller;

const wait = ({ job }) => caller.control("jobs/wait", { job });
const resume = ({ job }) => caller.control("jobs/resume", { job }).then(wait);

/** The lines of these calls, once both sides have the same statement. */
async function linesOf(...calls) {
  const { earned, spent } = await settledStatements(owner, caller);
  expect(sharedLines(spent)).toEqual(sharedLines(earned));
  return earned.lines.filter((line) => calls.some(({ job }) => job === line.job));
}

async function setPrice(skill, price = { amount: "2", currency: "USD" }) {
  await owner.control("prices/set", { skill, price });
  await caller.control("discover", { peer: "owner", accept: true });
}

function turn(skill, reply, more = {}) {
  model.script = ({ toolResults }) => (toolResults.length === 0 ? LOOK : reply);
  return caller.control("call", { peer: "owner", skill, input: { request: "Go." }, ...more });
}

beforeAll(async () => {
  model = await startStubModel();
  link = await FaultProxy.start(await net.relayUrl());
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env, network: link.url }),
    net.agent("caller", { network: link.url }),
  ]);
  await owner.serve(["dollars", "euros"].map((name) => net.skill(name, { body: "Answer." })));
  await connect(caller, owner);
  await setPrice("dollars");
  await setPrice("euros", { amount: "0.3", currency: "EUR" });
});
afterAll(() => Promise.all([net.close(), model.stop(), link?.close()]));

test("a statement has one line for a job, marks a cut-off, and keeps currencies apart", async () => {
  const { session } = await turn("dollars", QUESTION, { session: true });
  await turn("dollars", QUESTION, { session });
  const asked = await turn("dollars", "Done.", { session });
  const euros = await turn("euros", "Done.");
  const cut = await turn("dollars", { cutOff: "Half an" });

  const { earned, spent } = await settledStatements(owner, caller);
  expect(sharedLines(spent)).toEqual(sharedLines(earned));
  expect(earned.lines.map(({ job, unfinished }) => [job, unfinished])).toEqual([
    [asked.job, false],
    [euros.job, false],
    [cut.job, true],
  ]);
  expect(earned.earned).toMatchObject([
    { total: "0.30", currency: "EUR", calls: 1, unfinished: 0 },
    { total: "4.00", currency: "USD", calls: 2, unfinished: 1 },
  ]);
  for (const [agent, peer] of [
    [owner, "caller"],
    [caller, "owner"],
  ]) {
    const [table, page, csv] = await Promise.all(
      [[], ["--html"], ["--csv"]].map(async (form) => {
        const args = ["statement", peer, "--since", "2000-01-01", ...form];
        return (await agent.succeed(args)).stdout;
      }),
    );
    // Each currency's total stands under its own lines.
    const inOrder = [
      euros.job,
      "0.30 EUR",
      "0.30 EUR",
      asked.job,
      cut.job,
      "4.00 USD",
      "Unfinished",
    ];
    for (const text of [table, page]) expect(text).toMatch(new RegExp(inOrder.join(".*"), "s"));
    for (const text of [table, page])
      expect(text.match(/^.*\bunfinished.*$/gm)).toEqual([expect.stringContaining(cut.job)]);
    const rows = csv
      .trim()
      .split("\n")
      .map((row) => row.split(","));
    expect(rows.map((cells) => [cells[3], cells[6], cells[10]].join())).toEqual([
      "job,currency,unfinished",
      `${euros.job},EUR,false`,
      `${asked.job},USD,false`,
      `${cut.job},USD,true`,
    ]);
  }
});

test("an answer that failed before its first step reaches the model when the job is resumed", async () => {
  const { session } = await turn("dollars", QUESTION, { session: true });
  const answer = { session, input: { request: "The green one." } };
  const failed = await turn("dollars", REFUSED, answer).catch((error) => error);
  const again = await resume(failed).catch((error) => error);
  model.script = () => "Done.";
  const last = await resume(again);
  expect(last.output).toEqual({ result: "Done." });
  expect(JSON.stringify(model.requests.at(-1).body).match(/green one/g)).toHaveLength(1);
  expect(await linesOf(failed, again, last)).toMatchObject([{ amount: "2.00" }]);
});

test("a job whose cut-off result was lost, and which is resumed, has one line", async () => {
  const answer = Promise.withResolvers();
  model.script = () => answer.promise;
  const call = { peer: "owner", skill: "dollars", input: { request: "Go." }, timeoutMs: 8000 };
  const lost = await caller.control("jobs/start", call);
  await waitFor(async () => (await caller.control("jobs/watch", { job: lost.job })).acceptedAt);
  link.refuse();
  answer.resolve({ cutOff: "Half an" });
  await expect(wait(lost)).rejects.toMatchObject({ code: "OUTCOME_UNKNOWN" });
  const { earned } = await owner.control("statement", { since: "2000-01-01", currency: "USD" });
  expect(earned).toMatchObject([{ unconfirmed: 1 }]);
  await link.heal();
  model.script = () => "Done.";
  const last = await resume(lost);
  expect(await linesOf(lost, last)).toMatchObject([{ job: last.job, status: "charged" }]);
});

test("a resumption that is all withheld ends the cut-off on both sides", async () => {
  const words = secretWords(200, 29);
  await owner.serve([net.skill("rules", { body: prose(words) })]);
  await setPrice("rules");
  const cut = await turn("rules", { cutOff: words.slice(0, 48).join(" ") });
  model.script = () => words.slice(100, 110).join(" ");
  expect((await resume(cut)).output).toEqual({ result: "[withheld]" });
  expect(await linesOf(cut)).toMatchObject([{ unfinished: false }]);
});

test("a long, a held and a resumed job each count for the month whose bill they are on", async () => {
  const midnight = Date.UTC(new Date().getUTCFullYear(), new Date().getUTCMonth() + 2);
  const goTo = (time) => {
    const ahead = time - Date.now();
    return Promise.all([owner, caller].map((agent) => withClock(net, agent, ahead)));
  };
  const setCap = (amount) =>
    caller.control("peers/cap", { peer: "owner", cap: { amount, currency: "USD" } });
  const refusal = { code: "PRICE_NOT_ACCEPTED", message: expect.stringContaining("4.00 of your") };
  const template = await serveTemplate(net, owner);
  await setPrice(template.name);
  await goTo(midnight - 20 * MINUTE);
  await setCap("4");

  await turn("dollars", "Done.");
  const held = await turn(template.name, template.clause).catch((error) => error);
  const cut = await turn("dollars", REFUSED).catch((error) => error);
  expect([held.code, cut.resumable]).toEqual(["HELD", true]);
  const answer = Promise.withResolvers();
  model.script = ({ user }) => (user.includes("Long") ? answer.promise : "Done.");
  const call = { peer: "owner", skill: "dollars", input: { request: "Go." } };
  const long = await caller.control("jobs/start", {
    ...call,
    input: { request: "Long." },
    timeoutMs: 5 * HOUR,
  });
  await waitFor(() => model.requests.at(-1).user.includes("Long"));

  await goTo(midnight + 6 * MINUTE);
  await caller.control("call", call);
  await expect(caller.control("call", call)).rejects.toMatchObject(refusal);
  answer.resolve("Done.");
  await wait(long);
  await owner.control("held/release", { job: held.job });
  await expect(wait(held)).rejects.toMatchObject(refusal);
  await expect(resume(cut)).rejects.toMatchObject(refusal);
  await setCap("8");
  await Promise.all([wait(held), resume(cut)]);

  await settledStatements(owner, caller);
  const bills = await Promise.all([owner, caller].map((agent) => agent.control("statement", {})));
  const { cap } = await caller.control("peers/cap", { peer: "owner" });
  expect([bills[0].earned[0].total, bills[1].spent[0].total, cap.used]).toEqual(
    Array(3).fill("8.00"),
  );
});
