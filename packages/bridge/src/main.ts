import type { BridgeOrder } from "@skapi/host/processes/programs";
import { runService } from "@skapi/host/processes/service-main";
import { startBridge } from "./start.ts";

runService<BridgeOrder>("bridge", async (home, { identity }, { onStop }) => {
  if (identity === undefined) {
    const bridge = await startBridge(home);
    return onStop(() => bridge.stop());
  }
  // Only now, since the probe must work where the SDK does not load.
  if (identity.action === "probe") return (await import("./probe.ts")).probe(home);
  return (await import("./identity-actions.ts")).identityAction(home, identity);
});
