import { setFlagsFromString } from "node:v8";
import { loadConfig } from "@skapi/host/home/config";
import { homeAt } from "@skapi/host/home/home";
import { runService } from "@skapi/host/processes/service-main";
import { isReplaced } from "@skapi/host/processes/upgrade";
import { readAhead } from "./owner/catalog/read-ahead.ts";
import { type CoreOptions, startCore } from "./start.ts";

/** A supervisor runs the core in its home, and names the paths that it is about to be handed. */
function readEarly(paths: string[]): CoreOptions["early"] {
  if (process.send === undefined || paths.length === 0) return undefined;
  try {
    const config = loadConfig(homeAt(process.cwd()));
    return { config, scans: readAhead(paths, config) };
  } catch {
    // The start reads it again, and reports the fault.
    return undefined;
  }
}

/**
 * V8 would let the copies of large payloads grow to four times the live heap before it frees them.
 * The flag voids the caches of compiled code, so it is not set from the start.
 */
function growSlowly(): void {
  setFlagsFromString("--heap-growing-percent=30");
}

runService("core", async (home, _, { fail, onStop }) => {
  const core = await startCore(home, {
    onFatal: fail,
    isOutdated: isReplaced,
    onLargePayload: growSlowly,
    early,
  });
  onStop(() => core.stop());
});
const early = readEarly(process.argv.slice(2));
