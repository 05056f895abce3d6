import { parseArgs } from "node:util";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import { spawnChild } from "./child.ts";
import { type ChildContext, runChild } from "./child-main.ts";
import { forgetEndpoint, readEndpoint, type Service } from "../loopback/endpoint.ts";
import { createHome, type Home, homeAt } from "../home/home.ts";
import { saveAgentChoice } from "../home/agent-choice.ts";
import { pinFile } from "./file-watch.ts";
import { holdRelay } from "./local-relay.ts";
import { noteParent } from "./parent-watch.ts";
import { lockPath, lockService } from "../home/lock.ts";
import { echoToStderr, openLog } from "../home/log.ts";

export interface ServiceOrder {
  home: string;
  /** The work can be done beside a running service, and needs no lock. */
  shared?: boolean;
}

/** `skapi-core` or `skapi-bridge` typed by hand: one child, its output filtered, never restarted. */
async function runByHand(service: Service): Promise<void> {
  const { values } = parseArgs({
    options: { home: { type: "string" }, help: { type: "boolean" } },
  });
  if (values.help) {
    console.log(
      `Usage: skapi-${service} [--home DIR]\nRuns the ${service} alone. See: skapi serve`,
    );
    return;
  }
  const home = homeAt(values.home);
  if (service === "core" && readEndpoint(home, "bridge") === undefined) {
    throw new SkapiError(
      "DAEMON_DOWN",
      `No bridge is running in ${home.dir}. Start skapi-bridge first.`,
    );
  }
  createHome(home);
  const log = openLog(home.log, echoToStderr);
  const { usesLocal, undo } = saveAgentChoice(home, {});
  const local = service === "bridge" && usesLocal;
  const relay = local ? await holdRelay({ env: process.env, log }) : undefined;
  const child = spawnChild(service, { cwd: process.cwd(), env: process.env, log });
  let stopped = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      stopped = true;
      void child.stop();
    });
  }
  try {
    await child.start({ home: home.dir } satisfies ServiceOrder).catch((error: unknown) => {
      undo();
      throw error;
    });
    log(service, `ready in ${home.dir}`);
    const cause = await child.ended;
    if (!stopped) throw cause;
  } finally {
    relay?.letGo();
  }
}

/** The whole of the core's or the bridge's `main`. */
export function runService<Order extends ServiceOrder>(
  service: Service,
  start: (home: Home, order: Order, context: ChildContext) => Promise<unknown>,
): void {
  if (process.send === undefined) {
    runByHand(service).catch((error: unknown) => {
      console.error(messageOf(error));
      process.exitCode = 1;
    });
    return;
  }
  noteParent();
  // A shared block outlives the small buffers cut from it, and then waits for a full collection.
  Buffer.poolSize = 0;
  runChild<Order>(service, async (order, context) => {
    const home = homeAt(order.home);
    if (order.shared) return start(home, order, context);
    await lockService(home, service);
    forgetEndpoint(home, service, true);
    const isLockLost = pinFile(lockPath(home, service));
    process.on("exit", () => forgetEndpoint(home, service, unlessThrown(isLockLost) === false));
    return start(home, order, context);
  });
}
