// A worker that times one-byte calls from a home, and posts each time in milliseconds.

import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { homeAt } from "@skapi/host/home/home";
import { loopbackClient } from "@skapi/host/loopback/client";
import type { CONTROL_ROUTES } from "@skapi/protocol/control-api";
import { SECOND } from "@skapi/protocol/units";
import { timedEcho } from "./timed-echo.ts";

const control = loopbackClient<typeof CONTROL_ROUTES>(homeAt(workerData as string), "core");
for (;;) {
  parentPort?.postMessage(await timedEcho(control, "x"));
  await sleep(SECOND / 4);
}
