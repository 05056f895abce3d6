import { globSync, renameSync } from "node:fs";
import type { Net } from "./net.ts";

const [LIBRARY] = globSync("/usr/lib/*/faketime/libfaketimeMT.so.1");

/** CI fails for the lack of it instead of skipping. */
export const HAS_FAKETIME: boolean = LIBRARY !== undefined || "SKAPI_TEST_MACHINES" in process.env;

/**
 * A wall clock for the processes that get `env`, XMTP's native library included. `set` takes an
 * offset such as `+40d`, which a running process follows within a second.
 */
export function fakeClock(
  net: Net,
  name: string,
  first: string = "+0",
): { env: NodeJS.ProcessEnv; set(offset: string): void } {
  if (LIBRARY === undefined) throw new Error("Run: apt install libfaketime");
  const file = net.file(`${name}.time`, first);
  return {
    env: {
      LD_PRELOAD: LIBRARY,
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_CACHE_DURATION: "1",
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
      NO_FAKE_STAT: "1",
    },
    set: (offset) => renameSync(net.file(`${name}.next`, offset), file),
  };
}
