import type { Home } from "@skapi/host/home";
import { loopbackClient } from "@skapi/host/loopback-client";
import type { Control } from "@skapi/protocol/control-api";

/** The control API of the daemon in `home`. Requests reject with `DAEMON_DOWN` while none runs. */
export function daemonControl(home: Home): Control {
  return loopbackClient(home, "core");
}
