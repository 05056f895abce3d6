import { daemonControl } from "@skapi/client/daemon";
import type { Home } from "@skapi/host/home/home";
import { stopDaemon } from "@skapi/host/processes/daemon";
import type { Underway } from "@skapi/protocol/control/records";
import { SECOND } from "@skapi/protocol/units";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { whileWaiting } from "../terminal.ts";
import { afterStopLines } from "../views/jobs.ts";

/** A daemon that is stuck, or of an earlier release, says nothing, and must still be stopped. */
async function underwayIn(home: Home): Promise<Underway> {
  const asked = daemonControl(home)("status", {}, AbortSignal.timeout(5 * SECOND));
  const { running = [], queued = 0, jobs = [] }: Partial<Underway> = await asked.catch(() => ({}));
  return { running, queued, jobs };
}

export function stopCommand(cli: Cli): Command {
  return command(
    "stop",
    "Stop the daemon, and say which calls will resume. The others get a few seconds to finish; new ones wait until it is back.",
    "skapi stop",
  ).action(async () => {
    const underway = await underwayIn(cli.home);
    const stopped = await whileWaiting("Letting running calls finish", stopDaemon(cli.home));
    cli.print({ stopped, ...underway }, () => [
      ...afterStopLines(underway),
      stopped
        ? "Stopped. Start it again with: skapi serve --detach"
        : `skapi was not running in ${cli.home.dir}.`,
    ]);
  });
}
