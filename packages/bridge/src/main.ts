import type { BridgeOrder } from "@skapi/host/processes/programs";
import { runService } from "@skapi/host/processes/service-main";

// Each is imported only when it is needed, since the probe must work where the SDK does not load.
runService<BridgeOrder>("bridge", async (home, { identity }, { fail, onStop }) => {
  if (identity === undefined) {
    const bridge = await (await import("./start.ts")).startBridge(home, fail);
    return onStop(() => bridge.stop());
  }
  if (identity.action === "probe") return (await import("./probe.ts")).probe(home);
  return (await import("./identity-actions.ts")).identityAction(home, identity);
});
