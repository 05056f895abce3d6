// Makes the agents, relays and commands that tests start those of the built package.
import { join } from "node:path";
import { inject, vi } from "vitest";

const installed = inject("installed");
// Its entries are named by path, so the checkout's cache would grow with each run.
process.env.NODE_COMPILE_CACHE = join(installed, "../.cache");

vi.mock("@skapi/host/shipped", async (original) => ({
  ...(await original()),
  programPath: (program) => join(installed, `dist/${program}.js`),
  launcherPath: () => join(installed, "bin/skapi.cjs"),
}));
