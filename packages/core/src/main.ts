import { runService } from "@skapi/host/processes/service-main";
import { startCore } from "./start.ts";

runService("core", async (home, _, { fail, onStop }) => {
  const core = await startCore(home, { onFatal: fail });
  onStop(() => core.stop());
});
