import { daemonControl } from "@skapi/client/daemon";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { type Home, homeAt } from "@skapi/host/home/home";
import type { Control } from "@skapi/protocol/control-api";
import { Command } from "commander";
import { type Line, say, sayJson, whileWaiting } from "./terminal.ts";

/** What every command is given: the effect of `--home` and `--json`. */
export interface Cli {
  home: Home;
  json: boolean;
  /**
   * The daemon's API. In a home that serves no skills it starts the daemon and says so. Pass the
   * `<peer>` argument, if any: a new home adopts the network of an invite.
   */
  control(peer?: string): Promise<Control>;
  /** One request through `control()`. */
  request: Control;
  /** One request that waits for the `peer` that it names, and says so if that takes long. */
  ask: Control;
  /** Writes the result: `data` with `--json`, else the lines. */
  print(data: object, lines: () => readonly Line[]): void;
}

const PRELOAD_MS = 5000;

export function createCli(flags: { home?: string; json?: boolean }): Cli {
  const home = homeAt(flags.home);
  const json = flags.json === true;
  // A command that runs for long may need it when an upgrade has taken it away.
  setTimeout(() => void import("./autostart.ts").catch(() => {}), PRELOAD_MS).unref();
  async function control(peer?: string): Promise<Control> {
    if (readEndpoint(home, "core") === undefined) {
      await (await import("./autostart.ts")).autostart(home, peer);
    }
    if (peer?.includes("skapi1.")) (await import("./autostart.ts")).announceJoin(home, peer);
    return daemonControl(home);
  }
  return {
    home,
    json,
    control,
    request: async (route, input, signal) => (await control())(route, input, signal),
    async ask(route, input) {
      const request = await control((input as { peer?: string }).peer);
      return whileWaiting("No answer yet", request(route, input));
    },
    print: (data, lines) => (json ? sayJson(data) : say(lines())),
  };
}

/** A command such as `ping <peer>`, whose help ends with its examples. */
export function command(usage: string, description: string, ...examples: string[]): Command {
  const [name, ...parameters] = usage.split(" ");
  const made = new Command(name).description(description);
  for (const parameter of parameters) made.argument(parameter);
  const heading = examples.length > 1 ? "Examples" : "Example";
  return made.addHelpText("after", [`\n${heading}:`, ...examples].join("\n  "));
}

/** As `command`, for the commands below `parent`. `usual` names the one that runs if none is given. */
export function subcommandsOf(parent: Command, usual?: string): typeof command {
  return (...definition) => {
    const made = command(...definition);
    parent.addCommand(made, { isDefault: made.name() === usual });
    return made;
  };
}
