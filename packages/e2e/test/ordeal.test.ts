import { expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { Net } from "../src/net.ts";
import { ordeal } from "../src/ordeal.ts";

test.runIf((await whyNoJail()) === undefined)(
  "P6, P10: under every fault, a job ends as an undisturbed one does, repeats no effect, and is charged once",
  { timeout: 600_000 },
  async () => {
    await using net = new Net();
    const [report] = await Array.fromAsync(ordeal(net, 70, [1]));
    expect(report.breaches).toEqual([]);
    // Otherwise it has shown less than it says.
    expect(new Set(report.faults).size).toBe(10);
    for (const what of ["summaries", "reviews", "posts", "unknown"])
      expect(report.counts[what], what).toBeGreaterThan(0);
  },
);
