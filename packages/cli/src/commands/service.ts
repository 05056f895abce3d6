import { installService } from "@skapi/host/processes/service";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { serviceLines } from "../views/service.ts";

export function serviceCommand(cli: Cli): Command {
  const example = "skapi service install";
  return command("service", "Keep this agent running across reboots.", example).addCommand(
    command(
      "install",
      "Write a systemd or launchd user unit for this home, and print how to turn it on.",
      example,
    ).action(() => {
      const unit = installService(cli.home);
      cli.print(unit, () => serviceLines(unit));
    }),
  );
}
