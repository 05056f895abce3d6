import type { BridgeOrder } from "@skapi/host/processes/programs";
import { runService } from "@skapi/host/processes/service-main";
import { startBridge } from "./start.ts";

runService<BridgeOrder>("bridge", async (home, { identity }, { onStop }) => {
  if (identity === undefined) {
    const bridge = await startBridge(home);
    return onStop(() => bridge.stop());
  }
  const { runIdentityAction } = await import("./identity-command.ts");
  return runIdentityAction(home, identity);
});
