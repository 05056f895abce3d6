import { loadConfig } from "@skapi/host/home/config";
import { homeAt } from "@skapi/host/home/home";
import { runService } from "@skapi/host/processes/service-main";
import { readAhead } from "./catalog/read-ahead.ts";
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

runService("core", async (home, _, { fail, onStop }) => {
  const core = await startCore(home, { onFatal: fail, early });
  onStop(() => core.stop());
});
const early = readEarly(process.argv.slice(2));
