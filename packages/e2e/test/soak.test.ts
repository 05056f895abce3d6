import { expect, test } from "vitest";
import { soak } from "../src/soak.ts";

test("P6: with every process killed and the link broken, each call runs at most once and has one outcome", async () => {
  const calls = 540;
  const { outcomes, tierChanges, ...report } = await soak({
    seed: 6,
    calls,
    killRounds: 1,
    linkRounds: 1,
    lingeringHoles: false,
  });
  const { OK, INTERRUPTED = 0 } = outcomes;
  expect(report).toMatchObject({ changedOutcomes: 0, ranTwice: 0, answeredWithoutRunning: 0 });
  expect({ outcomes, sum: OK + INTERRUPTED }).toMatchObject({ sum: calls });
  // Only the calls that were running when the owner's core died.
  expect(INTERRUPTED).toBeLessThanOrEqual(16);
  expect(tierChanges.confirmed).toBeGreaterThan(0);
  expect(tierChanges.lost).toBe(0);
});
