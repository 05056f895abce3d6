import { formatTime } from "@skapi/client/words/format";
import type { KeyInfo, KeyRequest } from "@skapi/host/processes/relay-keys";
import { dataDirOf, runKeyCommand, runRelay } from "@skapi/host/processes/run-relay";
import { installRelayService } from "@skapi/host/processes/service";
import { shellWord } from "@skapi/protocol/shell";
import { formatSize } from "@skapi/protocol/units";
import type { Command } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { interruption } from "../interrupt.ts";
import { table } from "../table.ts";
import { type Line, note, styled } from "../terminal.ts";
import { serviceLines } from "../views/service.ts";
import { optionWords, orderOf, type RelayFlags, withRelayOptions } from "./relay-options.ts";

const OPEN_WARNING =
  "Whoever can reach this address can withhold or spoil messages, though not read or forge " +
  "them. Keep it on a VPN, or give --url for a relay that admits only keys.";
const PUBLIC_EXAMPLE = "skapi relay --url wss://relay.example.com --port 8080";

async function run(cli: Cli, flags: RelayFlags): Promise<void> {
  const order = orderOf(flags);
  const { dir, door } = order;
  const signal = interruption();
  const relay = await runRelay(order);
  const listening = door?.tls ? relay.url.replace("http", "https") : relay.url;
  const url = door?.url ?? listening;
  const data = flags.data === undefined ? "" : ` --data ${shellWord(dir)}`;
  cli.print({ url, dir, listening }, () => [
    `The relay is at ${url}, with its data in ${dir}. Ctrl-C stops it.`,
    ...(door
      ? [
          `It listens on ${listening}${door.tls || url.startsWith("ws:") ? "" : ", where your HTTPS proxy or tunnel must lead"}.`,
          `Give an owner a key with: skapi relay key add <name>${data}`,
        ]
      : [`Put a home on it with: skapi network add ${url}`]),
  ]);
  if (!door && !/^(127\.|localhost$|::1$)/.test(flags.host ?? "localhost"))
    note(styled("yellow", OPEN_WARNING));
  if (signal.aborted) await relay.stop();
  signal.addEventListener("abort", () => void relay.stop());
  await relay.ended;
  // A signal is the ordinary way to end it.
  process.exitCode = 0;
}

function keyTable(keys: KeyInfo[]): Line[] {
  if (keys.length === 0) return ["No keys. Make one with: skapi relay key add <name>"];
  return table(keys, {
    NAME: (key) => key.name,
    KIND: (key) => key.kind,
    STATE: (key) => (key.revoked ? "revoked" : "in use"),
    STORED: (key) => formatSize(key.storedBytes),
    SINCE: (key) => formatTime(key.createdAt),
  });
}

/** `--data` and `--url` are the parent's options, wherever they are typed. */
function keyCommand(cli: Cli, flags: () => RelayFlags): Command {
  async function ask(request: KeyRequest): Promise<void> {
    const result = await runKeyCommand(dataDirOf(flags().data, true), request);
    if ("keys" in result) return cli.print(result, () => keyTable(result.keys));
    cli.print(result, () => [result.network]);
    note(
      "This link holds the key, and is not shown again. Its owner runs: skapi network add <link>",
    );
  }
  const example = "skapi relay key add me --data ./relay";
  const key = command(
    "key",
    "Manage a public relay's keys, whether or not it runs. Give the same --data.",
    example,
  );
  const subcommand = subcommandsOf(key, "list");

  subcommand("add <name>", "Make an owner's key, and print it as a link.", example).action(
    (name: string) => ask({ action: "add", name, url: flags().url }),
  );

  subcommand("list", "List owners and their guests.", "skapi relay key list").action(() =>
    ask({ action: "list" }),
  );

  subcommand(
    "revoke <name>",
    "Revoke an owner's key with all its guests, or one guest's, and end their connections.",
    "skapi relay key revoke me",
  ).action((name: string) => ask({ action: "revoke", name }));

  return key;
}

function serviceCommand(cli: Cli, flags: () => RelayFlags): Command {
  const example = "skapi relay service install --url wss://relay.example.com";
  return command("service", "Keep a relay running across reboots.", example).addCommand(
    command(
      "install",
      "Write a systemd or launchd user unit that runs a relay with these options.",
      example,
    ).action(() => {
      const unit = installRelayService(orderOf(flags()).dir, optionWords(flags()));
      cli.print(unit, () => serviceLines(unit));
    }),
  );
}

export function relayCommand(cli: Cli): Command {
  const relay = command(
    "relay",
    "Run a relay in the foreground. With --url it is public: it speaks WebSocket and admits only " +
      "keys. Without, it is an open XMTP node, such as serve starts for the local network.",
    PUBLIC_EXAMPLE,
    "skapi relay --port 5556 --data ./relay",
  );
  const flags = (): RelayFlags => relay.opts();
  return withRelayOptions(relay)
    .action(() => run(cli, flags()))
    .addCommand(keyCommand(cli, flags))
    .addCommand(serviceCommand(cli, flags));
}
