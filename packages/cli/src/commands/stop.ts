import { stopDaemon } from "@skapi/host/processes/daemon";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { whileWaiting } from "../terminal.ts";

export function stopCommand(cli: Cli): Command {
  return command(
    "stop",
    "Stop the daemon. Running calls get a few seconds to finish; new ones wait until it is back.",
    "skapi stop",
  ).action(async () => {
    const stopped = await whileWaiting("Letting running calls finish", stopDaemon(cli.home));
    cli.print({ stopped }, () => [
      stopped
        ? "Stopped. Start it again with: skapi serve --detach"
        : `skapi was not running in ${cli.home.dir}.`,
    ]);
  });
}
