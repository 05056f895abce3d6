import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const E2E = "packages/e2e/test";
/** It checks that an embedded agent leaves its host as it was, so no other may have run there. */
const ALONE = [`${E2E}/library.test.ts`];
/** These show that a checkout works too. */
const FROM_SOURCE = [`${E2E}/{console-link,demo,install}.test.ts`];
const SHORT_BUT_SLOW = /\/e2e\/test\/(bench|demo|demo-checks|soak)\.test\.ts$/;

/** With no earlier timings vitest starts long files first, and would end on these with a core idle. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      SHORT_BUT_SLOW.test(moduleId) ? 0 : moduleId.includes("/e2e/") ? 1 : 2;
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Each test of a promise runs several processes of its own, and must pass on a loaded machine.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    // A new worker for each file would spend a second on loading the same modules.
    isolate: false,
    projects: [
      {
        extends: true,
        test: {
          name: "package",
          include: ["packages/*/test/**/*.test.ts"],
          exclude: [...ALONE, ...FROM_SOURCE],
          globalSetup: `${E2E}/setup/build-package.ts`,
          setupFiles: `${E2E}/setup/use-package.ts`,
        },
      },
      {
        extends: true,
        test: {
          name: "source",
          include: ["packages/*/src/**/*.test.ts", ...FROM_SOURCE],
          // These mock modules, which works only in a worker that has not loaded them.
          isolate: true,
        },
      },
      { extends: true, test: { name: "alone", include: ALONE, isolate: true } },
    ],
  },
});
