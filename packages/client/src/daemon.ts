import type { Home } from "@skapi/host/home/home";
import { loopbackClient } from "@skapi/host/loopback/client";
import type { Control } from "@skapi/protocol/control-api";
import { callBatches } from "./call-batches.ts";

/** The control API of the daemon in `home`. Requests reject with `DAEMON_DOWN` while none runs. */
export function daemonControl(home: Home): Control {
  const request: Control = loopbackClient(home, "core");
  const call = callBatches(home);
  return (name, input, signal) =>
    name === "call" ? (call(input, signal) as never) : request(name, input, signal);
}
