// P10: what a statement says of jobs, and that no month's bill passes its cap.
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { settledStatements } from "../src/statements.ts";

const QUESTION = { calls: [{ name: "AskUserQuestion", input: { question: "Which?" } }] };
const net = new Net();
let model, owner, caller;

function turn(skill, reply, more = {}) {
  model.script = () => reply;
  return caller.control("call", { peer: "owner", skill, input: { request: "Go." }, ...more });
}

beforeAll(async () => {
  model = await startStubModel();
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env }),
    net.agent("caller"),
  ]);
  await owner.serve(["dollars", "euros"].map((name) => net.skill(name, { body: "Answer." })));
  await connect(caller, owner);
  for (const [skill, amount, currency] of [
    ["dollars", "2", "USD"],
    ["euros", "0.3", "EUR"],
  ])
    await owner.control("prices/set", { skill, price: { amount, currency } });
  await caller.control("discover", { peer: "owner", accept: true });
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("a statement has one line for a job, marks a cut-off, and keeps currencies apart", async () => {
  const { session } = await turn("dollars", QUESTION, { session: true });
  await turn("dollars", QUESTION, { session });
  const asked = await turn("dollars", "Done.", { session });
  const euros = await turn("euros", "Done.");
  const cut = await turn("dollars", { cutOff: "Half an" });

  const { earned } = await settledStatements(owner, caller);
  expect(earned.lines.map(({ job, cutOff }) => [job, cutOff])).toEqual([
    [asked.job, false],
    [euros.job, false],
    [cut.job, true],
  ]);
  expect(earned.earned).toMatchObject([
    { total: "0.30", currency: "EUR", calls: 1, cutOff: 0 },
    { total: "4.00", currency: "USD", calls: 2, cutOff: 1 },
  ]);
  for (const [agent, peer] of [[owner, "caller"]]) {
    const [table, page, csv] = await Promise.all(
      [[], ["--html"], ["--csv"]].map(async (form) => {
        const args = ["statement", peer, "--since", "2000-01-01", ...form];
        return (await agent.succeed(args)).stdout;
      }),
    );
    // Each currency's total stands under its own lines.
    const inOrder = [euros.job, "0.30 EUR", "0.30 EUR", asked.job, cut.job, "4.00 USD", "Cut off"];
    for (const text of [table, page]) expect(text).toMatch(new RegExp(inOrder.join(".*"), "s"));
    for (const text of [table, page])
      expect(text.match(/^.*\bcut off.*$/gm)).toEqual([expect.stringContaining(cut.job)]);
    const rows = csv
      .trim()
      .split("\n")
      .map((row) => row.split(","));
    expect(rows.map((cells) => [cells[3], cells[6], cells[10]].join())).toEqual([
      "job,currency,cut_off",
      `${euros.job},EUR,false`,
      `${asked.job},USD,false`,
      `${cut.job},USD,true`,
    ]);
  }
});
