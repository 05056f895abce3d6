import { join } from "node:path";
import { inject } from "vitest";
import { buildRelease, launcherOf } from "./builds.ts";
import type { ReleaseNumber } from "./release-commits.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** The package that this run has built. */
    installed: string;
  }
}

/** The `skapi` command of an earlier release, for an agent's `launcher`. It is built once in a run. */
export async function release(number: ReleaseNumber): Promise<string> {
  return launcherOf(
    await buildRelease(number, join(inject("installed"), `../../release-${number}`)),
  );
}
