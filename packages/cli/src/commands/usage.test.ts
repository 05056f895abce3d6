import { expect, test } from "vitest";
import { usageCommand } from "./usage.ts";

test("the total says how many input tokens came from the provider's cache, and what all cost and earned", async () => {
  const counts = {
    calls: 1,
    succeeded: 1,
    failed: 0,
    tokensIn: 50,
    tokensCached: 30,
    tokensOut: 4,
  };
  const earned = [{ amount: "2.50", currency: "EUR" }];
  const row = { ...counts, tokensUnpriced: 0, cost: "0.006123", costEstimated: "0.00", earned };
  let lines;
  const cli = {
    request: async () => ({ usage: [row, row] }),
    print: (_, make) => (lines = make()),
  };
  await usageCommand(cli).parseAsync([], { from: "user" });
  expect(lines.slice(-2)).toEqual([
    "Total: calls 2, tokens in 100 (60 from a cache), tokens out 8",
    "Cost: 0.0122 USD. Earned: 5.00 EUR.",
  ]);
});
