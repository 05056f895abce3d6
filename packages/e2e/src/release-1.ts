import { join } from "node:path";
import { inject } from "vitest";
import { buildRelease1, launcherOf } from "./builds.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** The package that this run has built. */
    installed: string;
  }
}

/** The `skapi` command of release 1, for an agent's `launcher`. It is built once in a run. */
export async function release1(): Promise<string> {
  return launcherOf(await buildRelease1(join(inject("installed"), "../../release-1")));
}
