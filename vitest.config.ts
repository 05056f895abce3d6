import { defineConfig } from "vitest/config";

const ALL = ["packages/*/{src,test}/**/*.test.ts"];
/** It checks that an embedded agent leaves its host as it was, so no other may have run there. */
const ALONE = ["packages/e2e/test/library.test.ts"];

export default defineConfig({
  test: {
    // Each test of a promise runs several processes of its own, and must pass on a loaded machine.
    maxWorkers: 3,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    projects: [
      // A new worker for each file would spend a second on loading the same modules.
      { extends: true, test: { name: "shared", include: ALL, exclude: ALONE, isolate: false } },
      { extends: true, test: { name: "alone", include: ALONE } },
    ],
  },
});
