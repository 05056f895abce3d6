import { expect, test } from "vitest";
import { Net } from "../src/net.ts";
import { soak } from "../src/soak.ts";

// It takes a minute, and several on a crowded machine.
test(
  "P6, P10: with every process killed and both links broken, each call runs at most once, has one outcome, and each job is charged once or not at all",
  { timeout: 600_000 },
  async () => {
    await using net = new Net();
    const calls = 840;
    const { outcomes, tierChanges, charges, jobs, turns, long, ...report } = await soak(net, {
      seed: 6,
      calls,
      jobsPerClient: 10,
      long: { jobs: 1, steps: 36 },
      networks: ["node", "door"],
      killRounds: 1,
      linkRounds: 1,
      lingeringHoles: false,
    });
    const { OK, INTERRUPTED = 0 } = outcomes;
    expect(report).toMatchObject({ changedOutcomes: 0, ranTwice: 0, answeredWithoutRunning: 0 });
    expect({ outcomes, sum: OK + INTERRUPTED }).toMatchObject({ sum: calls });
    // Only the calls that were running when the owner's core died.
    expect(INTERRUPTED).toBeLessThanOrEqual(16);
    expect(turns).toMatchObject({ damagedFolders: 0, wrongHistories: 0 });
    expect(turns.outcomes.OK).toBeGreaterThan(8);
    expect(["OK", "INTERRUPTED"]).toEqual(expect.arrayContaining(Object.keys(turns.outcomes)));
    expect(tierChanges.confirmed).toBeGreaterThan(0);
    expect(tierChanges.lost).toBe(0);
    expect(jobs.surprises).toEqual([]);
    expect(Object.keys(jobs.calls).join(" ")).toBe(
      "cut_off declined discarded failure question released result",
    );
    expect(long).toMatchObject({ steps: 37, commands: turns.ranScripts ? 9 : 0, surprises: [] });
    if (turns.ranScripts) expect(long.faultsAtWork).toBeGreaterThan(0);
    expect(long.repeatedRequests).toBeLessThanOrEqual(1);
    expect(report.leftovers).toEqual([]);
    // In MiB, and over twice what they take.
    expect(Math.max(...Object.values(report.memory).flat())).toBeLessThan(500);
    expect(Math.max(...Object.values(report.disk).flat())).toBeLessThan(150);
    expect(Object.keys(charges.totals).toSorted()).toEqual(["EUR", "USD"]);
    expect(charges.faults).toEqual({
      workNotChargedOnce: 0,
      chargedWithoutWork: 0,
      linesOnOneSide: 0,
      wrongTotals: 0,
      unlearntNotMarked: 0,
    });
  },
);
