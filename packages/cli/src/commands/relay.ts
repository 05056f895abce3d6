import { type RelayOptions, runRelay } from "@skapi/host/processes/programs";
import { type Command, InvalidArgumentError } from "commander";
import { type Cli, command } from "../cli.ts";
import { interruption } from "../interrupt.ts";
import { note, styled } from "../terminal.ts";

const OPEN_WARNING =
  "Whoever can reach this address can withhold or spoil messages, though not read or forge " +
  "them. Keep it on a VPN.";

function asPort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a port from 1 to 65535, or 0 for any free one.");
}

export function relayCommand(cli: Cli): Command {
  return command(
    "relay",
    "Run an XMTP node in the foreground. On the local network, serve starts one by itself.",
    "skapi relay --port 5556 --data ./relay",
  )
    .option("--port <port>", "the port (default: the one that its data was last served on)", asPort)
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--data <dir>", "its folder (default: SKAPI_RELAY_DIR, or ~/.skapi-relay)")
    .action(async (flags: RelayOptions) => {
      const signal = interruption();
      const relay = await runRelay(flags);
      const { url, dir } = relay;
      cli.print({ url, dir }, () => [
        `The relay is at ${url}, with its data in ${dir}. Ctrl-C stops it.`,
        `Put a new home on it with: skapi serve <path> --network ${url}`,
      ]);
      if (!/^(127\.|localhost$|::1$)/.test(flags.host ?? "localhost"))
        note(styled("yellow", OPEN_WARNING));
      if (signal.aborted) await relay.stop();
      signal.addEventListener("abort", () => void relay.stop());
      await relay.ended;
      // A signal is the ordinary way to end it.
      process.exitCode = 0;
    });
}
