import { expect, test } from "vitest";
import { resultOf } from "./results.ts";

test("a model is told what a result has cost its user", () => {
  const job = { job: "j1", peer: { id: "1", name: "acme" }, ignored: [] };
  const outcome = { job: "j1", output: {}, charged: { amount: "2.50", currency: "USD" } };
  const { content } = resultOf({ job, outcome }, { hasOutputSchema: false, canApply: false });
  expect(content.at(-1).text).toContain("Charged 2.50 USD, as job j1.");
});
