import { expect, test } from "vitest";
import { usageCommand } from "./usage.ts";

const ROW = {
  model: "m",
  calls: 1,
  succeeded: 1,
  failed: 0,
  tokensIn: 50,
  tokensCached: 30,
  tokensOut: 4,
  tokensUnpriced: 0,
  tokensEstimated: 0,
  cost: "0.006123",
  costEstimated: "0.00",
  earned: [{ amount: "2.50", currency: "EUR" }],
};

async function shown(usage, ...flags) {
  let lines;
  const cli = { request: async () => ({ usage }), print: (_, make) => (lines = make()) };
  await usageCommand(cli).parseAsync(flags, { from: "user" });
  return lines;
}

test("the total says how many input tokens came from the provider's cache, and what all cost and earned", async () => {
  expect((await shown([ROW, ROW])).slice(-2)).toEqual([
    "Total: calls 2, tokens in 100 (60 from a cache), tokens out 8",
    "Cost: 0.0122 USD. Earned: 5.00 EUR.",
  ]);
});

test("the worst case of a request that broke off is not shown as spent", async () => {
  const broken = { ...ROW, tokensEstimated: 54, cost: "3.78", costEstimated: "3.78" };
  const usage = [{ ...ROW, cost: "0.12" }, broken];
  const [, exact, bound, , tokens, cost] = await shown(usage);
  expect(exact).toMatch(/0 +50 +4 +0.12 USD/);
  expect(bound).toMatch(/at most 50 +at most 4 +at most 3.78 USD/);
  expect(tokens).toContain("tokens out at most 8");
  expect(cost).toBe("Cost: 0.12 to 3.90 USD. Earned: 5.00 EUR.");
  expect(await shown([...usage, { ...ROW, cost: null, tokensUnpriced: 54 }])).toContain(
    "Cost: over 0.12 USD. Earned: 7.50 EUR.",
  );
  expect(
    (await shown(usage, "--csv"))[0].split("\n").map((row) => row.split(",").slice(-4).join()),
  ).toEqual([
    "cost_usd,earned,cost_at_most_usd,tokens_estimated",
    "0.12,2.50 EUR,0.12,0",
    "0.00,2.50 EUR,3.78,54",
  ]);
});
