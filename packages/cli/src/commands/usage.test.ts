import { expect, test } from "vitest";
import { usageCommand } from "./usage.ts";

test("the total says how many input tokens came from the provider's cache", async () => {
  const row = { calls: 1, succeeded: 1, failed: 0, tokensIn: 50, tokensCached: 30, tokensOut: 4 };
  let lines;
  const cli = {
    request: async () => ({ usage: [row, row] }),
    print: (_, make) => (lines = make()),
  };
  await usageCommand(cli).parseAsync([], { from: "user" });
  expect(lines.at(-1)).toBe("Total: calls 2, tokens in 100 (60 from a cache), tokens out 8");
});
