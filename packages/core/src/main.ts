import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { loadConfig } from "@skapi/host/home/config";
import { homeAt } from "@skapi/host/home/home";
import { runService } from "@skapi/host/processes/service-main";
import { isReplaced } from "@skapi/host/processes/upgrade";
import { MIB } from "@skapi/protocol/units";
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
 * With less room than this, a transfer spends much of its time in collections. The flag voids the
 * caches of compiled code, so it is not set from the start.
 */
function growSlowly(): void {
  const share = (40 * MIB) / getHeapStatistics().used_heap_size;
  setFlagsFromString(`--heap-growing-percent=${Math.round(100 * Math.max(0.3, share))}`);
}

/**
 * The calls of a burst are all alive at one collection, and V8 would then make every later call's
 * objects in its old generation. This flag voids those caches too.
 */
function keepCallsYoung(): void {
  if (!hasSeenBurst) setFlagsFromString("--no-allocation-site-pretenuring");
  hasSeenBurst = true;
}

let hasSeenBurst = false;
let wasReplaced: boolean | undefined;

/** The calls of one message share one look at the disk. */
function isOutdated(): boolean {
  if (wasReplaced === undefined) queueMicrotask(() => (wasReplaced = undefined));
  return (wasReplaced ??= isReplaced());
}

runService("core", async (home, _, { fail, onStop }) => {
  const core = await startCore(home, {
    onFatal: fail,
    onLargePayload: growSlowly,
    isOutdated,
    onBurst: keepCallsYoung,
    early,
  });
  onStop(() => core.stop());
});
const early = readEarly(process.argv.slice(2));
